"""`govbot test --replay`: what a drafted check must show before anyone relies on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from msgspec import Struct

from govbot.checker.backtesting import BacktestOptions, backtest
from govbot.checker.cases import Tried
from govbot.checker.check import find_rule, work_tree_rules
from govbot.checker.selftests import SelfTests
from govbot.checker.summaries import Line, Summary, sample
from govbot.lifecycle.status import TrackedRule
from govbot.lifecycle.tracking import track_work_tree
from govbot.parallel import Progress
from govbot.store.opening import open_store
from govbot.text import plural
from govbot.work_tree import WorkTree

_SAMPLE = 10
_LEAST_FAILING = {"whole": 3, "part": 1}


class Verdict(Struct):
    slug: str
    lacks: list[str]  # nothing, if it is proven
    replay: Summary | None
    sample: list[Line]


@dataclass
class Gate:
    verdicts: list[Verdict]
    passed_over: list[str]  # no case can show what a person or another tool decides
    commits: int


def run_gate(
    work_tree: WorkTree,
    names: Sequence[str],
    tests: SelfTests,
    last: int,
    day: date,
    progress: Progress | None,
) -> Gate:
    """`tests` are the rules' self-tests, which have just been run and stored."""
    _, book = work_tree_rules(work_tree)
    slugs = {find_rule(book, name).slug for name in names} or {rule.slug for rule in book.rules}
    with open_store(work_tree) as store:
        tracked = {
            one.rule.slug: one for one in track_work_tree(store, work_tree, day, audits=False).tracked_rules
        }
    chosen = [tracked[rule.slug] for rule in book.rules if rule.slug in slugs and rule.slug in tracked]
    passed_over = [one.rule.slug for one in chosen if one.rule.check in (None, "judgement", "external")]
    chosen = [one for one in chosen if one.rule.slug not in passed_over]
    if not chosen:
        return Gate([], passed_over, 0)
    done = backtest(work_tree, BacktestOptions([*slugs], most=last, with_hits=True), progress)
    summaries, faults = {one.slug: one for one in done.rules}, {rule.slug: rule.fault for rule in book.rules}
    verdicts = []
    for one in chosen:
        slug, summary = one.rule.slug, summaries.get(one.rule.slug)
        cases = [case for case in tests.cases if case.rule == slug]
        lacks = [f"it cannot run: {faults[slug]}"] if faults[slug] else list(_lacks(one, cases, summary))
        verdicts.append(Verdict(slug, lacks, summary, sample(summary.hits or [], _SAMPLE) if summary else []))
        if summary:
            summary.hits = None
    return Gate(verdicts, passed_over, len(done.runs))


def _lacks(tracked: TrackedRule, cases: Sequence[Tried], replay: Summary | None) -> Iterator[str]:
    failing = len({case.given for case in cases if case.kind not in ("must_pass", "uncertain")})
    if not any(case.kind == "must_pass" for case in cases):
        yield "it has no `must_pass` case"
    if failing < (least := _LEAST_FAILING[tracked.rule.covers]):
        yield f"it has {plural(failing, 'different `must_fail` case')}, and needs {least}"
    if wrong := sum(case.mark != "ok" for case in cases):
        yield f"{plural(wrong, 'case')} gave the wrong result"
    elif "broken" in tracked.status.flags:
        yield f"it is broken: {tracked.breakage}"
    if replay and replay.errors > replay.in_scope:
        yield "it is broken: most commits in its scope gave no result"
