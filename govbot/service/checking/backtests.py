"""Replaying the diff and message checks over a branch's history."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import msgspec

from govbot.core.backtest import (
    SAVED,
    Replayed,
    Summary,
    as_runs,
    can_replay,
    summarise,
    why_not_replayed,
)
from govbot.core.checks.results import detail
from govbot.core.dates import day_of
from govbot.core.layout import RECEIPTS_FOLDER
from govbot.core.reports.receipts import as_receipt
from govbot.core.text import one_line
from govbot.git.remote import deepen
from govbot.git.replay import Landed, blobs_of, landed, patches
from govbot.git.repository import Git
from govbot.model.checking import Event, Prepared, Rulebook
from govbot.model.errors import BadInput
from govbot.model.evidence import Result
from govbot.service.checking.judging import evaluate, with_time_limits, without_audit_log
from govbot.service.checking.runs import git_of, work_tree_rules
from govbot.service.checking.workspace import Workspace
from govbot.service.parallel import Progress, in_parts
from govbot.service.project import Project, today

_REPLAYS = f"{RECEIPTS_FOLDER}/replayed.jsonl"
_COMMITS_A_TASK = 125


@dataclass
class Backtest:
    commits: list[Replayed]
    rules: list[Summary]
    not_replayed: dict[str, str]  # why, by slug
    shallow: bool
    version: str
    has_replayable: bool


def backtest(
    project: Project,
    since: date | None = None,
    until: date | None = None,
    most: int | None = None,
    progress: Progress | None = None,
) -> Backtest:
    git, (_, book) = git_of(project), work_tree_rules(project)
    if book.faults:
        raise BadInput("\n".join(book.faults))
    shallow = not deepen(git)
    history = landed(git) if git.commit_of("HEAD") else []
    within = [one for one in history if (since or date.min) <= day_of(one.at) <= (until or today())]
    commits = within[-most:] if most else within
    rules = list(filter(can_replay, book.rules))
    replayed = replay(git, book, commits, progress)
    skipped = {rule.slug: why_not_replayed(rule) for rule in book.rules if not can_replay(rule)}
    summaries = summarise(rules, replayed) if replayed else []
    return Backtest(replayed, summaries, skipped, shallow, book.version, bool(rules))


def replay(
    git: Git, book: Rulebook, commits: Sequence[Landed], progress: Progress | None = None
) -> list[Replayed]:
    """Judge commits by the rules that can be replayed."""
    rules, missing = list(filter(can_replay, book.rules)), None
    if not rules or not commits:
        return []
    if git.is_partial():  # the files are fetched together, and only if a rule reads their lines
        blobs = blobs_of(git, [one.sha for one in commits])
        missing = git.obtain(blobs) if any(rule.check == "added_lines" for rule in rules) else blobs
    # Most of the time goes on git's diffs, which it makes on one core.
    work = partial(_replay_in_parts, partial(_replay, git.folder, book, rules, missing), commits, progress)
    return with_time_limits(work, git.folder)


def _replay_in_parts(
    work: Callable[[Sequence[Landed]], list[Replayed]], commits: Sequence[Landed], progress: Progress | None
) -> list[Replayed]:
    return [*chain.from_iterable(in_parts(work, commits, _COMMITS_A_TASK, progress))]


def _replay(
    root: Path, book: Rulebook, rules: list[Prepared], missing: set[str] | None, commits: Sequence[Landed]
) -> list[Replayed]:
    workspace, replayed, rules = Workspace(root, book), [], list(rules)
    for commit, changes in zip(
        commits, patches(workspace.git, [one.sha for one in commits], missing), strict=True
    ):
        workspace.judged_at = commit.sha
        event = without_audit_log(Event(frozenset({"diff", "commits"}), changes, (), commit.messages), book)
        results = []
        for number, one in enumerate(evaluate(rules, event, workspace)):
            if one.outcome.code == "timed out":  # or it would take that long at every commit
                rules[number] = one.rule._replace(fault="it timed out")
            place = detail(one) and one_line(detail(one))
            results.append(Result(one.rule.slug, one.outcome.answer, len(one.outcome.findings), detail=place))
        replayed.append(Replayed(commit.sha, commit.at, commit.title, tuple(results), commit.is_first))
    return replayed


class Saved(NamedTuple):
    runs: int = 0
    changed: bool = False


def save_backtest(project: Project, done: Backtest) -> Saved:
    from govbot.service.ledgers import work_tree_ledger
    from govbot.service.stores import open_store
    from govbot.store.replays import replace_replays

    if not done.commits:
        return Saved()
    with open_store(project) as store:
        lives = work_tree_ledger(store, project, project.files()).history.lives
        runs = as_runs(done.commits, lives, project.name, SAVED, done.version)
        lines = msgspec.json.Encoder().encode_lines(map(as_receipt, runs))
        saved = project.path(_REPLAYS)
        changed = bool(runs) and not (saved.is_file() and saved.read_bytes() == lines)
        if runs:  # with the receipts, so that `publish` takes them to wherever the bot runs
            replace_replays(store, project.name, runs, SAVED, None, datetime.now(UTC))
            project.state_folder()
            project.write({_REPLAYS: lines})
    return Saved(len(runs), changed)
