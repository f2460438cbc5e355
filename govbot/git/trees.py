"""A work tree and a commit, each as the files that it holds."""

import os
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from govbot.git.changes import listed_files
from govbot.git.command import SYMLINK, Git
from govbot.settings.layout import MAX_FILE_BYTES

_NOT_OURS = frozenset({".git", ".venv", "node_modules"})


class WorkTreeFiles:
    def __init__(self, root: Path, git: Git | None) -> None:
        self._root, self._git = root, git

    @cached_property
    def paths(self) -> set[str]:
        if self._git:
            return set(listed_files(self._git))
        found: set[str] = set()
        for folder, folders, names in os.walk(self._root):
            folders[:] = set(folders) - _NOT_OURS
            found.update(Path(folder, name).relative_to(self._root).as_posix() for name in names)
        return found

    @cached_property
    def tracked(self) -> set[str]:
        return set(listed_files(self._git, untracked_too=False)) if self._git else self.paths

    def link(self, path: str) -> str | None:
        file = self._root / path
        return os.path.relpath(os.path.realpath(file), file.parent) if file.is_symlink() else None

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        content = {}
        for path in paths:
            if (file := self._root / path).is_file() and file.resolve() == file:
                with file.open("rb") as stream:
                    content[path] = stream.read(MAX_FILE_BYTES)
        return content


class CommitFiles:
    def __init__(self, git: Git, commit: str) -> None:
        self._git, self._commit = git, commit
        self._targets: dict[str, str] = {}

    @cached_property
    def paths(self) -> dict[str, tuple[str, str]]:
        return self._git.entries(self._commit, [""])

    @property
    def tracked(self) -> Collection[str]:
        return self.paths

    def link(self, path: str) -> str | None:
        mode, blob = self.paths[path]
        if mode != SYMLINK:
            return None
        if blob not in self._targets:  # links to AGENTS.md are all one blob
            self._targets[blob] = os.fsdecode(self._git.blob(blob))
        return self._targets[blob]

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        entries = ((path, *self.paths[path]) for path in paths if path in self.paths)
        blobs = {path: blob for path, mode, blob in entries if mode != SYMLINK}
        if not blobs:
            return {}
        with self._git.blobs(blobs.values()) as read:
            return {path: read(blob) for path, blob in blobs.items()}
