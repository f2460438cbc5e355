"""Adding files to the published ref while other machines do the same."""

import random
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import NamedTuple

import msgspec

from govbot.evidence.doubts import DOUBTS_FOLDER
from govbot.evidence.parcel import Parcel, name_for
from govbot.git import remote
from govbot.git.command import Git, GitError
from govbot.git.commits import commit_tree, write_tree

Edits = dict[str, bytes | None]  # None removes the file

_ATTEMPTS = 40
_FILE_BYTES = 4 * 2**20
_DAY_FILE = re.compile(r"([0-9]{4})/([0-9]{2})/([0-9]{2})/\w+\.jsonl")


class Note(NamedTuple):
    """JSON in a trailer of the commit, since every release takes any file on the ref for a report."""

    key: str
    value: object

    def __str__(self) -> str:
        return f"\n{self.key}: {msgspec.json.encode(self.value).decode()}\n"


def push(git: Git, tip: str | None, parcel: Parcel, note: Note | None = None) -> tuple[str | None, Edits]:
    """Send what the ref lacks of the parcel. Gives its tip, and the edits that it took.

    Files are named by their digests and never changed, so losing a race means only building again.
    """
    attempts, wanted = 0, as_files(parcel)
    while (files := _missing(git, tip, wanted)) or note:
        commit = commit_tree(git, write_tree(git, tip, files), tip, f"Add receipts\n{note or ''}", sign=False)
        try:
            remote.push(git, remote.RECEIPTS_REF, commit, tip)
        except GitError as error:
            attempts += 1
            time.sleep(random.uniform(0, min(0.05 * attempts, 2)))
            earlier, tip = tip, remote.fetch(git, receipts_only=True).receipts
            if attempts == _ATTEMPTS or (tip == earlier and "lock" not in str(error)):
                raise
        else:
            remote.note_published(git, commit)
            return commit, files
    return tip, {}


def last_note[T](git: Git, tip: str | None, key: str, shape: type[T]) -> T | None:
    """The value of the latest such note, if there is one that can be read."""
    message = git.text("log", "-1", *having(key), "--format=%B", tip, "--") if tip else ""
    return note_in(message, key, shape)


def having(key: str) -> tuple[str, ...]:
    """The options with which `git log` finds such notes."""
    return "--basic-regexp", f"--grep=^{key}: "


def note_in[T](message: str, key: str, shape: type[T]) -> T | None:
    try:
        return msgspec.json.decode(message.partition(f"{key}: ")[2], type=shape)
    except msgspec.DecodeError:
        return None


def doubt_path(doubt_id: str) -> str:
    return f"{DOUBTS_FOLDER}{doubt_id}.json"


def as_files(parcel: Parcel) -> Edits:
    files: Edits = {f"counts/{name_for(table)}.csv": table for table in parcel.tables}
    for name, doubt in parcel.doubts.items():
        files[doubt_path(name)] = msgspec.json.encode(doubt) + b"\n" if doubt else None
    for folder, lines in parcel.by_day.items():
        files |= day_files(folder, sorted(lines))
    return files


def day_files(folder: str, lines: Iterable[bytes]) -> dict[str, bytes]:
    return {f"{folder}/{name_for(data)}.jsonl": data for data in _in_files(lines)}


def day_of_file(path: str) -> date | None:
    """None for a file that is not one day's receipts."""
    with suppress(ValueError):
        if found := _DAY_FILE.fullmatch(path):
            return date(*map(int, found.groups()))
    return None


def _missing(git: Git, tip: str | None, files: Edits) -> Edits:
    """Names alone are compared, so nobody's receipts are downloaded. A run sent twice counts once."""
    there = git.entries(tip, list(files)) if tip and files else {}
    return {path: data for path, data in files.items() if (path in there) == (data is None)}


def _in_files(lines: Iterable[bytes]) -> list[bytes]:
    files: list[bytearray] = []
    for line in lines:
        if not files or len(files[-1]) + len(line) > _FILE_BYTES:
            files.append(bytearray())
        files[-1] += line
    return list(map(bytes, files))
