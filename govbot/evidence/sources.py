"""Where reports come from: paths, folders, globs, standard input, or bytes already in hand."""

import glob
import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from stat import S_ISREG
from typing import cast

from govbot.errors import Problem
from govbot.git.command import Git
from govbot.git.discovery import find_root
from govbot.git.log import commit_time
from govbot.git.remote import deepen
from govbot.settings.layout import REPORT_ENDINGS

_BUFFER = 2**16


@dataclass(frozen=True)
class Report:
    """A report from anywhere. One that has a `stamp` is not read again until the stamp changes."""

    name: str
    open: Callable[[], io.BufferedReader]
    time: Callable[[], datetime]
    identity: str = ""
    stamp: str = ""
    size: int = 0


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


def in_memory(name: str, content: Callable[[], bytes], time: Callable[[], datetime]) -> Report:
    return Report(name, lambda: io.BufferedReader(io.BytesIO(content())), time)


def standard_input() -> Report:
    stream = cast(io.BufferedReader, sys.stdin.buffer)
    return Report("standard input", lambda: stream, lambda: datetime.now(UTC))


def file_reports(paths: Iterable[Path | Problem], may_deepen: bool = True) -> Sequence[Report | Problem]:
    root_of = cache(lambda folder: find_root(folder.resolve()))
    unchanged_in = cache(lambda root: Git(root).unchanged_files())

    def time_of(path: Path, modified: float) -> datetime:
        """A checkout gives every file today's date, so a committed report goes by its commit."""
        if root := root_of(path.parent):
            relative = (path.parent.resolve() / path.name).relative_to(root).as_posix()
            if relative in unchanged_in(root):
                if may_deepen:
                    deepen(Git(root))
                return commit_time(Git(root), relative) or datetime.fromtimestamp(modified, UTC)
        return datetime.fromtimestamp(modified, UTC)

    def report(path: Path) -> Report | Problem:
        try:
            about = path.stat()
        except OSError as error:
            return Problem(str(path), None, f"this cannot be read: {error.strerror}", "")
        stamp = f"{about.st_size} {about.st_mtime_ns} {about.st_ctime_ns} {about.st_ino}"
        return Report(
            str(path),
            lambda: io.BufferedReader(io.FileIO(path), _BUFFER),
            lambda: time_of(path, about.st_mtime),
            str(path.absolute()),
            stamp if S_ISREG(about.st_mode) else "",
            about.st_size,
        )

    return [path if isinstance(path, Problem) else report(path) for path in paths]
