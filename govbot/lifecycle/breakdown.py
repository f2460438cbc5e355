"""What a rule's recent runs show beyond their totals: who broke it, and why its check gave no result."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from govbot.evidence.claims import Claims
from govbot.evidence.days import Found, bits
from govbot.lifecycle.status import Day, TrackedRule
from govbot.rules.comparison import Rate


class Author(NamedTuple):
    agent: str
    model: str


class Cause(NamedTuple):
    code: str  # all that a receipt keeps of an error, such as `timed out`
    runs: int
    last: date


def rates_by_author(tracked: TrackedRule, since: date) -> dict[Author, Rate]:
    """In how many of its runs each agent and model broke the rule, the one with most runs first."""
    rates: defaultdict[Author, Rate] = defaultdict(Rate)
    for day, results in _results_by_day(tracked, since):
        failed = 0
        for found in results:
            failed |= bits(found.runs) if found.result.violations else 0
        failed = failed & ~day.clean_runs if day.fails else 0
        if failed.bit_count() != day.fails:  # some did not count, or came in a table, so whose is not known
            continue
        for _, source, runs in tracked.evidence.recorded[day.day].sources:
            if source.agent and (judged := bits(runs) & (failed | day.clean_runs)):
                rate = rates[Author(source.agent, source.model)]
                rate.in_scope += judged.bit_count()
                rate.hit += (judged & failed).bit_count()
    return dict(sorted(rates.items(), key=lambda pair: (-pair[1].in_scope, pair[0])))


def error_causes(tracked: TrackedRule, since: date) -> list[Cause]:
    """The latest first. A day keeps only its last error's cause, which stands for all of that day's."""
    causes: dict[str, Cause] = {}
    for day, results in _results_by_day(tracked, since):
        for verdict, runs in (("error", day.errors), ("abstain", day.abstained)):
            alike = (found for found in results if runs and found.result.verdict == verdict)
            if last := max(alike, key=lambda found: found.latest, default=None):
                code = last.result.detail
                earlier = causes.pop(code).runs if code in causes else 0
                causes[code] = Cause(code, earlier + runs, day.day)
    return list(reversed(causes.values()))


def _results_by_day(tracked: TrackedRule, since: date) -> Iterator[tuple[Day, list[Found]]]:
    """The rule's days, each with the results that name it and are not plain passes."""
    claims, recorded = Claims([tracked.life]), tracked.evidence.recorded
    tools = {"", *(name.partition(":")[0].strip() for name in tracked.rule.reported_as if ":" in name)}
    for day in tracked.evidence.days:
        if day.day >= since and day.day in recorded:
            lists = recorded[day.day].listed if day.fails or day.errors or day.abstained else ()
            found = (one for listed in lists for one in listed.found)
            yield day, [one for one in found if any(claims.on(day.day, t, one.result.rule) for t in tools)]
