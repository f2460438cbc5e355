"""What an agent's turn is answerable for: whatever changed since it began, but for what git brought in."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from zlib import crc32

from govbot.builtin_checks.base import in_scope
from govbot.builtin_checks.events import Event, Occasion
from govbot.builtin_checks.signoffs import subject_of
from govbot.checker.machine import LocalMachine
from govbot.checker.state import load, save, session_file
from govbot.git.changes import merged_by_git, messages_since, starting_point, work_tree_changes
from govbot.git.command import Git
from govbot.git.diffs import Change
from govbot.git.discovery import is_root

_KEPT_SECONDS = 30 * 86_400
_NO_EVENT = Event(frozenset())


def begin(machine: LocalMachine, session: str, subagent: str = "", is_prompt: bool = False) -> None:
    """Note the work that is there already, so that the agent is not told to undo a person's edits.

    A turn that was interrupted or sent back has not been judged to its end, so it goes on.
    """
    before, git = _turn(machine.root, session), machine.git
    is_under_way = before and not before.get("has_ended") and (before.get("is_prompted") or not is_prompt)
    if is_under_way or not is_root(machine.root):
        return
    changes = work_tree_changes(git, starting_point(git))
    turn = {
        "at": int(machine.now),
        "head": git.commit_of("HEAD"),
        "branches": git.text("rev-parse", "--branches").split(),
        "found": {
            one.path: [subject_of(one, _NO_EVENT, machine), [*map(_digest, one.added)]] for one in changes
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


def end(root: Path, session: str) -> None:
    if turn := _turn(root, session):
        save(root, session_file(session, "turn"), turn | {"has_ended": True})


def begun_by(root: Path, session: str) -> str | None:
    """The subagent whose turn this worktree is in, "" for the main agent, or None."""
    turn = _turn(root, session)
    return None if turn.get("has_ended") else turn.get("subagent")


def work_so_far(machine: LocalMachine, session: str) -> tuple[Event, bool]:
    """The work tree and the turn's own commits, and whether it is known to have changed nothing."""
    if not is_root(machine.root):
        return Event(frozenset({"stop"})), False
    git, turn = machine.git, _turn(machine.root, session)
    since, first = _before_own_commits(git, turn)
    messages = messages_since(git, first) if first else ()
    occasions: set[Occasion] = {"stop", "diff", "commits"} if messages else {"stop", "diff"}
    changes = tuple(_new_work(work_tree_changes(git, since), turn, machine))
    return Event(frozenset(occasions), changes, messages=messages), bool(
        turn
    ) and not changes and not messages


def _turn(root: Path, session: str) -> dict[str, Any]:
    return load(root, session_file(session, "turn"))


def _new_work(changes: tuple[Change, ...], turn: dict[str, Any], machine: LocalMachine) -> Iterator[Change]:
    for change in changes:
        subject, lines = turn.get("found", {}).get(change.path, ("", ()))
        if not subject:
            yield change
        elif subject != subject_of(change, _NO_EVENT, machine):
            earlier, patch = Counter(lines), ""
            for number, text in change.added:
                earlier[digest := _digest((number, text))] -= 1
                patch += f"@@ -0,0 +{number} @@\n+{text}\n" if earlier[digest] < 0 else ""
            yield Change(change.path, patch, change.removed, change.moved_from)
    if turn:
        before, now = turn.get("ignored", {}), _ignored(machine)
        paths = {*before, *now}.difference(change.path for change in changes)
        changed = (path for path in sorted(paths) if before.get(path) != now.get(path))
        yield from (Change(path, removed=not os.path.lexists(machine.root / path)) for path in changed)


def _digest(line: tuple[int, str]) -> int:
    return crc32(line[1].encode(errors="replace"))


def _ignored(machine: LocalMachine) -> dict[str, str]:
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
    stats = {
        path: (machine.root / path).lstat()
        for path in paths
        if any(in_scope(r, "paths", path) for r in rules)
    }
    return {path: f"{about.st_size} {about.st_mtime_ns}" for path, about in stats.items()}


def _before_own_commits(git: Git, turn: dict[str, Any]) -> tuple[str | None, str | None]:
    """The tree that the turn's work is measured against, and the commit before its first.

    Commits that a remote has may be other people's, pulled since the start. CI judges those.
    """
    since, first, start = starting_point(git), None, turn.get("head")
    if not start or since != git.commit_of("HEAD"):
        return since, first
    known = "".join(f"^{tip}\n" for tip in (start, *turn["branches"])).encode()
    options = (
        "--first-parent",
        "--ignore-missing",
        "--format=%at %P",
        "--stdin",
        "HEAD",
        "--not",
        "--remotes",
    )
    is_rewritten = not git.is_ancestor(start, "HEAD")  # then earlier work may have new commits
    for written, *parents in map(str.split, git.text("log", *options, stdin=known).splitlines()):
        if not parents or (is_rewritten and int(written) < turn["at"]):
            break
        if len(parents) > 1:
            return merged_by_git(git, parents[0], parents[1]), first
        since = first = parents[0]
    return since, first
