"""The daily figures that a fold publishes, with which a cycle that has no database need not read old days."""

import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from datetime import date, datetime, timedelta
from functools import partial
from tempfile import TemporaryDirectory

import msgspec
from msgspec import Struct

from govbot.errors import GovbotError
from govbot.evidence.days import Recorded, RunDay
from govbot.evidence.ingest import ingest
from govbot.evidence.loading import read_recorded
from govbot.evidence.misdated import misdated
from govbot.evidence.published_ref import day_of_file, having, note_in
from govbot.evidence.rows import stored_checklist
from govbot.evidence.runs import FINDINGS, Checklist
from govbot.evidence.sources import in_memory
from govbot.git.blobs import read_blobs
from govbot.git.command import Git
from govbot.git.commits import NAME
from govbot.git.log import entries_after
from govbot.settings.keys import SetAside
from govbot.store.database import Store

FOLD = "Govbot-Fold"

_SHAPE = 1  # goes up when `RunDay` changes, and then the receipts themselves are read
_SHOWN_DAYS = 366  # for which each violation can be opened
_MOST_BYTES = 64 * 2**20


class Figures(Struct):
    shape: int
    packed: bytes


class _Month(Struct):
    days: list[RunDay]
    checklists: list[Checklist]


def figures_of(files: Mapping[str, bytes], now: datetime) -> Figures:
    """As a store would hold them. This is also the proof that the files can be read."""
    reports = [in_memory(path, partial(bytes, data), lambda: now, NAME) for path, data in files.items()]
    with TemporaryDirectory(prefix="govbot-") as folder, closing(Store(f"sqlite:///{folder}/db")) as store:
        if problems := ingest(store, reports, NAME, repo_is_fixed=True).problems:
            raise GovbotError(str(problems[0]))
        recorded = read_recorded(store, NAME)
    # Whether an undated report is a copy depends on the receipts before it.
    undated = {day_of_file(path) for path, data in files.items() if f'"{FINDINGS}'.encode() in data}
    month = _Month([day for day in recorded.days if day.day not in undated], [*recorded.checklists.values()])
    return Figures(_SHAPE, zlib.compress(msgspec.msgpack.encode(month)))


def old_days(
    git: Git, tip: str, files: Mapping[str, str], set_aside: Sequence[SetAside], today: date
) -> Recorded:
    """The days whose figures say all that their files would. `files` are the blobs at the tip, by path."""
    first_read = today - timedelta(_SHOWN_DAYS)
    old = {path: day for path in files if (day := day_of_file(path)) and day < first_read}
    in_folder, recorded = Counter(old.values()), Recorded()
    for entry in entries_after(git, None, tip, *having(FOLD)) if old else ():
        month = _unpacked(note_in(entry.message, FOLD, Figures))
        made = Counter(map(day_of_file, entry.changes))
        kept = Counter(old.get(path) for path, blob in entry.changes.items() if files.get(path) == blob)
        recorded.days += (
            one for one in month.days if 0 < made[one.day] == kept[one.day] == in_folder[one.day]
        )
        # A fleet shares these, so their keys are worked out here and never taken on trust.
        recorded.checklists |= {stored_checklist(one)[0]: one for one in month.checklists}
    late = misdated(git, recorded.days)
    needed = {one.day for one in recorded.days if any(commit in late for commit, _ in one.failed_commits)}
    needed |= {
        one.day for one in recorded.days for its in one.listed if its.checklist not in recorded.checklists
    }
    needed |= {old[path] for path in _naming(git, {path: files[path] for path in old}, set_aside)}
    recorded.days = [one for one in recorded.days if one.day not in needed]
    return recorded


def _unpacked(figures: Figures | None) -> _Month:
    try:
        if figures and figures.shape == _SHAPE:
            return msgspec.msgpack.decode(
                zlib.decompressobj().decompress(figures.packed, _MOST_BYTES), type=_Month
            )
    except zlib.error, msgspec.DecodeError:
        pass
    return _Month([], [])


def _naming(git: Git, files: Mapping[str, str], set_aside: Sequence[SetAside]) -> list[str]:
    """The files that may hold a run that is retracted."""
    if not (ids := [msgspec.json.encode(one.id)[1:-1] for one in set_aside]):
        return []
    git.obtain(files.values())
    contents = zip(files, read_blobs(git, files.values()), strict=True)
    return [path for path, (_, data) in contents if data is None or any(one in data for one in ids)]
