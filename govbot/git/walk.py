"""Walking back along a branch's own line, with every file that each commit changed."""

import os
import re
from collections.abc import Collection, Iterator
from datetime import date
from typing import NamedTuple

from govbot.dates import day_of
from govbot.git.command import Git

Edits = dict[str, tuple[str, str]]  # each file's blob before and after, with "" where there is no file

SUBMODULE = "-"  # stands for the blob that a submodule does not have

_RAW = ("-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--no-relative", "--ignore-submodules=none")
_EDIT = re.compile(rb":(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0")
_ENTRY = re.compile(rb"(\d+) \w+ (\w+)\t([^\0]*)\0")
_FIRST_PAGE = 200  # commits


class Step(NamedTuple):
    commit: str
    parents: list[str]
    edits: Edits


def pages_back(git: Git, commit: str) -> Iterator[list[Step]]:
    """The newest first. Most readers stop long before the first commit, so git is asked a page at a time."""
    line = ("--first-parent", "--diff-merges=first-parent", "--root", "--no-color", "--format=%x00%H %P")
    start, size = [commit], _FIRST_PAGE
    while start:
        log = git.output("log", *line, *_RAW, f"--max-count={size}", *start, "--")
        entries = (entry.partition(b"\0") for entry in log[1:].split(b"\0\0"))
        named = ((about.decode().split(), _edits(raw + b"\0")) for about, _, raw in entries)
        page = [Step(commit, parents, edits) for (commit, *parents), edits in named]
        yield page
        start, size = page[-1].parents[:1], size * 3 // 2


def edits_between(git: Git, one: str, other: str) -> Edits:
    return _edits(git.output("diff-tree", *_RAW, one, other, "--"))


def _edits(raw: bytes) -> Edits:
    return {
        os.fsdecode(path): (_blob(old_mode, before), _blob(mode, after))
        for old_mode, mode, before, after, path in _EDIT.findall(raw)
    }


def _blob(mode: bytes, name: bytes) -> str:
    return "" if mode == b"000000" else SUBMODULE if mode == b"160000" else name.decode()


def blobs_of(git: Git, commit: str) -> dict[str, str]:
    listing = git.output("ls-tree", "-r", "-z", "--full-tree", commit)
    return {os.fsdecode(path): _blob(mode, name) for mode, name, path in _ENTRY.findall(listing)}


def commits_left_behind(git: Git, old: str, new: str) -> set[str] | None:
    """Those in the history of `old` and not of `new`. None if git no longer has `old`."""
    # With --missing, a partial clone does not go and fetch it.
    listed = git.answer("rev-list", "--missing=allow-any", old, f"^{new}", "--")
    return None if listed is None else set(listed.split())


def renames_in(git: Git, step: Step) -> dict[str, str] | None:
    """Each file's new path, by its old one. None if git lacks a file that it must compare."""
    options = ("-r", "-z", "--find-renames", "-l0", "--diff-filter=R", "--name-status")
    done = git.call("diff-tree", *options, step.parents[0], step.commit, "--")
    fields = [*map(os.fsdecode, done.stdout.split(b"\0"))]
    return None if done.returncode else dict(zip(fields[1::3], fields[2::3], strict=True))


def origin_of(git: Git, step: Step, paths: Collection[str], option: str) -> tuple[str, date, str]:
    """The id, day and subject of a step's commit.

    A merge that git or a forge worded says nothing. For one of those, it is the last commit merged that
    changed `paths` as `option` of `git log` asks.
    """
    log = ("log", "-1", "--no-color", "--no-patch", "--format=%H %ct %s")
    found = git.text(*log, step.commit, "--")
    if len(step.parents) > 1 and found.split()[2:3] == ["Merge"]:
        merged = ("--no-merges", "--no-renames", "--no-textconv", f"{step.parents[0]}..{step.commit}")
        found = git.answer(*log, option, *merged, "--", *(f":(top,literal){p}" for p in paths)) or found
    commit, seconds, subject = f"{found} ".split(" ", 2)
    return commit, day_of(int(seconds)), subject.strip()


def clone_filter(git: Git) -> str:
    """What a partial clone leaves out, such as `blob:none`. Empty for a whole one."""
    found = git.answer("config", "--get-regexp", r"^remote\..*\.partialclonefilter$")
    return found.split()[-1] if found else ""
