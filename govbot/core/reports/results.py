"""One result for each rule in a run."""

from collections.abc import Iterable

from govbot.model.evidence import Result, Verdict

MAX_DETAIL = 200
MAX_COUNT = 10**9

# A doubt outranks a pass, and a violation outranks everything.
_WEIGHT: tuple[Verdict, ...] = ("not_evaluated", "not_applicable", "pass", "abstain", "error", "fail")


def combine(one: Result, other: Result) -> Result:
    heavier = max(one, other, key=lambda result: _WEIGHT.index(result.verdict))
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
    return tuple(r for _, r in sorted(by_rule.items()) if r.verdict != "pass" or r.suppressed)
