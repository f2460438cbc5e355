"""Finding a stored violation's lines again in local git, since the store keeps no source line.

A receipt names the commit that was checked out, and what it judged may have been uncommitted work. So the
check is run again, and its lines are believed only if it gives the receipt's own count and first place.
"""

from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from govbot.builtin_checks import find_check
from govbot.builtin_checks.events import Event, Judged, Prepared, Rulebook
from govbot.checker.backtest import Hit, can_replay, hits_of
from govbot.checker.judging import evaluate, with_time_limits, without_audit_log
from govbot.checker.machine import LocalMachine
from govbot.checker.results import detail
from govbot.checker.rulebook import prepare, rulebook
from govbot.evidence.runs import Result, Run
from govbot.git.changes import committed_changes, messages_since
from govbot.git.command import Git, GitError
from govbot.git.whereabouts import Located, locate, possible_changes
from govbot.rules.records import Records
from govbot.rules.rule import Rule
from govbot.text import one_line

Lack = Literal[
    "attempt",
    "no commit",
    "other repository",
    "commit missing",
    "files missing",
    "cannot repeat",
    "not in the commit",
]

_OFFLINE = {"GIT_NO_LAZY_FETCH": "1"}  # or a partial clone would ask origin for whatever it lacks


class Offence(NamedTuple):
    """What this clone can show of a violation. Where it has no lines, `lack` says why."""

    commit: Located | None = None
    hits: tuple[Hit, ...] = ()
    lack: Lack | None = None


def commit_named(run: Run) -> str:
    name = run.subject.removeprefix("git:")
    return "" if name in (run.subject, "unborn") else name


def find_offence(git: Git | None, records: Records | None, rule: Rule, run: Run, result: Result) -> Offence:
    """`git` and `records` are those of the run's own repository, if they are at hand."""
    if not (name := commit_named(run)):
        return Offence(lack="attempt" if run.session or run.agent else "no commit")
    if not git or not records:
        return Offence(lack="other repository")
    git = Git(git.folder, _OFFLINE)
    if not (commit := locate(git, name)):
        return Offence(lack="commit missing")
    prepared = prepare(rule)
    if not can_replay(prepared) or find_check(prepared.check).runs_code:
        return Offence(commit, lack="cannot repeat")
    if not commit.parents and git.is_shallow():
        return Offence(commit, lack="files missing")
    book = rulebook(records.rules, records.settings)
    return with_time_limits(partial(_repeat, git.folder, book, prepared, commit, result), git.folder)


def _repeat(root: Path, book: Rulebook, rule: Prepared, commit: Located, stored: Result) -> Offence:
    git = Git(root, _OFFLINE)
    try:
        for before, after in possible_changes(git, commit):
            changes, messages = committed_changes(git, before, after), messages_since(git, before, after)
            event = without_audit_log(Event(frozenset({"diff", "commits"}), changes, (), messages), book)
            judged = evaluate([rule], event, LocalMachine(root, book, judged_at=after))
            if _is_same(judged[0], stored):
                return Offence(commit, tuple(hits_of(judged)))
    except GitError:
        return Offence(commit, lack="files missing")
    return Offence(commit, lack="not in the commit")


def _is_same(judged: Judged, stored: Result) -> bool:
    return (len(judged.outcome.findings), one_line(detail(judged))) == (
        stored.violations,
        one_line(stored.detail),
    )
