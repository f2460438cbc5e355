"""Finding the report files that paths, folders and globs name."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from govbot.model.errors import Problem

REPORT_ENDINGS = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".sarif", ".xml", ".gz", ".zip")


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
