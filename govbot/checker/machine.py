"""The machine, as the checks see it."""

import os
import signal
import sys
import time
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
lazy from datetime import date
lazy from hashlib import file_digest

from govbot.builtin_checks.base import CheckError
from govbot.builtin_checks.events import Cover, Event, Kind, Outcome, Prepared, Rulebook
from govbot.builtin_checks.generated import has_notice, is_marked
from govbot.git.discovery import hook_index
lazy from govbot.checker.audit_log import signed
lazy from govbot.checker.functions import call_function
lazy from govbot.checker.processes import run
lazy from govbot.errors import GovbotError
lazy from govbot.git.changes import listed_files
lazy from govbot.git.command import Git
lazy from govbot.policies.load import PolicyFile, load_policy

MAX_STATE_BYTES = 100 * 2**20
HAS_TIMER = sys.platform != "win32"


class LocalMachine:
    """`root` holds the files that are judged, and `home` the repository whose rules judge them."""

    def __init__(
        self,
        root: Path,
        book: Rulebook,
        home: Path | None = None,
        judged_at: str | None = None,
        as_of: date | None = None,
    ) -> None:
        self.root = root
        self.home = home or root
        self.book = book
        self.judged_at = judged_at  # a commit, "" for the index, or None for the work tree
        self.as_of = as_of
        self.pending: dict[str, bytes] = {}  # what edits that have not happened yet would write
        self.now = time.time()
        self.written_by_hand: dict[str, int] = {}
        self._generated: dict[tuple[str | None, str], bool] = {}

    @cached_property
    def git(self) -> Git:
        return Git(self.home)

    def _file(self, path: str) -> Path | None:
        """Links are followed, but not out of the repository."""
        file = Path(os.path.realpath(self.root / path))
        if not file.is_relative_to(self.root):
            raise CheckError("outside the repository", f"{path} leads out of the repository.")
        return file if file.is_file() else None

    def read(self, path: str) -> bytes | None:
        file = self._file(path)
        if file and file.stat().st_size > MAX_STATE_BYTES:
            raise CheckError("too large", f"{path} is larger than {MAX_STATE_BYTES >> 20} MB.")
        return file.read_bytes() if file else None

    def content(self, path: str) -> bytes | None:
        if path in self.pending:
            return self.pending[path]
        if self.judged_at is not None:
            done = self.git.call(
                "cat-file", "blob", f"{self.judged_at or ':0'}:{path}", environment=hook_index()
            )
            return None if done.returncode else done.stdout
        link = self.root / path
        return os.fsencode(link.readlink()) if link.is_symlink() else self.read(path)

    def is_generated(self, path: str) -> bool:
        key = self.judged_at, path
        if key not in self._generated or path in self.pending:
            attributes = self.trusted_file(".gitattributes") or b""
            self._generated[key] = is_marked(path, attributes) or has_notice(self.content(path) or b"")
        return self._generated[key]

    def set_time_limit(self, seconds: float) -> None:
        if HAS_TIMER:
            signal.setitimer(signal.ITIMER_VIRTUAL, seconds)  # processor time, so a busy machine is no error

    def modified(self, path: str) -> float | None:
        file = self._file(path)
        return file.stat().st_mtime if file else None

    def sha256(self, path: str) -> str | None:
        if not (file := self._file(path)):
            return None
        with file.open("rb") as stream:
            return file_digest(stream, "sha256").hexdigest()

    def files(self) -> list[str]:
        if self.root != self.home:
            return self.files_in("")
        return [path for path in listed_files(self.git) if (self.root / path).is_file()]

    def files_in(self, folder: str) -> list[str]:
        below = (path for path in (self.root / folder).rglob("*") if path.is_file())
        return sorted(path.relative_to(self.root).as_posix() for path in below)

    def trusted(self, path: str, revision: str | None = None) -> dict[str, bytes]:
        """The files at or below `path`, from where the rules came from."""
        if revision := self.book.revision or revision:
            return self.git.files(revision, [path], lambda _: True) if self.git.commit_of(revision) else {}
        home = LocalMachine(self.home, self.book)
        return {name: data for name in (path, *home.files_in(path)) if (data := home.read(name)) is not None}

    def trusted_file(self, path: str) -> bytes | None:
        if path not in self._trusted_files:
            self._trusted_files[path] = self.trusted(path).get(path)
        return self._trusted_files[path]

    @cached_property
    def _trusted_files(self) -> dict[str, bytes | None]:
        """Those that were read. A revision's ast-grep files come together, as each read starts git thrice."""
        paths = {rule.arguments.get("rule", "") for rule in self.book.rules if rule.check == "code"} - {""}
        if not paths or not self.book.revision:
            return {}
        try:
            return {**self.git.files(self.book.revision, sorted(paths), paths.__contains__)}
        except GovbotError:  # read alone, a file that is at fault stops only its own rule
            return {}

    def policy(self, name: str) -> PolicyFile:
        if not (path := self.book.policies.get(name)):
            raise CheckError("no such policy", f"There is no policy {name}.")
        return load_policy(path, self.trusted(path)[path])

    def run(self, argv: Sequence[str], seconds: float, stdin: bytes = b"") -> tuple[int, str, str]:
        return run(argv, self.root, seconds, stdin)

    def call_function(self, rule: Prepared, event: Event) -> Outcome:
        return call_function(rule, event, self)

    def signed(self, kind: Kind, slug: str, subjects: Mapping[str, float]) -> Cover:
        return signed(self, kind, slug, subjects)
