"""Replaying the diff and message checks over a branch's history."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import msgspec

from govbot.core.backtest import (
    Replayed,
    Summary,
    can_replay,
    is_missed,
    runs_to_save,
    summarise,
    why_not_replayed,
    window_of,
)
from govbot.core.checks.results import detail
from govbot.core.dates import day_of
from govbot.core.layout import RECEIPTS_FOLDER
from govbot.core.reports.receipts import as_receipt
from govbot.core.text import one_line
from govbot.git.remote import deepen
from govbot.git.replay import Landed, landed, patches
from govbot.model.checking import Event, Prepared, Rulebook
from govbot.model.errors import BadInput
from govbot.model.evidence import Result
from govbot.service.checking.judging import evaluate, without_audit_log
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
    # Most of the time goes on git's diffs, which it makes on one core.
    replay = partial(_replay, project.root, book, rules)
    replayed = [*chain.from_iterable(in_parts(replay, commits if rules else [], _COMMITS_A_TASK, progress))]
    skipped = {rule.slug: why_not_replayed(rule) for rule in book.rules if not can_replay(rule)}
    summaries = summarise(rules, replayed) if replayed else []
    return Backtest(replayed, summaries, skipped, shallow, book.version)


def _replay(root: Path, book: Rulebook, rules: list[Prepared], commits: Sequence[Landed]) -> list[Replayed]:
    workspace, replayed, rules = Workspace(root, book), [], list(rules)
    for commit, changes in zip(commits, patches(workspace.git, [one.sha for one in commits]), strict=True):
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
    runs: int = 0  # between a rule's creation and its first live run
    changed: bool = False
    missed: Sequence[str] = ()  # rules with a later hit, of which the live runs show nothing


def save_backtest(project: Project, done: Backtest) -> Saved:
    from govbot.service.standings import assess_work_tree
    from govbot.service.stores import open_store
    from govbot.store.replays import replace_replays

    if not done.commits:
        return Saved()
    with open_store(project) as store:
        standings = {one.rule.slug: one for one in assess_work_tree(store, project, today()).standings}
        windows = {slug: window_of(one, today()) for slug, one in standings.items()}
        runs = runs_to_save(done.commits, windows, project.name, done.version)
        if runs:  # with the receipts, so that `publish` takes them to wherever the bot runs
            project.state_folder()
            project.write({_REPLAYS: msgspec.json.Encoder().encode_lines(map(as_receipt, runs))})
        times = [commit.at for commit in done.commits]
        changed = replace_replays(store, project.name, runs, (min(times), max(times)), datetime.now(UTC))
    missed = [one.slug for one in done.rules if is_missed(one, standings[one.slug])]
    return Saved(len(runs), changed, missed)
