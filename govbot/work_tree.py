"""The repository that a command is run in, as its work tree stands."""

from collections.abc import Mapping
from copy import copy
from functools import cached_property
from pathlib import Path

from govbot.atomic import replace_files
from govbot.errors import BadInput
from govbot.git.changes import listed_files
from govbot.git.command import Git, within_limit
from govbot.git.discovery import find_root, home_of, upwards
from govbot.git.remote import parse_remote
from govbot.git.trees import WorkTreeFiles
from govbot.settings.file import read_settings
from govbot.settings.keys import Settings
from govbot.settings.layout import (
    CODEOWNERS_FILES,
    MAX_FILE_BYTES,
    SETTINGS_FILE,
    STATE_FOLDER,
    Files,
    Layout,
)


def settings_at(git: Git, commit: str) -> Settings | None:
    """None if that commit has no settings file."""
    return None if (data := git.file(commit, SETTINGS_FILE)) is None else read_settings(data)


class WorkTree:
    def __init__(self, folder: Path | None = None) -> None:
        folder = (folder or Path.cwd()).resolve()
        git_root = find_root(folder)
        marks = (SETTINGS_FILE, Settings().rule_file)
        marked = (p for p in upwards(folder) if any((p / mark).exists() for mark in marks))
        root = git_root or next(marked, None)
        self.is_repository = root is not None
        self.root = root or folder
        self.git = Git(git_root) if git_root else None
        self.settings = read_settings(self.read(SETTINGS_FILE))
        self.layout = Layout(self.settings)

    @cached_property
    def name(self) -> str:
        if self.settings.repo:
            return self.settings.repo
        remote = parse_remote(self.git.origin_url()) if self.git else None
        return remote.name if remote else self.root.name

    def path(self, relative: str) -> Path:
        """Where a file of the repository is. A link could lead anywhere, so none is followed."""
        path = self.root / relative
        if path.resolve() != path:
            raise BadInput(f"{relative} is a symbolic link or lies behind one, which govbot does not follow.")
        return path

    def read(self, relative: str) -> bytes | None:
        if not (self.root / relative).is_file():
            return None
        with self.path(relative).open("rb") as file:
            return within_limit(relative, file.read(MAX_FILE_BYTES + 1))

    def files(self) -> Files:
        """The rule files, policies, lock and CODEOWNERS."""
        layout = self.layout
        beside = (p for folder in layout.folders for p in (self.root / folder).glob("*"))
        sources = filter(layout.is_source, (path.relative_to(self.root).as_posix() for path in beside))
        paths = (*sorted(sources), layout.lock_file, *CODEOWNERS_FILES)
        return {path: data for path in paths if (data := self.read(path)) is not None}

    def files_with_rules(self) -> Files:
        files = self.files()
        if not self.layout.rule_files(files):
            raise BadInput(
                f"There is no {self.layout.rule_file} in {self.root}. Run `govbot init` to start one, "
                "or set `rule_file` in govbot.toml. For a fleet, use `govbot status --all` or `tui --all`."
            )
        return files

    def tree(self) -> WorkTreeFiles:
        return WorkTreeFiles(self.root, self.git)

    def cases(self) -> Files:
        found = (self.root / self.layout.cases_folder).rglob("*.toml")
        return self.tree().read([path.relative_to(self.root).as_posix() for path in found])

    def tracked(self) -> list[str] | None:
        """The files that git tracks, or None outside a repository."""
        return listed_files(self.git, untracked_too=False) if self.git else None

    def write(self, edits: Mapping[str, bytes | None]) -> None:
        """Replace these files, and with None remove one."""
        replace_files({self.path(relative): data for relative, data in edits.items() if data is not None})
        for relative, data in edits.items():
            if data is None:
                self.path(relative).unlink(missing_ok=True)

    @cached_property
    def home(self) -> WorkTree:
        """The same, but reading and writing where the clone keeps its receipts, which outlive a worktree."""
        home = copy(self)
        home.root = home_of(self.root)
        return home

    def state_folder(self) -> Path:
        folder = self.path(STATE_FOLDER)
        if not (folder / ".gitignore").exists():
            folder.mkdir(exist_ok=True)
            self.path(f"{STATE_FOLDER}/.gitignore").write_text("*\n")
        return folder
