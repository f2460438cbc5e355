"""Which folders and files belong to this repository, in any of its worktrees."""

import os
from pathlib import Path
from typing import NamedTuple

from govbot.git.discovery import home_of, is_root
from govbot.work_tree import WorkTree

_MADE_BY_AGENTS = (".claude/worktrees", ".gemini/worktrees")


class Place(NamedTuple):
    within: str | None  # its path in the worktree, with a closing slash. None if it is in none of them
    is_another_s: bool = False  # it is in another repository


class Worktrees:
    def __init__(self, work_tree: WorkTree) -> None:
        self._home = work_tree.home.root
        # git goes on listing a worktree whose folder was deleted, until that is pruned.
        listing = work_tree.git.output("worktree", "list", "--porcelain") if work_tree.git else b""
        listed = (line[9:] for line in listing.splitlines() if line.startswith(b"worktree "))
        self.roots = {work_tree.root, *(Path(os.path.realpath(os.fsdecode(root))) for root in listed)}
        self._places: dict[str, Place] = {}

    def place(self, folder: str) -> Place:
        if folder not in self._places:
            is_usable = os.path.isabs(folder) and "\0" not in folder  # noqa: PTH117
            self._places[folder] = self._find(Path(os.path.realpath(folder))) if is_usable else Place(None)
        return self._places[folder]

    def holds(self, folder: str) -> bool:
        return self.place(folder).within is not None

    def is_sure_of(self, folder: str) -> bool:
        """A folder that is gone may have been the root of another worktree, or of another repository."""
        return self.place(folder).within == "" or (self.holds(folder) and os.path.isdir(folder))  # noqa: PTH112

    def name(self, folder: str, path: str) -> str | None:
        """What the repository calls a file that an agent named from this folder."""
        parent, name = os.path.split(os.path.join(folder, os.path.expanduser(path)))  # noqa: PTH111, PTH118
        within = self.place(parent).within
        return None if within is None else within + name

    def _find(self, folder: Path) -> Place:
        if os.access(folder, os.X_OK) and is_root(folder):
            return Place("") if home_of(folder) == self._home else Place(None, is_another_s=True)
        if folder in self.roots:
            return Place("")
        if folder == folder.parent:
            return Place(None)
        above = self.place(str(folder.parent))
        if above.within is None:
            return above
        return Place("" if above.within.rstrip("/") in _MADE_BY_AGENTS else f"{above.within}{folder.name}/")
