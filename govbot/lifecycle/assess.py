"""Putting each rule's history, figures and proposal together as its status."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import lru_cache

from msgspec.structs import replace

from govbot.dates import today
from govbot.evidence.days import Recorded
from govbot.evidence.doubts import Doubt
from govbot.lifecycle.holds import breakage, open_doubts
from govbot.lifecycle.measure import Figures, measure, since_written
from govbot.lifecycle.proposals import flags_of, is_due, propose
from govbot.lifecycle.status import Day, Evidence, Status, Totals, TrackedRule, Trial
from govbot.lifecycle.tally import tally
from govbot.lifecycle.wording import because, explain, figures_sentence
from govbot.rules.history import Action, History, Life, Name
from govbot.rules.records import Records
from govbot.rules.rule import Rule, RuleSet
from govbot.settings.keys import Lifecycle, Settings

_URGENCY: dict[Action | None, int] = {"restore": 0, "delete": 1, "lower": 2, "keep": 3, None: 4}
_NEED_THE_ENTRY = ("expired", "expiring", "unowned", "ineffective")
_UNREAD = Records(settings=Settings(), rules=RuleSet(), history=History())


def assess(
    repo: str, records: Records, recorded: Recorded, as_of: date, faulty_too: bool = False
) -> list[TrackedRule]:
    """Every rule with its status, the most urgent first. A faulty one is as it last could be read."""
    rules = records.rules
    lives = [
        records.history.lives[rule.slug]
        for rule in rules.rules
        if faulty_too or rule.slug not in rules.faulty
    ]
    return sorted(
        assess_lives(repo, records, lives, recorded, as_of), key=lambda tracked: urgency(tracked.status)
    )


def assess_lives(
    repo: str, records: Records, lives: Sequence[Life], recorded: Recorded, as_of: date
) -> list[TrackedRule]:
    """These rules, which may since have been deleted."""
    evidence = tally(lives, recorded, records.history, as_of)
    doubts, now = open_doubts(records, recorded, as_of), max(as_of, today())
    measurer = _Measurer(as_of, records.settings.lifecycle)
    tracked_rules = [
        _track(repo, records, life, evidence[life.rule.slug], doubts, measurer, now) for life in lives
    ]
    for tracked in tracked_rules if recorded.comparisons else ():
        tracked.comparison = recorded.comparisons.get(tracked.rule.slug)
    return tracked_rules


def assess_unread(repo: str, recorded: Recorded, as_of: date) -> list[TrackedRule]:
    """The rules that a repository's reports name. With its rule file unread, nothing is proposed."""
    slugs = {
        slug for checklist in recorded.checklists.values() if not checklist.tool for slug in checklist.ids
    }
    slugs.update(row.rule for day in recorded.days for row in day.tabled)
    tracked_rules = assess_lives(
        repo, _UNREAD, [_unread_life(slug) for slug in sorted(slugs)], recorded, as_of
    )
    for tracked in tracked_rules:
        status = tracked.status
        status.severity = status.expires_at = status.proposal = status.held = None
        status.flags = [flag for flag in status.flags if flag not in _NEED_THE_ENTRY]
        status.due = False
        status.reason = f"{figures_sentence(status)} Its rule file has not been read."
    return sorted(tracked_rules, key=lambda tracked: urgency(tracked.status))


@lru_cache(maxsize=10_000)
def _unread_life(slug: str) -> Life:
    rule = Rule(slug=slug, category=None, severity="warn", check=None)
    return Life(rule=rule, born=None, names=[Name(slug)], definitions=[], severities=[])


def totals(statuses: Sequence[Status]) -> Totals:
    flags = Counter(flag for status in statuses for flag in status.flags)
    due = sum(status.due for status in statuses)
    return Totals(len(statuses), due, flags["silent"], flags["unobserved"], flags["broken"])


def urgency(status: Status) -> tuple[int, bool, date, str, str]:
    """Sorts what is due first, then what has no working check, then by expiry."""
    ends = status.expires_at or date.max
    return _URGENCY[status.proposal], not lacks_evidence(status), ends, status.repo, status.slug


def lacks_evidence(status: Status) -> bool:
    return "broken" in status.flags or "unobserved" in status.flags


