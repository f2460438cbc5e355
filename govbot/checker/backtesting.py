"""One run of `govbot backtest`, on the work tree's rules."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import cast

from govbot.builtin_checks import find_check
from govbot.builtin_checks.events import Prepared, Rulebook
from govbot.checker.backtest import Replayed, can_replay, commits_between, replay, written_on
from govbot.checker.check import find_rule, git_of, work_tree_rules
from govbot.checker.summaries import Summary, summarise
from govbot.errors import BadInput, Problem
from govbot.git.remote import deepen
from govbot.parallel import Progress, ahead
from govbot.rules.loading import from_the_start
from govbot.rules.rule import RuleSet
from govbot.work_tree import WorkTree
lazy from govbot.checker.sessions.replaying import replay_sessions


@dataclass(frozen=True)
class BacktestOptions:
    slugs: Sequence[str] = ()  # all of the rules, if there is none
    since: date | None = None
    until: date | None = None
    most: int | None = None
    with_hits: bool = False
    sessions: bool = False  # in place of commits


@dataclass
class Backtest:
    runs: list[Replayed]
    rules: list[Summary]
    not_replayed: dict[str, str]  # why, by slug
    has_replayable: bool
    shallow: bool = False
    unread: list[Problem] = field(default_factory=list)


def chosen_rules(work_tree: WorkTree, slugs: Sequence[str]) -> tuple[RuleSet, Rulebook]:
    """All of the work tree's rules, and a book of those that are named, or of all if none is."""
    compiled, book = work_tree_rules(work_tree)
    if book.faults:
        raise BadInput("\n".join(book.faults))
    if wanted := {find_rule(book, name).slug for name in slugs}:
        book = book._replace(rules=tuple(rule for rule in book.rules if rule.slug in wanted))
    return compiled, book


def why_not_replayed(rule: Prepared) -> str:
    return rule.fault or find_check(rule.check).not_replayed


def backtest(work_tree: WorkTree, options: BacktestOptions, progress: Progress | None = None) -> Backtest:
    git_of(work_tree)  # it refuses a folder that is in no repository
    compiled, book = chosen_rules(work_tree, options.slugs)
    return (_of_sessions if options.sessions else _of_commits)(work_tree, compiled, book, options, progress)


def _of_commits(
    work_tree: WorkTree,
    compiled: RuleSet,
    book: Rulebook,
    options: BacktestOptions,
    progress: Progress | None,
) -> Backtest:
    git = git_of(work_tree)
    rules, shallow = list(filter(can_replay, book.rules)), not deepen(git)
    with _meanwhile(partial(_written, work_tree, compiled, rules)) as written:  # it walks all of history
        commits = commits_between(git, options.since, options.until, options.most) if rules else []
        runs = replay(git, book, commits, progress, options.with_hits)
        summaries = summarise(rules, runs, written(), options.with_hits) if runs else []
    skipped = {rule.slug: why_not_replayed(rule) for rule in book.rules if not can_replay(rule)}
    return Backtest(runs, summaries, skipped, bool(rules), shallow)


@contextmanager
def _meanwhile[T](work: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Start work in another process, and give a call that waits for its result."""
    with closing(cast("Generator[T]", ahead(step() for step in (list, work)))) as results:
        next(results)  # the first step does nothing, but asking for it starts the process
        yield results.__next__


def _of_sessions(
    work_tree: WorkTree,
    compiled: RuleSet,
    book: Rulebook,
    options: BacktestOptions,
    progress: Progress | None,
) -> Backtest:
    found = replay_sessions(work_tree, book, options.since, options.until, options.with_hits, progress)
    rules, replayed = found.rules, {rule.slug for rule in found.rules}
    others = (rule for rule in book.rules if rule.slug not in replayed)
    skipped = {rule.slug: rule.fault or "a transcript does not show what it judges" for rule in others}
    runs = found.runs[-options.most :] if options.most else found.runs
    summaries = (
        summarise(rules, runs, _written(work_tree, compiled, rules), options.with_hits) if runs else []
    )
    return Backtest(runs, summaries, skipped, bool(rules), unread=found.unread)


def _written(work_tree: WorkTree, compiled: RuleSet, rules: Sequence[Prepared]) -> dict[str, date]:
    """The day of each rule's `created_at`, or else of its first commit."""
    days = {rule.slug: rule.created_at for rule in compiled.rules if rule.created_at}
    git = git_of(work_tree)
    if any(rule.slug not in days for rule in rules) and (head := git.commit_of("HEAD")):
        lives = from_the_start(git, head, work_tree.settings, cut_off=git.is_shallow()).history.lives
        days = {slug: written_on(life) for slug, life in lives.items() if life.born} | days
    return days
