"""The figures that someone who owns none of the rules wants from a quarter."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import groupby

from msgspec import Struct

from govbot.lifecycle.assess import lacks_evidence
from govbot.lifecycle.status import TrackedRule
from govbot.policies.values import spell
from govbot.rules.history import History, Life


class Change(Struct):
    slug: str
    day: date
    what: str  # withheld, restored or deleted
    by: str


class Period(Struct, kw_only=True):
    since: date
    until: date
    rules: int  # at its end
    with_evidence: int  # of those, the ones that a check passed or failed in it
    violated: int
    violations: int
    added: int
    withheld: int
    restored: int
    deleted: int


class OwnerLine(Struct, kw_only=True):
    owner: str | None
    rules: int
    with_evidence: int
    words: int
    violations: int
    due: int
    failing: int  # checks that are broken, or no longer run


class PolicyChange(Struct):
    name: str
    day: date
    old: str
    new: str
    author: str


def changes(tracked_rules: Sequence[TrackedRule], history: History) -> list[Change]:
    """Oldest first. Words that a person simply removed count as withheld too."""
    found = [change for life in (*history.lives.values(), *history.deleted) for change in _decided(life)]
    decided = {(one.slug, one.what) for one in found}
    found += (
        Change(one.rule.slug, day, "withheld", "")
        for one in tracked_rules
        if (day := one.status.withheld_since) and (one.rule.slug, "withheld") not in decided
    )
    return sorted(found, key=lambda one: (one.day, one.slug))


def _decided(life: Life) -> Iterator[Change]:
    for past in life.decisions:
        decision = past.decision
        takes_words = decision.action == "lower" and decision.severity != "warn" and past.before.stated_in
        what = {"delete": "deleted", "restore": "restored"}.get(
            decision.action, "withheld" * bool(takes_words)
        )
        if what and not (past.reverted and decision.action == "lower"):
            yield Change(life.rule.slug, past.landed, what, decision.by)


def period(
    tracked_rules: Sequence[TrackedRule],
    history: History,
    changed: Sequence[Change],
    since: date,
    until: date,
) -> Period:
    """A deleted rule's runs are not counted, since nothing reads them any more."""
    done = [one.what for one in changed if since <= one.day <= until]
    days = [
        [day for day in one.evidence.days if since <= day.day <= until]
        for one in tracked_rules
        if (one.status.created_at or date.min) <= until
    ]
    spans = lifetimes(tracked_rules, history)
    return Period(
        since=since,
        until=until,
        rules=size_on(until, spans),
        with_evidence=sum(any(day.clean or day.fails for day in its) for its in days),
        violated=sum(any(day.fails for day in its) for its in days),
        violations=sum(day.violations for its in days for day in its),
        added=sum(1 for born, _ in spans if born and since <= born <= until),
        withheld=done.count("withheld"),
        restored=done.count("restored"),
        deleted=done.count("deleted"),
    )


def lifetimes(
    tracked_rules: Sequence[TrackedRule], history: History
) -> list[tuple[date | None, date | None]]:
    living = [(one.status.created_at, None) for one in tracked_rules]
    return [*living, *((life.rule.created_at or life.born, life.deleted) for life in history.deleted)]


def size_on(day: date, spans: Sequence[tuple[date | None, date | None]]) -> int:
    return sum((born or date.min) <= day < (gone or date.max) for born, gone in spans)


def by_owner(tracked_rules: Sequence[TrackedRule], words: Mapping[str, int]) -> list[OwnerLine]:
    """Those with the most rules first."""

    def key(tracked: TrackedRule) -> str:
        return (tracked.status.owner or "").lower()

    lines = []
    for _, group in groupby(sorted(tracked_rules, key=key), key):
        statuses = [one.status for one in group]
        line = OwnerLine(
            owner=statuses[0].owner,
            rules=len(statuses),
            with_evidence=sum(bool(one.runs_90d) for one in statuses),
            words=sum(words[one.slug] for one in statuses if not one.withheld_since),
            violations=sum(one.violations_90d for one in statuses),
            due=sum(one.due for one in statuses),
            failing=sum(map(lacks_evidence, statuses)),
        )
        lines.append(line)
    return sorted(lines, key=lambda line: -line.rules)


def policy_changes(history: History, since: date, until: date) -> list[PolicyChange]:
    def spelled(value: object) -> str:
        return "not set" if value is None else spell(value)

    within = (one for one in history.values if since <= one.day <= until)
    return [PolicyChange(one.name, one.day, spelled(one.old), spelled(one.new), one.author) for one in within]
