"""Finding this repository's transcripts under the user's home, by their first records alone."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from hashlib import sha256
from pathlib import Path
from posixpath import dirname
from typing import NamedTuple

from govbot.checker.sessions import claude, codex, copilot, gemini
from govbot.checker.sessions.transcripts import DAMAGED, Transcript
from govbot.checker.sessions.worktrees import Worktrees
from govbot.errors import Problem
from govbot.work_tree import WorkTree


class Family(NamedTuple):
    """The files of a session, of its subagents, and of the sessions that may repeat its history."""

    transcripts: list[Transcript]  # each after those that it may repeat
    stamps: list[tuple[int, int]]  # when each was last written, in nanoseconds, and its size


_Describe = Callable[[Path], Transcript | None]


def find_families(work_tree: WorkTree, worktrees: Worktrees) -> tuple[list[Family], list[Problem]]:
    """With the files of which it cannot be told whose they are."""
    stamps: dict[Transcript, tuple[int, int]] = {}
    problems: list[Problem] = []
    for path, describe in _files(work_tree, worktrees):
        try:
            about, transcript = path.stat(), describe(path)
        except OSError as error:
            problems.append(Problem(str(path), None, f"this cannot be read: {error.strerror}", ""))
            continue
        except DAMAGED:
            transcript = Transcript(path, "", "", "")
        if transcript and transcript.folder:
            stamps[transcript] = about.st_mtime_ns, about.st_size
        elif transcript:
            problems.append(Problem(str(path), 1, "the record that names its repository is damaged", ""))
    ordered = sorted(stamps, key=lambda one: (one.is_subagent, one.started, stamps[one], one.path))
    ours = (family for family in _related(ordered) if any(worktrees.holds(one.folder) for one in family))
    return [Family(family, [stamps[one] for one in family]) for family in ours], problems


def _files(work_tree: WorkTree, worktrees: Worktrees) -> Iterator[tuple[Path, _Describe]]:
    yield from ((path, claude.describe) for path in claude.transcripts())
    yield from ((path, codex.describe) for path in codex.transcripts())
    yield from ((path, copilot.describe) for path in copilot.transcripts())
    projects = list(gemini.projects())
    by_digest = {} if all(gemini.folder_of(one, {}) for one in projects) else _by_digest(work_tree, worktrees)
    for project in projects:
        if worktrees.holds(folder := gemini.folder_of(project, by_digest)):
            describe = partial(gemini.describe, folder=folder)
            yield from ((path, describe) for path in gemini.transcripts(project))


def _by_digest(work_tree: WorkTree, worktrees: Worktrees) -> dict[str, str]:
    """Each folder that holds tracked files, in each worktree, by the SHA-256 of its path."""
    holders = set(map(dirname, work_tree.tracked() or ()))
    within = {Path(), *(above for one in map(Path, holders) for above in (one, *one.parents))}
    folders = (str(root / one) for root in worktrees.roots for one in within)
    return {sha256(os.fsencode(folder)).hexdigest(): folder for folder in folders}


def _related(transcripts: list[Transcript]) -> Iterable[list[Transcript]]:
    """In groups that have no id in common, each in the order given."""
    leaders: dict[tuple[str, str], tuple[str, str]] = {}

    def leader(agent: str, name: str) -> tuple[str, str]:
        key = agent, name
        while leaders.get(key, key) != key:
            key = leaders[key]
        return key

    for one in transcripts:
        for shared in filter(None, one.shares):
            leaders[leader(one.agent, one.session)] = leader(one.agent, shared)
    groups: dict[tuple[str, str], list[Transcript]] = {}
    for one in transcripts:
        groups.setdefault(leader(one.agent, one.session), []).append(one)
    return groups.values()
