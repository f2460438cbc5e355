"""What a replay adds up to for each rule."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import pairwise

from msgspec import Struct

from govbot.builtin_checks.events import Prepared
from govbot.checker.backtest import Replayed
from govbot.dates import day_of
from govbot.evidence.runs import Result
from govbot.rules.comparison import Comparison

_EXAMPLES = 3


class Example(Struct, frozen=True):
    commit: str
    day: date
    title: str
    place: str


class Line(Example, frozen=True):
    text: str


class Summary(Struct, kw_only=True, omit_defaults=True):
    slug: str
    severity: str
    in_scope: int
    hit: int
    violations: int
    errors: int
    longest_silence_days: int
    too_strict: bool  # it would have stopped more than a tenth of the commits
    examples: list[Example]
    comparison: Comparison | None
    last_error: Example | None = None
    hits: list[Line] | None = None  # newest first, if they were asked for


def summarise(
    rules: Sequence[Prepared], runs: Sequence[Replayed], written: Mapping[str, date], with_hits: bool
) -> list[Summary]:
    """`written` has the day on which each rule's words were, where that is known."""
    summaries = [_summary(rule, number, runs, written.get(rule.slug)) for number, rule in enumerate(rules)]
    for summary in summaries if with_hits else ():
        summary.hits = list(_lines(summary.slug, runs))
    return summaries


def _summary(rule: Prepared, number: int, runs: Sequence[Replayed], written: date | None) -> Summary:
    results = [run.results[number] for run in runs]
    hits = [(run, result) for run, result in zip(runs, results, strict=True) if result.violations]
    times = [run.at for run in runs]
    marks = sorted(map(day_of, [min(times), *(run.at for run, _ in hits), max(times)]))
    no_result = ("error", "abstain") if runs[0].session else ("error", "abstain", "not_evaluated")
    errors = [(run, result) for run, result in zip(runs, results, strict=True) if result.verdict in no_result]
    return Summary(
        slug=rule.slug,
        severity=rule.severity,
        in_scope=sum(result.verdict in ("pass", "fail") for result in results),
        hit=len(hits),
        violations=sum(result.violations for result in results),
        errors=len(errors),
        last_error=_example(*errors[-1]) if errors else None,
        longest_silence_days=max((later - earlier).days for earlier, later in pairwise(marks)),
        too_strict=len(hits) * 10 > len(runs) and not runs[0].session,
        examples=[_example(*hit) for hit in reversed(hits[-_EXAMPLES:])],
        comparison=compare(Comparison(written), number, runs) if written else None,
    )


def _example(run: Replayed, result: Result) -> Example:
    return Example(run.name, day_of(run.at), run.title, result.detail)


def compare(comparison: Comparison, number: int, runs: Sequence[Replayed]) -> Comparison:
    """Add these runs' results for the rule in this place."""
    for run in runs:
        if (verdict := run.results[number].verdict) in ("pass", "fail") and not run.is_first:
            comparison.count(day_of(run.at), verdict == "fail", bool(run.agent))
    return comparison


def _lines(slug: str, runs: Sequence[Replayed]) -> Iterator[Line]:
    for run in reversed(runs):
        for hit in (hit for hit in run.hits if hit.rule == slug):
            place = f"{hit.path}:{hit.line}" if hit.line else hit.path
            yield Line(run.name, day_of(run.at), run.title, place, hit.text)


def sample(lines: Sequence[Line], most: int) -> list[Line]:
    """Spread over the history, with one line from each commit, so that no large change takes them all."""
    by_commit: dict[str, list[Line]] = {}
    for line in lines:
        by_commit.setdefault(line.commit, []).append(line)
    middles = [found[len(found) // 2] for found in by_commit.values()]
    count = min(most, len(middles))
    return [middles[number * len(middles) // count] for number in range(count)]
