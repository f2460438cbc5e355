"""Ranking the rules that a set which is over its budget could do without. People choose among them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from typing import Literal

from msgspec import Struct

from govbot.checker.rulebook import prepare
from govbot.lifecycle.assess import lacks_evidence
from govbot.lifecycle.status import TrackedRule
from govbot.rules.records import Records

Kind = Literal["stale", "duplicate", "enforced", "ineffective", "untouched", "oldest"]
_RANKS: tuple[Kind, ...] = ("stale", "duplicate", "enforced", "ineffective", "untouched", "oldest")


class Candidate(Struct, kw_only=True):
    slug: str
    owner: str | None
    kind: Kind
    reason: str
    words: int  # that agents would no longer read
    command: str  # the comment that would do it


def candidates(
    tracked_rules: Sequence[TrackedRule],
    records: Records,
    words: Mapping[str, int],
    untouched: Collection[str],
    excess: int,
) -> list[Candidate]:
    """All that have a reason, and then the oldest until there are as many as the set has too many."""
    if excess <= 0:
        return []
    oldest_first = sorted(tracked_rules, key=lambda one: (one.status.created_at or date.max, one.rule.slug))
    found = [
        Candidate(
            slug=tracked.rule.slug,
            owner=tracked.status.owner,
            kind=kind,
            reason=reason,
            words=0 if tracked.status.withheld_since else words[tracked.rule.slug],
            command=f"/{'withhold' if kind == 'enforced' else 'delete'} {tracked.rule.slug}",
        )
        for tracked in oldest_first
        for kind, reason in list(_reasons(tracked, records, untouched))[:1]
    ]
    found.sort(key=lambda one: (_RANKS.index(one.kind), 0 if one.kind == "oldest" else -one.words))
    return found[: max(excess, sum(one.kind != "oldest" for one in found))]


def _reasons(
    tracked: TrackedRule, records: Records, untouched: Collection[str]
) -> Iterator[tuple[Kind, str]]:
    rule, status = tracked.rule, tracked.status
    if rule.deterrent:  # it guards what cannot be undone, so its size is no reason to lose it
        return
    if "stale" in status.flags:
        yield "stale", "It names something that is gone"
    if "duplicate" in status.flags and not tracked.corrections[1]:
        yield "duplicate", "Agents are told it twice"
    if enforcer := _enforcer(tracked, records):
        yield "enforced", f"{enforcer} enforces all of it, so agents can be told only when they break it"
    if "ineffective" in status.flags:
        yield "ineffective", "It is often broken although agents are told it"
    if rule.slug in untouched:
        yield (
            "untouched",
            f"No file in its scope has changed for {records.settings.prune.untouched_days} days",
        )
    if not status.violations_90d and not tracked.trial and "relapsed" not in status.flags:
        yield (
            "oldest",
            f"It is one of the oldest, from {status.created_at}. Nothing shows that it is unneeded",
        )


def _enforcer(tracked: TrackedRule, records: Records) -> str:
    rule, status = tracked.rule, tracked.status
    is_stated = tracked.statement and tracked.statement.places and not tracked.statement.obstacle
    if not is_stated or rule.covers == "part" or lacks_evidence(status) or "reworded" in status.flags:
        return ""
    if rule.check == "external":
        return "A linter"
    is_hooked = records.has_hooks and rule.severity == "block" and prepare(rule).occasions - {"check"}
    return "A hook" if is_hooked and rule.has_check and status.can_fire else ""
