"""Runs and their results, as every report is read into them."""

from collections.abc import Sequence
from datetime import date
from operator import attrgetter
from typing import Literal

from msgspec import Struct

from govbot.builtin_checks.events import BY_WEIGHT

Verdict = Literal["pass", "fail", "not_applicable", "abstain", "error", "not_evaluated"]
Origin = Literal["live", "inferred", "replayed", "selftest"]


class Result(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """One rule's result in one run, kept only where it is more than a plain pass."""

    rule: str
    verdict: Verdict
    violations: int = 0
    waived: int = 0
    suppressed: int = 0
    detail: str = ""


class Checklist(Struct, frozen=True, cache_hash=True, omit_defaults=True):
    """What a run checked. Runs share these, since a repository's list rarely changes.

    With a `tool`, the ids are that tool's own, and one that ends in `*` stands for all that start so.
    """

    ids: tuple[str, ...]
    origin: Origin = "live"
    tool: str = ""
    definitions: tuple[tuple[str, str], ...] = ()  # slugs, each with the digest of the check that ran


class Source(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """Whose work a run judged, and how it reached the store."""

    arrived: date | None = None
    publisher: str = ""
    agent: str = ""
    model: str = ""


class Run(Struct, gc=False):
    """One receipt. Those of a day that share a session, or else a subject, count as one run."""

    repo: str
    run_id: str
    at: int  # seconds since the epoch
    checklist: Checklist
    results: tuple[Result, ...] = ()
    version: str = ""
    subject: str = ""  # what was judged, such as `git:SHA`
    session: str = ""
    agent: str = ""
    model: str = ""
    published: Source | None = None  # when and by whom, if it was since folded into one file with others'


class Count(Struct, gc=False):
    """A counts table's figures for one rule and time."""

    repo: str
    rule: str
    at: int
    runs: int
    violations: int


# How the subject of a report with findings and no time inside begins. With no sure time, that is its id too.
FINDINGS = "findings:"
MAX_DETAIL = 200
MAX_COUNT = 10**9
_RULE = attrgetter("rule")


def combine(one: Result, other: Result) -> Result:
    """Two results that one receipt has for a rule."""
    heavier = max(one, other, key=lambda result: BY_WEIGHT.index(result.verdict))
    counts = one.violations + other.violations, one.waived + other.waived, one.suppressed + other.suppressed
    return Result(one.rule, heavier.verdict, *counts, heavier.detail)


def worth_keeping(results: Sequence[Result]) -> tuple[Result, ...]:
    """The results combined by rule, without the plain passes, which the checklist already implies."""
    if len(results) == 1 and results[0].violations:  # as most are
        return tuple(results)
    by_rule: dict[str, Result] = {}
    for result in results:
        by_rule[result.rule] = combine(by_rule[result.rule], result) if result.rule in by_rule else result
    return tuple(
        sorted([one for one in by_rule.values() if one.verdict != "pass" or one.suppressed], key=_RULE)
    )
