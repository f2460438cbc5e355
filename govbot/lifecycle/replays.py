"""Counting replayed commits beside live runs.

A replay counts only while its definition stands, and then from the rule's creation on, whenever the check
was added. Its hits always count, and its passes only on days with no live run.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cache

from msgspec import Struct
from msgspec.structs import astuple, replace

from govbot.evidence.claims import Claims, digests_by_rule, results_by_rule
from govbot.evidence.runs import BY_CYCLE, Checklist, RunGroup
from govbot.lifecycle.status import Day, Evidence
from govbot.rules.history import Life


class Replays(Struct):
    days: dict[tuple[date, bool], Day] = {}  # apart for a cycle's own and for saved backtests
    last_hit_at: int = 0
    last_unread: date | None = None


def replays_by_rule(
    groups: Iterable[RunGroup], claims: Claims, lives: Mapping[str, Life], as_of: date
) -> dict[str, Replays]:
    @cache
    def current(checklist: Checklist) -> list[str]:
        digests = digests_by_rule(checklist, claims).items()
        return [slug for slug, digest in digests if digest == lives[slug].definition_on(as_of).digest]

    found: defaultdict[str, Replays] = defaultdict(Replays)
    for group in groups:
        results, key = results_by_rule(group, claims), (group.day, group.version == BY_CYCLE)
        for slug in current(group.checklist):
            if group.day < (lives[slug].rule.created_at or date.min):
                continue
            replays, result = found[slug], results.get(slug)
            day = replays.days.get(key) or replays.days.setdefault(key, Day(group.day))
            if not result or result.verdict == "pass":
                day.replayed += group.runs
            elif result.verdict == "fail":
                day.fails += group.runs
                day.violations += result.violations * group.runs
                replays.last_hit_at = max(replays.last_hit_at, group.latest)
            elif result.verdict == "not_applicable":
                day.out_of_scope += group.runs
            else:
                replays.last_unread = max(replays.last_unread or date.min, group.day)
    return found


def add_replays(evidence: Evidence, replays: Replays, life: Life, as_of: date) -> None:
    replayed: dict[date, Day] = {}
    for (when, _), day in replays.days.items():
        replayed[when] = _larger(replayed[when], day) if when in replayed else day
    changed = life.last_change(as_of)
    if changed and any(when <= changed for when in replayed):
        # Of the live runs from before the change, only the violations still say anything.
        kept = (day if day.day > changed else _only_violations(day) for day in evidence.days)
        evidence.current = _merged([day for day in kept if day.fails or day.day > changed], replayed)
    evidence.days = _merged(evidence.days, replayed)
    evidence.last_fired_at = max(evidence.last_fired_at, replays.last_hit_at)
    evidence.last_unread = replays.last_unread


def _merged(live: Iterable[Day], replayed: Mapping[date, Day]) -> list[Day]:
    days = dict(replayed)
    for day in live:
        replay = replayed.get(day.day)
        days[day.day] = _larger(day, _only_violations(replay)) if replay else day
    return [days[when] for when in sorted(days)]


def _larger(one: Day, other: Day) -> Day:
    """Both may have judged the same commits, so their counts are not added."""
    return Day(*map(max, astuple(one), astuple(other)))


def _only_violations(day: Day) -> Day:
    return replace(Day(day.day), fails=day.fails, violations=day.violations)
