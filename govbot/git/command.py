"""Running git in one repository, and reading its files."""

import os
import re
import subprocess
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from govbot.errors import BadInput, GovbotError
from govbot.git.discovery import clean_environment
from govbot.settings.layout import MAX_FILE_BYTES
from govbot.text import one_line

SYMLINK = "120000"

# A repository's hooks and monitors are its code, and govbot runs none of that.
_GIT = (
    *("git", "-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false"),
    *("-c", "log.showSignature=false", "-c", "log.follow=false", "-c", "i18n.logOutputEncoding=UTF-8"),
)
_QUIET = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
_TIMEOUT = 900
_OBJECT_ID = re.compile("[0-9a-f]{40,}")
_MOST_LISTINGS = 12


class GitError(GovbotError):
    title = "git failed"


class Git:
    def __init__(self, folder: Path, environment: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self.environment = dict(environment or {})
        # A cycle asks these again and again, and each answer takes a process.
        self._listings: dict[tuple[str, ...], bytes] = {}
        self._obtained: set[str] = set()

    def call(
        self, *arguments: str, stdin: bytes = b"", environment: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                [*_GIT, *arguments],
                cwd=self.folder,
                input=stdin,
                capture_output=True,
                env={**self._environment(), **(environment or {})},
                timeout=_TIMEOUT,
            )
        except subprocess.TimeoutExpired:
            raise GitError(f"git {arguments[0]} did not finish in {_TIMEOUT // 60} minutes.") from None
        except FileNotFoundError:
            raise GitError("git is not installed, or is not on PATH.") from None

    def output(
        self, *arguments: str, stdin: bytes = b"", environment: Mapping[str, str] | None = None
    ) -> bytes:
        done = self.call(*arguments, stdin=stdin, environment=environment)
        if done.returncode:
            raise GitError(f"git {arguments[0]} failed: {one_line(done.stderr.decode(errors='replace'))}")
        return done.stdout

    def text(self, *arguments: str, stdin: bytes = b"", environment: Mapping[str, str] | None = None) -> str:
        return self.output(*arguments, stdin=stdin, environment=environment).decode(errors="replace").strip()

    def answer(self, *arguments: str) -> str | None:
        """The output of a question that git answers "no" to by failing."""
        done = self.call(*arguments)
        return None if done.returncode else done.stdout.decode(errors="replace").strip()

    @contextmanager
    def stream(self, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
        pipe = subprocess.PIPE
        command = [*_GIT, *arguments]
        with subprocess.Popen(
            command,
            cwd=self.folder,
            stdin=pipe,
            stdout=pipe,
            stderr=subprocess.DEVNULL,
            env=self._environment(),
        ) as git:
            yield git

    def commit_of(self, revision: str) -> str | None:
        return self.answer("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def is_ancestor(self, commit: str, of: str) -> bool:
        return self.answer("merge-base", "--is-ancestor", commit, of) is not None

    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"

    def origin_url(self) -> str | None:
        return self.answer("config", "--get", "remote.origin.url")

    def user(self) -> str:
        return self.answer("config", "--get", "user.name") or os.environ.get("GIT_AUTHOR_NAME", "")

    def entries(self, commit: str, paths: Sequence[str]) -> dict[str, tuple[str, str]]:
        """The mode and blob of each file at or below `paths`."""
        question = ("ls-tree", "-r", "-z", "--full-tree", commit, "--", *(p or "." for p in paths))
        if (listing := self._listings.get(question)) is None:
            listing = self.output(*question)
            if _OBJECT_ID.fullmatch(commit) and len(self._listings) < _MOST_LISTINGS:
                self._listings[question] = listing
        entries = (os.fsdecode(entry).partition("\t") for entry in listing.split(b"\0") if entry)
        return {path: (about[:6], about[12:]) for about, _, path in entries if about[7:11] == "blob"}

    def files(self, commit: str, paths: Sequence[str], wanted: Callable[[str], bool]) -> dict[str, bytes]:
        entries = {path: entry for path, entry in self.entries(commit, paths).items() if wanted(path)}
        for path, (mode, _) in entries.items():
            if mode == SYMLINK:
                raise BadInput(
                    f"{path} is a symbolic link, which govbot does not follow. Use the file itself."
                )
        if not entries:
            return {}
        with self.blobs(blob for _, blob in entries.values()) as read:
            return {path: within_limit(path, read(blob)) for path, (_, blob) in entries.items()}

    def blob(self, blob: str) -> bytes:
        with self.blobs([blob]) as read:
            return read(blob)

    def file(self, commit: str, path: str) -> bytes | None:
        return self.files(commit, [path], path.__eq__).get(path)

    @contextmanager
    def blobs(self, needed: Iterable[str]) -> Iterator[Callable[[str], bytes]]:
        """A reader of blobs by id. Past the size limit it gives only enough to show that."""
        if len(needed := set(needed) - self._obtained) > 1 and self.is_partial:
            self._obtained |= needed - self._fetch_missing(needed)
        with self.stream("cat-file", "--batch") as git:
            requests, answers = git.stdin, git.stdout
            assert requests and answers

            def read(blob: str) -> bytes:
                requests.write(f"{blob}\n".encode())
                requests.flush()
                header = answers.readline().split()
                if len(header) != 3:
                    raise GitError(f"git cannot read the object {blob}. Run `git fsck`.")
                data = answers.read(min(int(header[2]), MAX_FILE_BYTES + 1))
                left = int(header[2]) + 1 - len(data)
                while left and (skipped := answers.read(min(left, 2**20))):
                    left -= len(skipped)
                return data

            yield read

    @cached_property
    def is_partial(self) -> bool:
        return self.answer("config", "--get", "remote.origin.promisor") == "true"

    def obtain(self, blobs: Collection[str]) -> set[str]:
        """Fetch these together where a partial clone lacks them, and give those that cannot be had."""
        if blobs and self.is_partial:
            return self._fetch_missing(set(blobs))
        answers = self.text("cat-file", "--batch-check", stdin="\n".join(blobs).encode()) if blobs else ""
        return {line.split()[0] for line in answers.splitlines() if line.endswith(" missing")}

    def _fetch_missing(self, blobs: set[str]) -> set[str]:
        # Asking about each one would make git fetch them one at a time.
        present = self.text("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
        missing = blobs.difference(present.split())
        fetch = ("fetch", "--no-tags", "--no-write-fetch-head", "--filter=blob:none", "--stdin", "origin")
        options = ("-c", "fetch.negotiationAlgorithm=noop", "-c", "maintenance.auto=false")
        failed = missing and self.call(*options, *fetch, stdin="\n".join(missing).encode()).returncode
        return missing if failed else set()

    def unchanged_files(self) -> set[str]:
        """The tracked files that are as `HEAD` has them."""
        tracked = self.call("ls-files", "-z").stdout.split(b"\0")
        changed = self.call("diff", "--name-only", "--no-renames", "-z", "HEAD").stdout.split(b"\0")
        return set(map(os.fsdecode, set(tracked).difference(changed)))

    def _environment(self) -> dict[str, str]:
        return {**clean_environment(), **_QUIET, **self.environment}


def within_limit(path: str, data: bytes) -> bytes:
    if len(data) > MAX_FILE_BYTES:
        raise BadInput(f"{path} is larger than {MAX_FILE_BYTES >> 20} MB. Split it.")
    return data
