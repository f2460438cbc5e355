"""One result for each rule in a run."""

from collections.abc import Iterable
from operator import attrgetter

from govbot.builtin_checks.events import BY_WEIGHT
from govbot.evidence.runs import Result

MAX_DETAIL = 200
MAX_COUNT = 10**9
_RULE = attrgetter("rule")


def combine(one: Result, other: Result) -> Result:
    heavier = max(one, other, key=lambda result: BY_WEIGHT.index(result.verdict))
    return Result(
        one.rule,
        heavier.verdict,
        one.violations + other.violations,
        one.waived + other.waived,
        one.suppressed + other.suppressed,
        heavier.detail,
    )


def worth_keeping(results: Iterable[Result]) -> tuple[Result, ...]:
    """The results combined by rule, without the plain passes, which the checklist already implies."""
    by_rule: dict[str, Result] = {}
    for result in results:
        by_rule[result.rule] = combine(by_rule[result.rule], result) if result.rule in by_rule else result
    kept = [result for result in by_rule.values() if result.verdict != "pass" or result.suppressed]
    return tuple(sorted(kept, key=_RULE) if len(kept) > 1 else kept)
