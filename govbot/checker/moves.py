"""What git shows became of the files that a glob matched."""

from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import date
from functools import cache, partial
from itertools import islice, takewhile
from operator import eq
from typing import Literal

from msgspec import Struct

from govbot.builtin_checks.arguments import pathspecs, read_globs
from govbot.builtin_checks.base import matches, matching
from govbot.errors import Unreadable
from govbot.git.command import Git
from govbot.git.log import continues, removals, renames
from govbot.rules.lint_checks import matches_any

_LAST_REMOVALS = 10  # a folder may go in several commits, of which the largest tells


class Fate(Struct, frozen=True):
    kind: Literal["never there", "removed", "renamed"] = "never there"
    moved_to: str = ""
    files: int = 0
    new_paths: tuple[str, ...] = ()


class Fates(Struct):
    """What history shows, up to `commit`."""

    commit: str | None = None
    by_glob: dict[str, Fate] = {}


class Moves:
    """Reads only the commits that `known` lacks. What it finds is in `fates`."""

    def __init__(self, git: Git | None, tip: str | None, known: Fates, oldest: date) -> None:
        goes_on = git and tip and known.commit and (known.commit == tip or continues(git, known.commit, tip))
        self._git, self._known, self.fates = git, known if goes_on else Fates(), Fates(tip)
        self._removals = cache(partial(removals, git, limit=f"--since={oldest}T00:00:00Z")) if git else None

    def of_all(self, glob: str) -> Fate:
        """For a glob that matches nothing now."""
        span, fate = self._news(glob)
        if span and self._git:
            found = removals(self._git, span, f"-{_LAST_REMOVALS}", pathspecs((glob,)))
            commit, _, gone = max(found, key=lambda removal: len(removal[2]), default=("", None, []))
            fate = _fate(self._git, glob, commit, gone) if len(gone) > fate.files else fate
        return self.fates.by_glob.setdefault(glob, fate)

    def of_most(self, glob: str, written: date, paths: Collection[str]) -> Fate:
        """For a glob that still matches: whether one commit since it was written moved more than are left."""
        span, fate = self._news(key := f"{glob} since {written}")
        for commit, day, removed in self._removals(span) if span and self._removals else ():
            gone = matching(read_globs((glob,)), removed) if day > written else []
            if self._git and len(gone) > max(1, fate.files) and _outnumber(gone, glob, paths):
                found = _fate(self._git, glob, commit, gone)
                fate = found if found.kind == "renamed" else fate
        return self.fates.by_glob.setdefault(key, fate)

    def _news(self, key: str) -> tuple[str, Fate]:
        """The commits still to be read for it, and what the others showed."""
        known, tip = self._known, self.fates.commit
        if key not in known.by_glob:
            return tip or "", Fate()
        return f"{known.commit}..{tip}" * (known.commit != tip), known.by_glob[key]


def _outnumber(gone: Collection[str], glob: str, paths: Collection[str]) -> bool:
    globs = read_globs((glob,))
    return sum(1 for _ in islice((path for path in paths if matches(globs, path)), len(gone))) < len(gone)


def _fate(git: Git, glob: str, commit: str, gone: Collection[str]) -> Fate:
    renamed = renames(git, commit)
    moves = {old: renamed[old] for old in gone if old in renamed and not matches_any(glob, [renamed[old]])}
    if len(moves) * 2 < len(gone):
        return Fate("removed", "", len(gone))
    moved = _moved_glob(glob, moves)
    # Files that joined others cannot be told from them by that glob.
    is_wider = moved and matches_any(moved, git.entries(f"{commit}^", [""]))
    return Fate("renamed", "" if is_wider else moved, len(gone), tuple(moves.values()))


def _moved_glob(glob: str, moves: Mapping[str, str]) -> str:
    """The glob with the rename that most of its files had, or nothing if that would not match them."""
    (old, new), _ = Counter(map(_what_changed, moves.items())).most_common(1)[0]
    start, bare = "/" * glob.startswith("/"), glob.lstrip("/")
    if old and f"{bare}/".startswith(f"{old}/"):
        moved = start + (new + bare[len(old) :]).lstrip("/")
    elif not old:
        moved = f"{start}{new}/{bare}"
    else:  # it names the file or folder at any depth
        before, after = (path.rpartition("/")[2] for path in (old, new))
        moved = "/".join(after if part == before else part for part in glob.split("/"))
    with suppress(Unreadable):
        if moved != glob and len(matching(read_globs((moved,)), list(moves.values()))) * 2 > len(moves):
            return moved
    return ""


def _what_changed(move: tuple[str, str]) -> tuple[str, str]:
    """The two paths without the folders and name that they end in alike."""
    old, new = (path.split("/") for path in move)
    same = sum(takewhile(bool, map(eq, reversed(old), reversed(new), strict=False)))
    return "/".join(old[: len(old) - same]), "/".join(new[: len(new) - same])
