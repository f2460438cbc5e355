"""What an agent's turn is answerable for: whatever changed since it began, but for what git brought in."""

import os
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import Any
from zlib import crc32

from govbot.builtin_checks.base import in_scope
from govbot.builtin_checks.events import Event, Occasion
from govbot.checker.hooks.own_work import digest, edit_digest, surviving_work, without_lines
from govbot.checker.hooks.steps import with_steps
from govbot.checker.machine import LocalMachine
from govbot.checker.state import load, save, session_file
from govbot.git.changes import starting_point, work_tree_changes
from govbot.git.command import Git
from govbot.git.diffs import Change, Message
from govbot.git.discovery import is_root
from govbot.git.reflog import latest_mark, steps_since

_KEPT_SECONDS = 30 * 86_400
_MAX_READ = 1 << 20


def begin(
    machine: LocalMachine, session: str, subagent: str = "", is_prompt: bool = False, is_made: bool = False
) -> None:
    """Note the work that is there already, so that the agent is not told to undo a person's edits.

    A turn that was interrupted or sent back has not been judged to its end, so it goes on.
    In a worktree that `is_made` by this turn, nothing was there already.
    """
    before, git = _turn(machine.root, session), machine.git
    is_under_way = before and not before.get("has_ended") and (before.get("is_prompted") or not is_prompt)
    if is_under_way or not is_root(machine.root):
        return
    start = starting_point(git)
    changes = () if is_made else work_tree_changes(git, start)
    if is_made and (steps := steps_since(git, "")):
        start = steps[0].before
    turn = {
        "at": machine.now,
        "start": start,
        "mark": "" if is_made else latest_mark(git),
        "stash": git.commit_of("refs/stash"),
        "found": {
            one.path: [_edit(one, machine), [digest(text) for _, text in one.added]] for one in changes
        },
        "ignored": _ignored(machine),
        "subagent": subagent,
        "is_prompted": is_prompt,
    }
    save(machine.root, name := session_file(session, "turn"), turn)
    for file in (machine.root / ".govbot" / name).parent.iterdir():
        with suppress(OSError):
            if machine.now - file.stat().st_mtime > _KEPT_SECONDS:
                file.unlink()


def is_new(root: Path, session: str) -> bool:
    return not _turn(root, session)


def has_made(project: Path, session: str, worktree: Path) -> bool:
    turn, mark = _turn(project, session), worktree / ".git"
    return bool(turn) and not turn.get("has_ended") and mark.is_file() and mark.stat().st_mtime >= turn["at"]


def end(root: Path, session: str) -> None:
    if turn := _turn(root, session):
        save(root, session_file(session, "turn"), turn | {"has_ended": True})


def begun_by(root: Path, session: str) -> str | None:
    """The subagent whose turn this worktree is in, "" for the main agent, or None."""
    turn = _turn(root, session)
    return None if turn.get("has_ended") else turn.get("subagent")


def work_so_far(machine: LocalMachine, session: str) -> tuple[Event, bool]:
    """What the turn wrote, committed or not, and whether it is known to have changed nothing."""
    if not is_root(machine.root):
        return Event(frozenset({"stop"})), False
    git, turn = machine.git, _turn(machine.root, session)
    uncommitted, found = work_tree_changes(git, starting_point(git)), turn.get("found", {})
    unstashed = _unstashed(git, turn["stash"]) if turn.get("stash") else set()

    def is_new(change: Change) -> bool:
        was_there = change.path in found and found[change.path][0] == _edit(change, machine)
        return not was_there and change.path not in unstashed

    messages: tuple[Message, ...] = ()
    if turn.get("start") and (steps := steps_since(git, turn["mark"])):
        changes, messages = surviving_work(git, turn["start"], steps, uncommitted, is_new)
    else:
        changes = list(filter(is_new, uncommitted))
    changes = [
        without_lines(one, (line for path in one.paths if path in found for line in found[path][1]))
        for one in changes
    ]
    if turn:
        changes = _with_ignored(changes, turn["ignored"], machine)
    occasions: set[Occasion] = {"stop", "diff", "commits"} if messages else {"stop", "diff"}
    beside = tuple(change.path for change in uncommitted if not change.removed)
    event = Event(frozenset(occasions), tuple(changes), messages=messages, changed_before=beside)
    if any("turn" in rule.occasions for rule in machine.book.rules):
        event = with_steps(event, machine, session, turn.get("at", 0))
    return event, bool(turn) and not changes and not messages


def _turn(root: Path, session: str) -> dict[str, Any]:
    return load(root, session_file(session, "turn"))


def _edit(change: Change, machine: LocalMachine) -> int | None:
    """A binary file has no lines to go by."""
    return edit_digest(change) if change.patch else _contents(machine.root / change.path)


def _unstashed(git: Git, stash: str) -> set[str]:
    """The files that are just as the latest stash had them when the turn began."""

    def differing(*commits: str) -> set[str]:
        listing = git.call("diff", "-z", "--name-only", "--no-renames", *commits, "--").stdout
        return set(map(os.fsdecode, listing.split(b"\0")))

    return differing(f"{stash}^", stash) - differing(stash)


def _with_ignored(changes: list[Change], before: dict[str, int], machine: LocalMachine) -> list[Change]:
    """A file counts by its contents, since a checkout can change whether it is ignored."""
    seen = {change.path for change in changes}
    now = {path: _contents(machine.root / path) for path in before} | _ignored(machine)
    changed = {path for path in now if before.get(path) != now[path]}
    return [one for one in changes if one.path in changed or one.path not in before] + [
        Change(path, removed=now[path] is None) for path in sorted(changed - seen)
    ]


def _contents(file: Path) -> int | None:
    if not os.path.lexists(file):
        return None
    about = file.lstat()
    is_read = S_ISREG(about.st_mode) and about.st_size < _MAX_READ and os.access(file, os.R_OK)
    return crc32(file.read_bytes()) if is_read else about.st_mtime_ns


def _ignored(machine: LocalMachine) -> dict[str, int | None]:
    """Each protected file that git ignores. Builds fill ignored folders, so there only named files count."""
    rules = [
        rule for rule in machine.book.rules if "paths" in rule.globs and rule.check in ("paths", "approved")
    ]
    if not rules:
        return {}
    options = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard")
    named = [glob.lstrip("/") for rule in rules for glob in rule.lists["paths"]]
    files = [f":(literal){path}" for path in named if (machine.root / path).is_file()]
    listing = machine.git.output(*options, "--directory") + (
        machine.git.output(*options, "--", *files) if files else b""
    )
    paths = (path for path in map(os.fsdecode, listing.split(b"\0")) if path and not path.endswith("/"))
    protected = (path for path in paths if any(in_scope(rule, "paths", path) for rule in rules))
    return {path: _contents(machine.root / path) for path in protected}
