"""Adding a repository's runs up into each rule's days.

Most rules pass in most runs. So the days of rules that ran together are added up once and shared,
and a rule gets a day of its own only where it had another result.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from datetime import date
from typing import NamedTuple

from govbot.evidence.claims import Claim, Claims, digests_by_rule, results_by_rule
from govbot.evidence.runs import Checklist, Origin, Result, RunGroup
from govbot.lifecycle.replays import add_replays, replays_by_rule
from govbot.lifecycle.status import Day, Evidence
from govbot.rules.history import Life
from govbot.rules.rule import Rule


class _Share(NamedTuple):
    """The days on which runs of one kind count as passes for a rule."""

    kind: int
    spans: tuple[tuple[date, date], ...]

    def holds(self, day: date) -> bool:
        return any(since <= day <= until for since, until in self.spans)


class _Kind(NamedTuple):
    """Runs with one checklist, made with the rules of one step in history or of an unknown version."""

    checklist: Checklist
    step: int | None


_ALWAYS = ((date.min, date.max),)


def tally(
    lives: Sequence[Life], groups: Iterable[RunGroup], versions: Mapping[str, int], as_of: date
) -> dict[str, Evidence]:
    claims = Claims(lives)
    by_slug = {life.rule.slug: life for life in lives}
    kinds: dict[_Kind, int] = {}
    runs: list[Counter[date]] = []
    results: defaultdict[str, list[tuple[RunGroup, int, Result]]] = defaultdict(list)
    selftests, replays = [], []
    for group in groups:
        if group.day > as_of:
            continue
        if group.checklist.origin == "selftest":
            selftests.append(group)
            continue
        if group.checklist.origin == "replayed" and group.checklist.definitions:
            replays.append(group)
            continue
        kind = kinds.setdefault(_Kind(group.checklist, versions.get(group.version)), len(kinds))
        if kind == len(runs):
            runs.append(Counter())
        runs[kind][group.day] += group.runs
        for slug, result in results_by_rule(group, claims).items():
            results[slug].append((group, kind, result))

    shares: defaultdict[str, list[_Share]] = defaultdict(list)
    checked = {checklist: claims.checked_by(checklist) for checklist, _ in kinds}
    for (checklist, step), kind in kinds.items():
        digests = digests_by_rule(checklist, claims)
        for slug, claimed in checked[checklist].items():
            shares[slug].append(_Share(kind, _spans(claimed, by_slug[slug], step, digests.get(slug))))

    checklists = [checklist for checklist, _ in kinds]
    origins = [checklist.origin for checklist in checklists]
    shared: dict[tuple[_Share, ...], dict[date, Day]] = {}
    tested = _latest_selftests(selftests, claims, by_slug, versions, as_of)
    replayed = replays_by_rule(replays, claims, by_slug, as_of)
    evidence = {}
    for slug, life in by_slug.items():
        mine = tuple(shares[slug])
        if mine not in shared:
            shared[mine] = _all_passes(mine, runs, origins)
        days = shared[mine]
        if slug in results:
            days = _with_results(days, results[slug], {share.kind: share for share in mine})
        ordered = list(days.values()) if len(days) == len(shared[mine]) else [days[d] for d in sorted(days)]
        fired = [group for group, _, result in results.get(slug, ()) if result.verdict == "fail"]
        live = (day.day for day in ordered if day.passes or day.not_applicable or day.errors)
        first_live = [next(live, None), *(group.day for group in fired if group.checklist.origin == "live")]
        found = evidence[slug] = Evidence(
            ordered, min(filter(None, first_live), default=None), tested.get(slug)
        )
        found.last_fired_at = max((group.latest for group in fired), default=0)
        if len(life.rule.reported_as) > 1:
            seen = ((checklists[share.kind].tool, max(runs[share.kind])) for share in mine)
            found.tools_seen = _tools_seen(life.rule, seen)
        if slug in replayed:
            add_replays(found, replayed[slug], life, as_of)
    return evidence


def _tools_seen(rule: Rule, seen: Iterable[tuple[str, date]]) -> dict[str, date]:
    """One tool's healthy runs say nothing of what another would have found."""
    named = {name.partition(":")[0].strip() for name in rule.reported_as if ":" in name}
    last = dict(sorted(seen))
    return {tool: last.get(tool, date.min) for tool in named if "*" not in tool} if len(named) > 1 else {}


