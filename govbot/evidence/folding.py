"""Folding the published ref's older receipts into one file a day, so that it stays small and quick to read.

Every line is kept, and gains the publisher and day that its commit gave. Other files keep their commits.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from contextlib import closing
from datetime import UTC, date, datetime, time, timedelta
from itertools import chain, groupby, takewhile
from typing import NamedTuple

import msgspec

from govbot.dates import day_of
from govbot.evidence.old_days import FOLD, figures_of
from govbot.evidence.published_ref import Note, day_files, day_of_file, having
from govbot.evidence.reports.context import MAX_LINE, ReportContext
from govbot.evidence.reports.receipts import read_receipts
from govbot.evidence.runs import Run, Source
from govbot.git import remote
from govbot.git.blobs import next_of, read_blobs
from govbot.git.command import Git, GitError
from govbot.git.commits import EMAIL, NAME
from govbot.git.log import Entry, entries_after
from govbot.git.rewriting import write_commits
from govbot.settings.keys import FoldSettings
from govbot.settings.layout import MAX_FILE_BYTES

_ATTEMPTS = 10


class _File(NamedTuple):
    day: date
    path: str
    blob: str
    published: Source


def fold(git: Git, tip: str, settings: FoldSettings) -> int:
    """Do it if it is time, and give how many files were folded. One push changes all or nothing."""
    now, base = datetime.now(UTC), _last_fold(git, tip)
    cutoff = datetime.combine(now.date() - timedelta(settings.days), time(), UTC)
    span = f"{base}..{tip}" if base else tip
    if not 0 < settings.commits <= int(git.text("rev-list", "--count", f"--before={cutoff}", span, "--")):
        return 0
    entries = entries_after(git, base, tip)
    old = list(takewhile(lambda entry: entry.at < cutoff.timestamp(), entries))
    files = _readable(git, _candidates(entries, cutoff.date(), now), now)
    folded = {file.path for file in files}
    if not folded:
        return 0
    head = write_commits(git, base, chain(_without(old, folded), _folds(git, files, now)))
    for _ in range(_ATTEMPTS):
        recent = entries[len(old) :]
        last = write_commits(git, head, _without(recent, folded))
        assert last
        try:
            remote.push(git, remote.RECEIPTS_REF, last, tip)
        except GitError:
            earlier, latest = tip, remote.fetch(git, receipts_only=True).receipts
            if latest == earlier:
                raise
            if not latest or not git.is_ancestor(earlier, latest):  # another cycle has folded it
                return 0
            news, tip = entries_after(git, earlier, latest), latest
            if any(path in folded for entry in news for path in entry.changes):
                return 0
            entries += news
        else:
            remote.note_published(git, last)
            return len(folded)
    return 0


def _last_fold(git: Git, tip: str) -> str | None:
    """History up to it is never written again, so a clone that has it fetches only what follows."""
    return git.text("log", "-1", *having(FOLD), "--format=%H", tip, "--") or None


def _candidates(entries: Sequence[Entry], before: date, now: datetime) -> list[_File]:
    """The files of earlier days that were added once and then left alone, by day and then as they came."""
    changes = Counter(path for entry in entries for path in entry.changes)
    files = (
        _File(day, path, blob, Source(min(day_of(entry.at), now.date()), entry.author))
        for entry in entries
        for path, blob in entry.changes.items()
        if isinstance(blob, str) and changes[path] == 1 and (day := day_of_file(path)) and day < before
    )
    return sorted(files, key=lambda file: file.day)


def _readable(git: Git, files: Sequence[_File], now: datetime) -> list[_File]:
    """Those with a receipt of their day on every line. Any other keeps its name, and so its doubts."""
    context = ReportContext(remote.RECEIPTS_REF, "any", now, lambda: now, repo_is_fixed=True)

    def is_whole(data: bytes, day: date) -> bool:
        lines = _lines(data)
        fits = len(lines) > 0 and len(data) <= MAX_FILE_BYTES and max(map(len, lines)) < MAX_LINE // 2
        items = read_receipts(enumerate(lines), context)
        return fits and all(isinstance(item, Run) and day_of(item.at) == day for item in items)

    blobs = [file.blob for file in files]
    git.obtain(blobs)
    with closing(read_blobs(git, blobs)) as contents:
        return [file for file in files if is_whole(next_of(contents, file.blob), file.day)]


def _lines(data: bytes) -> list[bytes]:
    return [line for line in map(bytes.strip, data.split(b"\n")) if line]


def _folds(git: Git, files: Sequence[_File], now: datetime) -> Iterator[Entry]:
    """A commit for each month, so that only one is in memory."""
    with closing(read_blobs(git, [file.blob for file in files])) as contents:
        for month, its_files in groupby(files, lambda file: f"{file.day:%Y-%m}"):
            days: defaultdict[date, dict[bytes, bytes]] = defaultdict(dict)  # each line, and what it becomes
            for file in its_files:
                ending = b',"govbot_published":%b}\n' % msgspec.json.encode(file.published)
                for line in _lines(next_of(contents, file.blob)):
                    days[file.day].setdefault(line, line.removesuffix(b"}") + ending)
            made: dict[str, bytes] = {}
            for day, lines in days.items():
                made |= day_files(f"{day:%Y/%m/%d}", lines.values())
            message = f"Fold the receipts of {month}\n{Note(FOLD, figures_of(made, now))}"
            yield Entry(NAME, EMAIL, int(now.timestamp()), message, made)


def _without(entries: Sequence[Entry], folded: Container[str]) -> Iterator[Entry]:
    """Those that are still needed: for a file, or for the latest note of its kind."""
    latest = {_kind_of_note(entry): entry for entry in entries}
    for entry in entries:
        changes = {path: blob for path, blob in entry.changes.items() if path not in folded}
        if changes or ((kind := _kind_of_note(entry)) and latest[kind] is entry):
            yield entry._replace(changes=changes)


def _kind_of_note(entry: Entry) -> str:
    return entry.message.partition("\n\n")[2].partition(": ")[0]
