"""Replaying a branch's history, to see what today's rules would have made of it."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import chain, pairwise
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from govbot.builtin_checks import find_check
from govbot.builtin_checks.events import Event, Prepared, Rulebook
from govbot.checker.check import git_of, work_tree_rules
from govbot.checker.judging import evaluate, with_time_limits, without_audit_log
from govbot.checker.machine import LocalMachine
from govbot.checker.results import detail
from govbot.dates import day_of, today
from govbot.errors import BadInput
from govbot.evidence.runs import Checklist, Result, Run
from govbot.git.authors import agent_of
from govbot.git.command import Git
from govbot.git.remote import deepen
from govbot.git.replay import Landed, blobs_of, landed, patches
from govbot.parallel import Progress, in_parts
from govbot.rules.history import Life
from govbot.text import one_line
from govbot.work_tree import WorkTree

SAVED, REPLAYED = "backtest:", "replay:"  # how the runs of a person's backtest, and of a cycle, are named
_EXAMPLES = 3


class Replayed(NamedTuple):
    sha: str
    at: int
    title: str
    results: tuple[Result, ...]  # one for each rule, passes too
    is_first: bool  # of the repository, so it only brings in what was there
    agent: str


class Example(Struct, frozen=True):
    commit: str
    day: date
    title: str
    place: str


class Summary(Struct, kw_only=True):
    slug: str
    severity: str
    in_scope: int
    hit: int
    violations: int
    errors: int
    longest_silence_days: int
    too_strict: bool  # it would have stopped more than a tenth of the commits
    examples: list[Example]


def can_replay(rule: Prepared) -> bool:
    return bool(rule.occasions & {"diff", "commits"}) and not rule.fault


def summarise(rules: Sequence[Prepared], commits: Sequence[Replayed]) -> list[Summary]:
    return [_summary(rule, number, commits) for number, rule in enumerate(rules)]


def _summary(rule: Prepared, number: int, commits: Sequence[Replayed]) -> Summary:
    results = [commit.results[number] for commit in commits]
    hits = [(commit, result) for commit, result in zip(commits, results, strict=True) if result.violations]
    times = [commit.at for commit in commits]
    marks = sorted(map(day_of, [min(times), *(commit.at for commit, _ in hits), max(times)]))
    return Summary(
        slug=rule.slug,
        severity=rule.severity,
        in_scope=sum(result.verdict in ("pass", "fail") for result in results),
        hit=len(hits),
        violations=sum(result.violations for result in results),
        errors=sum(result.verdict in ("error", "not_evaluated") for result in results),
        longest_silence_days=max((later - earlier).days for earlier, later in pairwise(marks)),
        too_strict=len(hits) * 10 > len(commits),
        examples=[Example(c.sha, day_of(c.at), c.title, r.detail) for c, r in reversed(hits[-_EXAMPLES:])],
    )


def as_runs(
    commits: Iterable[Replayed],
    lives: Mapping[str, Life],
    repo: str,
    prefix: str,
    latest: int = 0,
) -> list[Run]:
    """A run for each commit, with the rules that existed by then. `latest` is the time of the one before."""
    runs, now = [], int(time.time())
    for commit in commits:
        latest = max(latest, commit.at if commit.at <= now else 0)
        # A commit may be dated before its parent. A violation must not hide from a trial that way.
        is_violation = any(result.verdict == "fail" for result in commit.results)
        at = min(now, max(commit.at, latest * is_violation))
        day = date.min if commit.is_first else day_of(at)
        if results := [result for result in commit.results if written_on(lives[result.rule]) <= day]:
            results.sort(key=attrgetter("rule"))
            slugs = tuple(result.rule for result in results)
            digests = tuple((slug, lives[slug].definitions[-1].digest) for slug in slugs)
            kept = tuple(result for result in results if result.verdict != "pass")
            checklist = Checklist(slugs, "replayed", "", digests)
            runs.append(
                Run(repo, prefix + commit.sha, at, checklist, kept, "", f"git:{commit.sha}", "", commit.agent)
            )
    return runs


def written_on(life: Life) -> date:
    return life.rule.created_at or life.born or life.definitions[0].day


_COMMITS_A_TASK = 125


@dataclass
class Backtest:
    commits: list[Replayed]
    rules: list[Summary]
    not_replayed: dict[str, str]  # why, by slug
    shallow: bool
    has_replayable: bool


def backtest(
    work_tree: WorkTree,
    since: date | None = None,
    until: date | None = None,
    most: int | None = None,
    progress: Progress | None = None,
) -> Backtest:
    git, (_, book) = git_of(work_tree), work_tree_rules(work_tree)
    if book.faults:
        raise BadInput("\n".join(book.faults))
    shallow = not deepen(git)
    history = landed(git) if git.commit_of("HEAD") else []
    within = [one for one in history if (since or date.min) <= day_of(one.at) <= (until or today())]
    commits = within[-most:] if most else within
    rules = list(filter(can_replay, book.rules))
    replayed = replay(git, book, commits, progress)
    others = (rule for rule in book.rules if not can_replay(rule))
    skipped = {rule.slug: rule.fault or find_check(rule.check).not_replayed for rule in others}
    summaries = summarise(rules, replayed) if replayed else []
    return Backtest(replayed, summaries, skipped, shallow, bool(rules))


def replay(
    git: Git, book: Rulebook, commits: Sequence[Landed], progress: Progress | None = None
) -> list[Replayed]:
    """Judge commits by the rules that can be replayed."""
    rules, missing = list(filter(can_replay, book.rules)), None
    if not rules or not commits:
        return []
    if git.is_partial():  # the files are fetched together, and only if a rule reads their lines
        blobs = blobs_of(git, [one.sha for one in commits])
        missing = git.obtain(blobs) if any(find_check(rule.check).reads_lines for rule in rules) else blobs
    # Most of the time goes on git's diffs, which it makes on one core.
    work = partial(_replay_in_parts, partial(_replay, git.folder, book, rules, missing), commits, progress)
    return with_time_limits(work, git.folder)


def replay_with_branches(git: Git, book: Rulebook, commits: Sequence[Landed]) -> list[Replayed]:
    """The same, but a merge also fails for what a commit that it brings did and a later one undid."""
    brought = [
        (n, one) for n, merge in enumerate(commits) for one in merge.messages if one.commit != merge.sha
    ]
    sides = [Landed(one.commit, 0, "", (), False) for _, one in brought]
    replayed = replay(git, book, [*commits, *sides])
    for (number, _), side in zip(brought, replayed[len(commits) :], strict=False):
        pairs = zip(replayed[number].results, side.results, strict=True)
        worse = tuple(its if its.violations and not own.violations else own for own, its in pairs)
        replayed[number] = replayed[number]._replace(results=worse)
    return replayed[: len(commits)]


def _replay_in_parts(
    work: Callable[[Sequence[Landed]], list[Replayed]], commits: Sequence[Landed], progress: Progress | None
) -> list[Replayed]:
    return [*chain.from_iterable(in_parts(work, commits, _COMMITS_A_TASK, progress))]


def _replay(
    root: Path, book: Rulebook, rules: list[Prepared], missing: set[str] | None, commits: Sequence[Landed]
) -> list[Replayed]:
    machine, replayed, rules = LocalMachine(root, book), [], list(rules)
    for commit, changes in zip(
        commits, patches(machine.git, [one.sha for one in commits], missing), strict=True
    ):
        machine.judged_at = commit.sha
        event = without_audit_log(Event(frozenset({"diff", "commits"}), changes, (), commit.messages), book)
        results = []
        for number, one in enumerate(evaluate(rules, event, machine)):
            if one.outcome.code == "timed out":  # or it would take that long at every commit
                rules[number] = one.rule._replace(fault="it timed out")
            place = detail(one) and one_line(detail(one))
            results.append(Result(one.rule.slug, one.outcome.answer, len(one.outcome.findings), detail=place))
        agent = agent_of(commit.messages)
        replayed.append(Replayed(commit.sha, commit.at, commit.title, tuple(results), commit.is_first, agent))
    return replayed