def _track(
    repo: str,
    records: Records,
    life: Life,
    evidence: Evidence,
    doubts: Sequence[Doubt],
    measurer: _Measurer,
    now: date,
) -> TrackedRule:
    as_of, limits = measurer.as_of, measurer.limits
    rule = life.rule.believed(now, limits)
    statement = records.statements.rules.get(rule.slug) if rule.stated_in else None
    born, seen = life.born, evidence.first_live
    written = min(born, seen) if born and seen else born or seen
    created_at = rule.created_at or written or records.first_seen.get(rule.slug)
    evidence.days = since_written(evidence.days, created_at)
    evidence.current = evidence.current and since_written(evidence.current, created_at)
    figures = measurer.figures(evidence, life.last_change(as_of))
    status = Status(
        repo=repo,
        slug=rule.slug,
        category=rule.category,
        severity=rule.severity,
        owner=rule.owner or _default_owner(rule, records),
        stated_in=rule.stated_in,
        withheld_since=statement.withheld_since if statement else None,
        created_at=created_at,
        expires_at=rule.expiry(created_at, limits.term_days),
        reviewed_at=rule.reviewed_at,
        last_fired=figures.last_fired,
        last_observed=figures.last_observed,
        quiet_since=figures.quiet_since,
        quiet_days=figures.quiet_days,
        quiet_runs=figures.live + figures.inferred + figures.replayed,
        quiet_inferred=figures.inferred,
        quiet_replayed=figures.replayed,
        agent_runs=figures.agents,
        violations_90d=figures.violations,
        waived_90d=figures.waived,
        runs_90d=figures.runs,
        can_fire=bool(evidence.fired_as_it_is or evidence.selftest),
        weeks=figures.weeks,
        flags=[],
        due=False,
        proposal=None,
        reason="",
    )
    tracked = TrackedRule(rule, life, evidence, status, statement)
    tracked.trial = _trial(tracked, as_of, limits)
    tracked.idle_globs = records.idle_globs.get(rule.slug, ())
    tracked.outdated = None if life.deleted else records.outdated.get(rule.slug)
    tracked.breakage = breakage(tracked, figures, limits)
    status.flags = flags_of(tracked, figures, as_of, limits)
    action, ground, hold = propose(tracked, figures, records, doubts, as_of)
    status.due = is_due(tracked, action, as_of, limits) and not life.deleted
    status.proposal, status.held, tracked.waits = (
        action if status.due else None,
        hold or None,
        ground == "waits",
    )
    tracked.because = because(status, ground)
    status.reason = explain(tracked, ground, as_of, limits)
    return tracked


def _default_owner(rule: Rule, records: Records) -> str | None:
    if not records.owners:
        return None
    place = records.rules.places.get(rule.slug)
    paths = (*rule.stated_in, place.path if place else records.settings.rule_file)
    return next(filter(None, map(records.owners.get, paths)), None)


class _Measurer:
    """Rules that only ever passed share one list of days, which is measured once."""

    def __init__(self, as_of: date, limits: Lifecycle) -> None:
        self.as_of, self.limits = as_of, limits
        self._known: dict[tuple[int, date | None], tuple[list[Day], Figures]] = {}

    def figures(self, evidence: Evidence, changed: date | None) -> Figures:
        figures = self._measure(evidence.days, changed)
        if not evidence.current:
            return figures
        quiet = self._measure(evidence.current, None)
        names = ("quiet_since", "quiet_days", "live", "inferred", "replayed", "agents")
        return replace(figures, **{name: getattr(quiet, name) for name in names})

    def _measure(self, days: list[Day], changed: date | None) -> Figures:
        if (key := (id(days), changed)) not in self._known:  # the list is kept, so its id stays its own
            self._known[key] = days, measure(days, changed, self.as_of, self.limits)
        return self._known[key][1]


def _trial(tracked: TrackedRule, as_of: date, limits: Lifecycle) -> Trial | None:
    rule, life, evidence = tracked.rule, tracked.life, tracked.evidence
    withheld = tracked.status.withheld_since if rule.stated_in else date.min
    if rule.severity != "info" or not withheld or not rule.has_check:
        return None
    since = max(life.severities[-1][0], withheld)
    changed = None if evidence.current else life.last_change(as_of)
    quiet = measure(evidence.current or evidence.days, max(since, changed or since), as_of, limits)
    return Trial(since, quiet.quiet_days, quiet.live + quiet.inferred + quiet.replayed, quiet.agents)
