"""Where reports come from: paths, folders, globs, standard input, or bytes already in hand."""

import dataclasses
import glob
import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cache
from pathlib import Path
from stat import S_ISREG
from typing import cast

from msgspec.structs import replace

from govbot.errors import BadInput, Problem, Unreadable
from govbot.evidence.doubts import Doubt, doubt_of
from govbot.evidence.reports.context import ReportContext
from govbot.git.command import Git, within_limit
from govbot.git.discovery import find_root
from govbot.git.log import commit_time
from govbot.git.remote import deepen
from govbot.settings.layout import RECEIPTS_FOLDER, REPORT_ENDINGS
from govbot.work_tree import WorkTree

ARTIFACTS = "GitHub Actions artifacts"

_BUFFER = 2**16


@dataclass(frozen=True)
class Report:
    """A report from anywhere. One that has a `stamp` is not read again until the stamp changes."""

    name: str
    open: Callable[[], io.BufferedReader]
    time: Callable[[], datetime] | None  # None if there is no such report
    identity: str  # reading a report whole settles the doubts of any that had the same
    stamp: str = ""
    size: int = 0

    publisher: str = ""
    is_time_sure: Callable[[], bool] = lambda: True
    gets_cleared: bool = False  # by a `publish`, which may do it between listing and reading

    def context(
        self, repo: str | None, repo_is_fixed: bool, at: datetime | None, now: datetime
    ) -> ReportContext:
        time = cache(self.time or (lambda: now))
        return ReportContext(self.name, repo, now, time, at, repo_is_fixed, is_time_sure=self.is_time_sure)

    def day(self, now: datetime) -> date | None:
        """The last day of which it can tell."""
        with suppress(Unreadable):
            return min(self.time(), now).date() if self.time else None
        return None

    def problem(self, error: Unreadable | OSError) -> Problem:
        fault = (
            error if isinstance(error, Unreadable) else Unreadable(f"this cannot be read: {error.strerror}")
        )
        return fault.at(self.name)

    def doubts(self, problems: Sequence[Problem], now: datetime) -> list[Doubt]:
        day = self.day(now) if problems else None
        return [replace(doubt_of(problem, day, now.date()), publisher=self.publisher) for problem in problems]


def find_reports(patterns: Iterable[str], inside: Path | None = None) -> Iterator[Path | Problem]:
    """With `inside`, patterns start from that folder and nothing outside it is read, even by a link."""
    for pattern in patterns:
        start = inside or Path()
        literal = glob.escape(pattern) if (start / pattern).exists() else pattern
        named = glob.glob(literal, root_dir=start, recursive=True)  # noqa: PTH207 (it may be absolute)
        if not named:
            yield Problem(pattern, None, "there is no such file or folder", "Check the path.")
        for match in sorted(named):
            path = start / match
            for found in _walk(path) if path.is_dir() and _is_inside(path, inside) else [path]:
                if isinstance(found, Problem) or _is_inside(found, inside):
                    yield found
                else:
                    yield Problem(str(found), None, "this link leads out of the repository", "Remove it.")


def _is_inside(path: Path, folder: Path | None) -> bool:
    return folder is None or path.resolve().is_relative_to(folder)


def _walk(folder: Path) -> Iterator[Path | Problem]:
    failures: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=failures.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        reports = (name for name in sorted(names) if name.lower().endswith(REPORT_ENDINGS))
        yield from (Path(parent, name) for name in reports if not name.startswith("."))
    for failure in failures:
        yield Problem(failure.filename, None, f"this folder cannot be read: {failure.strerror}", "")


def in_memory(
    name: str, content: Callable[[], bytes], time: Callable[[], datetime], publisher: str = ""
) -> Report:
    return Report(name, lambda: io.BufferedReader(io.BytesIO(content())), time, name, publisher=publisher)


def content_of(read: Callable[[str], bytes], blob: str) -> bytes:
    """A report that git holds."""
    try:
        return within_limit("this report", read(blob))
    except BadInput as error:
        raise Unreadable(str(error).rstrip(".")) from None


def unreadable(problem: Problem, identity: str, time: Callable[[], datetime] | None = None) -> Report:
    """What stands for a report that could not be had."""

    def refuse() -> io.BufferedReader:
        raise Unreadable(problem.cause, problem.fix)

    return Report(problem.path, refuse, time, identity)


def standard_input() -> Report:
    stream, now = cast(io.BufferedReader, sys.stdin.buffer), datetime.now(UTC)
    return Report(
        "standard input", lambda: stream, lambda: now, f"piped at {now}", is_time_sure=lambda: False
    )


def file_reports(patterns: Sequence[str], inside: Path | None = None) -> list[Report]:
    """What `find_reports` finds. With `inside`, a shallow clone is left as it is."""
    root_of = cache(lambda folder: find_root(folder.resolve()))
    unchanged_in = cache(lambda root: Git(root).unchanged_files())

    @cache
    def committed(path: Path) -> datetime | None:
        """A checkout gives every file today's date, so a committed report goes by its commit."""
        if root := root_of(path.parent):
            relative = (path.parent.resolve() / path.name).relative_to(root).as_posix()
            if relative in unchanged_in(root):
                if not inside:
                    deepen(Git(root))
                return commit_time(Git(root), relative)
        return None

    def report(path: Path | Problem, pattern: str) -> Report:
        if isinstance(path, Problem):
            return unreadable(path, pattern)
        name = str(path).removeprefix(f"{inside}{os.sep}")
        try:
            about = path.stat()
        except OSError as error:
            return unreadable(Problem(name, None, f"this cannot be read: {error.strerror}", ""), pattern)
        is_file = S_ISREG(about.st_mode)
        return Report(
            name,
            lambda: io.BufferedReader(io.FileIO(path), _BUFFER),
            lambda: committed(path) or datetime.fromtimestamp(about.st_mtime, UTC),
            str(path.absolute()) if is_file else f"piped at {about.st_ctime_ns}",
            f"{about.st_size} {about.st_mtime_ns} {about.st_ctime_ns} {about.st_ino}" if is_file else "",
            about.st_size,
            is_time_sure=lambda: bool(committed(path)),
        )

    named = zip(patterns, [str(inside)] * len(patterns) if inside else identities(patterns), strict=True)
    return [report(path, identity) for pattern, identity in named for path in find_reports([pattern], inside)]


def local_receipts(work_tree: WorkTree) -> list[Report]:
    """The clone's, and any that were left in this worktree."""
    roots = dict.fromkeys((work_tree.home.root, work_tree.root))
    return [
        dataclasses.replace(one, gets_cleared=True)
        for root in roots
        if (root / RECEIPTS_FOLDER).exists()
        for one in file_reports([RECEIPTS_FOLDER], root)
    ]


def identities(patterns: Iterable[str]) -> list[str]:
    """What the doubt is filed under when a path or glob leads nowhere."""
    return [str(Path(pattern).absolute()) for pattern in patterns]
