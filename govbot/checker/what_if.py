"""Finding the commits that other pinned values would judge differently. Nothing is stored."""

from collections.abc import Iterator, Sequence
from datetime import date

from msgspec import Struct

from govbot.builtin_checks.events import Prepared
from govbot.checker.backtest import Replayed, can_replay, commits_between, replay
from govbot.checker.backtesting import BacktestOptions, chosen_rules, why_not_replayed
from govbot.checker.check import git_of
from govbot.checker.rulebook import prepare
from govbot.dates import day_of
from govbot.errors import BadInput
from govbot.evidence.runs import Result
from govbot.git.remote import deepen
from govbot.parallel import Progress
from govbot.policies.values import pins
from govbot.policies.what_if import NewValue, read_new_values, with_values
from govbot.rules.compile import parse_rule_files, resolve
from govbot.rules.rule import Rule, RuleSet
from govbot.text import plural
from govbot.work_tree import WorkTree

_JUDGED = frozenset({"pass", "fail", "not_applicable"})


class ChangedCommit(Struct, frozen=True):
    commit: str
    day: date
    title: str
    would_fail: bool  # with the new values; today it is the other way round
    place: str
    lines: list[str]  # that break the rule, if they were asked for

    @property
    def effect(self) -> str:
        return "would fail" if self.would_fail else "would pass"


class RuleChanges(Struct, frozen=True, kw_only=True):
    slug: str
    hit: int  # commits, with today's values
    would_hit: int
    errors: int  # commits on which either gave no result
    changes: list[ChangedCommit]  # newest first

    def sentences(self, commits: int) -> Iterator[str]:
        yield f"{len(self.changes):,} of {plural(commits, 'commit')} would get a different result."
        yield f"Commits that fail: {self.hit:,} now, {self.would_hit:,} with the new value."
        if self.errors:
            yield f"The check gave no result for {plural(self.errors, 'commit')}."


class WhatIf(Struct, kw_only=True):
    set: list[NewValue]
    commits: int = 0
    rules: list[RuleChanges] = []
    not_replayed: dict[str, str] = {}  # why, by slug
    shallow: bool = False

    def notes(self) -> Iterator[str]:
        yield from (f"Cannot replay {slug}: {why}." for slug, why in self.not_replayed.items())
        if not self.rules and not self.not_replayed:
            yield "Nothing was replayed, because none of the rules reads that value."


def what_if(
    work_tree: WorkTree, asked: Sequence[str], options: BacktestOptions, progress: Progress | None = None
) -> WhatIf:
    """`asked` holds texts such as `refunds.low_max_usd=150`."""
    git, (compiled, book) = git_of(work_tree), chosen_rules(work_tree, options.slugs)
    found = WhatIf(set=read_new_values(asked, compiled.policies.values()))
    readers = _readers(work_tree, compiled, found.set)
    pairs = []
    for now in (rule for rule in book.rules if rule.slug in readers):
        if can_replay(now):
            pairs.append((now, _runnable(readers[now.slug])))
        else:
            found.not_replayed[now.slug] = why_not_replayed(now)
    if not pairs:
        return found
    found.shallow = not deepen(git)
    commits = commits_between(git, options.since, options.until, options.most)
    # Each rule stands in the book twice, so that git makes every diff only once.
    both = book._replace(rules=tuple(rule for pair in pairs for rule in pair))
    runs = replay(git, both, commits, progress, options.with_hits)
    found.commits = len(runs)
    found.rules = [_compared(now.slug, 2 * number, runs) for number, (now, _) in enumerate(pairs)]
    return found


def _readers(work_tree: WorkTree, compiled: RuleSet, values: Sequence[NewValue]) -> dict[str, Rule]:
    """By slug, the rules that read one of the values, with the new values filled in."""
    known = pins({name: with_values(policy, values) for name, policy in compiled.policies.items()})
    files = parse_rule_files(work_tree.files(), work_tree.settings).values()
    rules = (resolve(section.rule, known)[0] for file in files for section in file.sections)
    return {rule.slug: rule for rule in rules if any(value.name in rule.pinned for value in values)}


def _runnable(rule: Rule) -> Prepared:
    prepared = prepare(rule)
    if prepared.fault:
        raise BadInput(f"With the new value, {rule.slug} cannot run: {prepared.fault}")
    return prepared


def _compared(slug: str, place: int, runs: Sequence[Replayed]) -> RuleChanges:
    """Each run has today's result at `place`, and the other one after it."""
    results = [(run, run.results[place], run.results[place + 1]) for run in reversed(runs)]
    judged = [(run, old, new) for run, old, new in results if {old.verdict, new.verdict} <= _JUDGED]
    return RuleChanges(
        slug=slug,
        hit=sum(bool(old.violations) for _, old, _ in judged),
        would_hit=sum(bool(new.violations) for _, _, new in judged),
        errors=len(results) - len(judged),
        changes=[
            _changed(run, new if new.violations else old, would_fail=bool(new.violations))
            for run, old, new in judged
            if bool(old.violations) != bool(new.violations)
        ],
    )


def _changed(run: Replayed, failure: Result, would_fail: bool) -> ChangedCommit:
    hits = (hit for hit in run.hits if hit.rule == failure.rule)
    lines = [f"{hit.path}:{hit.line} {hit.text}" if hit.line else hit.text or hit.path for hit in hits]
    return ChangedCommit(run.name, day_of(run.at), run.title, would_fail, failure.detail, lines)