def _spans(
    claims: Sequence[Claim], life: Life, step: int | None, digest: str | None
) -> tuple[tuple[date, date], ...]:
    """The claimed days, less those on which the rule's definition was not the one these runs used."""
    digest = digest or (None if step is None else _digest_at(life, step))
    current = _ALWAYS if digest is None else _in_force(life, digest)
    return tuple(
        (max(claim.since, since), min(claim.until, until)) for claim in claims for since, until in current
    )


def _digest_at(life: Life, step: int) -> str:
    """Before the rule was written, its slug was nobody's or another rule's."""
    before = life.definitions[0].digest if life.names[0].since == date.min else ""
    return next((d.digest for d in reversed(life.definitions) if d.step <= step), before)


def _in_force(life: Life, digest: str) -> tuple[tuple[date, date], ...]:
    starts = [date.min, *(definition.day for definition in life.definitions[1:])]
    spans = zip(life.definitions, starts, [*starts[1:], date.max], strict=True)
    return tuple((since, until) for definition, since, until in spans if definition.digest == digest)


def _all_passes(
    shares: Iterable[_Share], runs: Sequence[Counter[date]], origins: Sequence[Origin]
) -> dict[date, Day]:
    days: dict[date, Day] = {}
    for share in shares:
        for day, count in runs[share.kind].items():
            if share.spans == _ALWAYS or share.holds(day):
                _add_passes(days.get(day) or days.setdefault(day, Day(day)), origins[share.kind], count)
    return {day: days[day] for day in sorted(days)}


def _add_passes(day: Day, origin: Origin, count: int) -> None:
    if origin == "live":
        day.passes += count
    elif origin == "inferred":
        day.inferred += count
    else:
        day.replayed += count


def _with_results(
    shared: Mapping[date, Day], results: Iterable[tuple[RunGroup, int, Result]], shares: Mapping[int, _Share]
) -> dict[date, Day]:
    days = dict(shared)
    for group, kind, result in results:
        when, origin, count = group.day, group.checklist.origin, group.runs
        day = days[when] = copy(days[when]) if when in days else Day(when)
        counted = kind in shares and shares[kind].holds(when)
        if counted and result.verdict != "pass":
            _add_passes(day, origin, -count)
        day.suppressed += result.suppressed * count
        if result.verdict == "fail":
            day.fails += count
            day.violations += result.violations * count
            day.waived += result.waived * count
        elif result.verdict == "error" and origin != "replayed":
            day.errors += count
        elif result.verdict == "not_applicable" and counted:
            if origin == "live":
                day.not_applicable += count
            else:
                day.out_of_scope += count
    return days


def _latest_selftests(
    groups: Iterable[RunGroup],
    claims: Claims,
    lives: Mapping[str, Life],
    versions: Mapping[str, int],
    as_of: date,
) -> dict[str, bool]:
    """Whether each rule's latest self-test passed. One made with an earlier definition proves nothing."""
    latest: dict[str, tuple[int, bool]] = {}
    for group in groups:
        results, digests = results_by_rule(group, claims), digests_by_rule(group.checklist, claims)
        for slug, claimed in claims.checked_by(group.checklist).items():
            failed = slug in results and results[slug].verdict in ("fail", "error")
            share = _Share(0, _spans(claimed, lives[slug], versions.get(group.version), digests.get(slug)))
            changed = any(group.day < d.day <= as_of for d in lives[slug].definitions[1:])
            passed = slug not in results and share.holds(as_of) and not changed
            if share.holds(group.day) and (failed or passed):
                latest[slug] = max(latest.get(slug, (0, False)), (group.latest, failed))
    return {slug: not failed for slug, (_, failed) in latest.items()}
