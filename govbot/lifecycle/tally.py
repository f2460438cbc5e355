"""Turning a repository's daily figures into each rule's days.

Most rules pass in most runs. So the days of rules that ran together are counted once and shared,
and a rule gets a day of its own only where it had another result.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from datetime import date
from functools import reduce
from operator import attrgetter, or_
from typing import NamedTuple

from govbot.dates import day_of
from govbot.evidence.claims import Claims, digests_by_rule
from govbot.evidence.days import Found, Listed, Recorded, RunDay, Tabled, bits
from govbot.evidence.runs import Checklist, Origin
from govbot.lifecycle.counting import count_day
from govbot.lifecycle.standing import ALWAYS, Spans, Standing, standing
from govbot.lifecycle.status import Day, Evidence
from govbot.rules.history import History, Life
from govbot.rules.rule import Rule

Results = dict[date, list[tuple[Listed, Origin, Found, int]]]

_KIND, _DAY = attrgetter("kind"), attrgetter("day")


class _Kind:
    """Receipts with one checklist, made with the rules of one step in history or of an unknown version."""

    def __init__(self, checklist: Checklist, step: int | None, claims: Claims) -> None:
        self.checklist, self.origin, self.step = checklist, checklist.origin, step
        self.checked = claims.checked_by(checklist)
        self.digests = digests_by_rule(checklist, claims)
        self.lists: list[tuple[RunDay, Listed]] = []


class _Mention(NamedTuple):
    day: RunDay
    listed: Listed
    kind: _Kind
    found: Found


def tally(lives: Sequence[Life], recorded: Recorded, history: History, as_of: date) -> dict[str, Evidence]:
    tallying = _Tally(Claims(lives), recorded, history, as_of)
    return {life.rule.slug: tallying.evidence(life) for life in lives}


class _Tally:
    def __init__(self, claims: Claims, recorded: Recorded, history: History, as_of: date) -> None:
        self._history, self._as_of = history, as_of
        self._days = {one.day: one for one in recorded.days if one.day <= as_of}
        self._kinds: defaultdict[str, list[_Kind]] = defaultdict(list)  # by slug, as are the next two
        self._mentions: defaultdict[str, list[_Mention]] = defaultdict(list)
        self._tabled: defaultdict[str, list[Tabled]] = defaultdict(list)
        self._shared: dict[tuple[tuple[_Kind, Spans], ...], _Passes] = {}
        self._only_passes: dict[tuple[object, ...], Evidence] = {}
        kinds: dict[tuple[int, int | None], _Kind] = {}
        for day in self._days.values():
            for listed in day.listed:
                key = listed.checklist, history.versions.get(listed.version)
                kind = kinds.get(key) or kinds.setdefault(
                    key, _Kind(recorded.checklists[key[0]], key[1], claims)
                )
                kind.lists.append((day, listed))
                for found in listed.found:
                    for slug in claims.on(day.day, kind.checklist.tool, found.result.rule):
                        self._mentions[slug].append(_Mention(day, listed, kind, found))
            for row in day.tabled:
                for slug in claims.on(day.day, "", row.rule):
                    self._tabled[slug].append(row)
        for kind in kinds.values():
            for slug in kind.checked:
                self._kinds[slug].append(kind)

    def evidence(self, life: Life) -> Evidence:
        slug = life.rule.slug
        mentions, tabled = self._mentions.get(slug, []), self._tabled.get(slug, [])
        standings: dict[_Kind, Standing] = {}
        for kind in (*self._kinds[slug], *map(_KIND, mentions)):
            if kind not in standings:
                claims, named = kind.checked.get(slug, ()), kind.digests.get(slug)
                standings[kind] = standing(
                    life, claims, kind.origin, named, kind.step, self._history, self._as_of
                )
        changed = life.last_change(self._as_of)
        if mentions or tabled:
            evidence = self._add_up(standings, mentions, tabled, changed)
        else:
            alike = changed, *standings.items()
            if alike not in self._only_passes:
                self._only_passes[alike] = self._add_up(standings, [], [], changed)
            evidence = copy(self._only_passes[alike])
        if len(life.rule.reported_as) > 1:
            seen = ((kind.checklist.tool, kind.lists[-1][0].day) for kind in self._kinds[slug])
            evidence.tools_seen = _tools_seen(life.rule, seen)
        return evidence

    def _add_up(
        self,
        standings: Mapping[_Kind, Standing],
        mentions: list[_Mention],
        tabled: list[Tabled],
        changed: date | None,
    ) -> Evidence:
        mentions = [one for one in mentions if standings[one.kind].counts <= one.day.day]
        evidence = Evidence(recorded=self._days, tabled=tabled)
        shares = tuple([(kind, one.passes) for kind, one in standings.items() if kind.origin != "selftest"])
        if len(shares) < len(standings):
            evidence.selftest = _latest_selftest(standings, mentions)
            mentions = [one for one in mentions if one.kind.origin != "selftest"]
        results = _results(mentions, standings, evidence)
        days = self._counted(shares, results)
        _add_tables(days, evidence, changed)
        evidence.days = sorted(days.values(), key=_DAY)
        evidence.first_live = _first_live(evidence, mentions)
        replays = [(kind, spans) for kind, spans in shares if kind.origin == "replayed" and spans]
        if changed and (named := tuple(share for share in replays if share[0].digests)):
            evidence.current = self._current(evidence.days, named, results, changed)
        return evidence

    def _counted(self, shares: tuple[tuple[_Kind, Spans], ...], results: Results) -> dict[date, Day]:
        passes = self._shared.get(shares) or self._shared.setdefault(shares, _passes(shares, self._days))
        days = passes.days.copy()
        for day, found in results.items():
            days[day] = count_day(self._days[day], passes.lists.get(day, ()), found)
        return days

    def _current(
        self, days: Sequence[Day], replays: tuple[tuple[_Kind, Spans], ...], results: Results, changed: date
    ) -> list[Day] | None:
        """Up to the change, the replays speak for today's check. Of the live runs only the violations do."""
        earlier = {
            day: [one for one in found if one[1] == "replayed"]
            for day, found in results.items()
            if day <= changed
        }
        replayed = self._counted(replays, {day: found for day, found in earlier.items() if found})
        current = {when: day for when, day in replayed.items() if when <= changed}
        if not current:
            return None
        for day in days:
            if day.day > changed:
                current[day.day] = day
            elif day.fails:
                current[day.day] = Day(day.day, fails=day.fails, violations=day.violations)
        return [current[day] for day in sorted(current)]


