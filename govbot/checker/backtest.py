"""Replaying a branch's history, to see what today's rules would have made of it."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cache, lru_cache, partial
from itertools import chain
from math import ceil
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from govbot.builtin_checks import find_check
from govbot.builtin_checks.events import Event, Judged, Prepared, Rulebook
from govbot.builtin_checks.generated import notice_lines
from govbot.checker.judging import evaluate, with_time_limits, without_audit_log
from govbot.checker.machine import LocalMachine
from govbot.checker.results import detail
from govbot.dates import day_of, today
from govbot.evidence.runs import Checklist, Result, Run
from govbot.git.authors import agent_of
from govbot.git.command import Git, GitError
from govbot.git.diffs import Change
from govbot.git.replay import Landed, blobs_of, landed, patches
from govbot.parallel import Progress, in_parts, workers
from govbot.rules.history import Life
from govbot.text import one_line, shorten

SAVED, REPLAYED = "backtest:", "replay:"  # how the runs of a person's backtest, and of a cycle, are named


class Hit(NamedTuple):
    """One violation with its line. It is shown, and never stored."""

    rule: str
    path: str
    line: int
    text: str


class Replayed(NamedTuple):
    """A commit, or a day of an agent's session."""

    name: str
    at: int
    title: str
    results: tuple[Result, ...]  # one for each rule, passes too
    is_first: bool  # of the repository, so it only brings in what was there
    agent: str
    model: str = ""
    session: str = ""
    hits: tuple[Hit, ...] = ()


def can_replay(rule: Prepared) -> bool:
    return bool(rule.occasions & {"diff", "commits"}) and not rule.fault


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
                Run(
                    repo,
                    prefix + commit.name,
                    at,
                    checklist,
                    kept,
                    "",
                    f"git:{commit.name}",
                    "",
                    commit.agent,
                )
            )
    return runs


def written_on(life: Life) -> date:
    return life.rule.created_at or life.born or life.definitions[0].day


_FEWEST_A_TASK, _MOST_A_TASK = 50, 1_000  # commits


def commits_between(git: Git, since: date | None, until: date | None, most: int | None) -> list[Landed]:
    history = landed(git) if git.commit_of("HEAD") else []
    within = [one for one in history if (since or date.min) <= day_of(one.at) <= (until or today())]
    return within[-most:] if most else within


def replay(
    git: Git,
    book: Rulebook,
    commits: Sequence[Landed],
    progress: Progress | None = None,
    with_hits: bool = False,
) -> list[Replayed]:
    """Judge commits by the rules that can be replayed."""
    rules, missing = list(filter(can_replay, book.rules)), None
    if not rules or not commits:
        return []
    if git.is_partial:  # the files are fetched together, and only if a rule reads their lines
        blobs = blobs_of(git, [one.sha for one in commits])
        missing = git.obtain(blobs) if any(find_check(rule.check).reads_lines for rule in rules) else blobs
    # Most of the time goes on git's diffs, which it makes on one core.
    each = partial(_replay, git.folder, book, rules, missing, with_hits)
    work = partial(_replay_in_parts, each, commits, _task_size(len(commits), rules), progress)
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


def _task_size(commits: int, rules: Sequence[Prepared]) -> int:
    """Each task's git unpacks the files afresh, so tasks are few, unless parsing takes longer than git."""
    if any(rule.check == "code" for rule in rules):
        return _FEWEST_A_TASK
    cores = workers()
    tasks = cores * ceil(commits / (cores * _MOST_A_TASK))
    return max(ceil(commits / tasks), _FEWEST_A_TASK)


def _replay_in_parts(
    work: Callable[[Sequence[Landed]], list[Replayed]],
    commits: Sequence[Landed],
    size: int,
    progress: Progress | None,
) -> list[Replayed]:
    return [*chain.from_iterable(in_parts(work, commits, size, progress))]


class _PastMachine(LocalMachine):
    """Reads every commit's files through one git process."""

    def __init__(self, root: Path, book: Rulebook, read_blob: Callable[[str], bytes]) -> None:
        super().__init__(root, book)
        self._read_blob = lru_cache(maxsize=16)(read_blob)
        self.unknown: set[str] = set()  # asking for one of these would make a partial clone fetch it

    def move_to(self, commit: str, changes: Sequence[Change]) -> None:
        self.judged_at, self.unknown = commit, {one.path for one in changes if one.patch is None}
        for one in changes:
            if one.path in self.written_by_hand and not one.keeps_top(self.written_by_hand[one.path]):
                del self.written_by_hand[one.path]

    def is_generated(self, path: str) -> bool:
        """Reading a file is slow, so one is read again only if it may have gained a notice."""
        if path not in self.written_by_hand and not super().is_generated(path):
            self.written_by_hand[path] = notice_lines(self.content(path) or b"")
        return path not in self.written_by_hand

    def content(self, path: str) -> bytes | None:
        try:
            is_at_hand = path.isprintable() and path not in self.unknown
            return self._read_blob(f"{self.judged_at}:{path}") if is_at_hand else None
        except GitError:
            return None


def _replay(
    root: Path,
    book: Rulebook,
    rules: list[Prepared],
    missing: set[str] | None,
    with_hits: bool,
    commits: Sequence[Landed],
) -> list[Replayed]:
    git, replayed, rules = Git(root), [], list(rules)
    with git.blobs(()) as read_blob:
        machine = _PastMachine(root, book, read_blob)
        for commit, changes in zip(commits, patches(git, [one.sha for one in commits], missing), strict=True):
            machine.move_to(commit.sha, changes)
            event = Event(frozenset({"diff", "commits"}), changes, (), commit.messages)
            judged = evaluate(rules, without_audit_log(event, book), machine)
            for number, one in enumerate(judged):
                if one.outcome.code == "timed out":  # or it would take that long at every commit
                    rules[number] = one.rule._replace(fault="it timed out")
            results, hits = tuple(map(_result, judged)), tuple(hits_of(judged)) if with_hits else ()
            agent = agent_of(commit.messages)
            replayed.append(
                Replayed(commit.sha, commit.at, commit.title, results, commit.is_first, agent, hits=hits)
            )
    return replayed


def _result(judged: Judged) -> Result:
    place = detail(judged)
    outcome = judged.outcome
    return Result(judged.rule.slug, outcome.answer, len(outcome.findings), detail=place and one_line(place))


def hits_of(results: Iterable[Judged]) -> Iterator[Hit]:
    added = cache(lambda change: dict(change.added))
    for one in results:
        for finding in one.outcome.findings:
            is_line = finding.line and isinstance(finding.target, Change)
            text = added(finding.target).get(finding.line, "") if is_line else finding.text
            yield Hit(one.rule.slug, finding.path, finding.line, shorten(text.strip(), 200))