class _Passes(NamedTuple):
    """The lists whose silence counts for some rules, and their days if all was silence."""

    lists: dict[date, list[tuple[Listed, Origin]]]
    days: dict[date, Day]


def _passes(shares: Iterable[tuple[_Kind, Spans]], recorded: Mapping[date, RunDay]) -> _Passes:
    lists: dict[date, list[tuple[Listed, Origin]]] = {}
    for kind, spans in shares:
        for day, listed in kind.lists if spans else ():
            if spans == ALWAYS or any(since <= day.day <= until for since, until in spans):
                lists.setdefault(day.day, []).append((listed, kind.origin))
    return _Passes(lists, {day: count_day(recorded[day], vouching, ()) for day, vouching in lists.items()})


def _results(
    mentions: Sequence[_Mention], standings: Mapping[_Kind, Standing], evidence: Evidence
) -> Results:
    """The results by day. What they show beyond counts is noted in `evidence`."""
    results: Results = {}
    seen_live: set[str] | None = None
    for mention in mentions:
        day, listed, kind, found = mention
        result, runs = found.result, bits(found.runs)
        if result.violations or result.suppressed:
            evidence.last_fired_at = max(evidence.last_fired_at, found.latest if result.violations else 0)
            if standings[kind].proves <= day.day:
                evidence.fired_as_it_is = day.day
                evidence.places.add(result.detail)
            if kind.origin == "replayed":  # a commit that a live run also judged counts once
                if seen_live is None:
                    seen_live = {
                        sha for one in mentions if one.kind.origin != "replayed" for sha in _commits(one)
                    }
                runs &= ~sum({1 << number for sha, number in day.failed_commits if sha in seen_live})
        elif kind.origin == "replayed" and result.verdict not in ("pass", "not_applicable"):
            evidence.last_unread = day.day
        elif result.verdict in ("error", "abstain"):
            evidence.error = result.detail
        results.setdefault(day.day, []).append((listed, kind.origin, found, runs))
    return results


def _first_live(evidence: Evidence, mentions: Sequence[_Mention]) -> date | None:
    firsts = [day_of(evidence.tabled[0].at)] if evidence.tabled else []
    for day in evidence.days:
        if day.passes or day.not_applicable or day.errors:
            firsts.append(day.day)
            break
    for one in mentions:
        if one.kind.origin == "live" and one.found.result.violations:
            firsts.append(one.day.day)
            break
    return min(firsts) if firsts else None


def _commits(mention: _Mention) -> Iterator[str]:
    failed = bits(mention.found.runs) if mention.found.result.violations else 0
    return (sha for sha, number in mention.day.failed_commits if failed >> number & 1)


def _add_tables(days: dict[date, Day], evidence: Evidence, changed: date | None) -> None:
    """A table does not say how violations spread over its runs, and nothing depends on it."""
    for row in evidence.tabled:
        when = day_of(row.at)
        day = days[when] = copy(days[when]) if when in days else Day(when)
        if day.replayed or day.out_of_scope:
            day.replayed = day.out_of_scope = day.agents = day.clean_runs = 0
        day.passes += row.runs - bool(row.violations)
        day.fails += bool(row.violations)
        day.violations += row.violations
        if row.violations:
            evidence.last_fired_at = max(evidence.last_fired_at, row.at)
            if not changed or when > changed:
                evidence.fired_as_it_is = max(when, evidence.fired_as_it_is or when)


def _tools_seen(rule: Rule, seen: Iterable[tuple[str, date]]) -> dict[str, date]:
    """One tool's healthy runs say nothing of what another would have found."""
    named = {name.partition(":")[0].strip() for name in rule.reported_as if ":" in name}
    last = dict(sorted(seen))
    return {tool: last.get(tool, date.min) for tool in named if "*" not in tool} if len(named) > 1 else {}


def _latest_selftest(standings: Mapping[_Kind, Standing], mentions: Sequence[_Mention]) -> bool | None:
    """Whether it passed. One made with an earlier definition proves nothing."""
    latest: tuple[date, int, bool] | None = None
    for kind, (spans, _, proves) in standings.items():
        for day, listed in kind.lists if kind.origin == "selftest" else ():
            if any(since <= day.day <= until for since, until in spans):
                found = [one.found for one in mentions if one.listed is listed]
                failed = reduce(
                    or_, (bits(f.runs) for f in found if f.result.verdict in ("fail", "error")), 0
                )
                other = reduce(or_, (bits(one.runs) for one in found), 0)
                passed = bits(listed.runs) & ~other if proves <= day.day else 0
                if failed or passed:  # the later run has the higher number
                    latest = max(
                        latest or (date.min, 0, False), (day.day, max(failed, passed), passed > failed)
                    )
    return latest[2] if latest else None
