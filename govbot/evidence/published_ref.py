"""Adding files to the published ref while other machines do the same."""

import random
import time
from collections.abc import Iterable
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


class Note(NamedTuple):
    """JSON in a trailer of the commit, since every release takes any file on the ref for a report."""

    key: str
    value: object


def push(git: Git, tip: str | None, parcel: Parcel, note: Note | None = None) -> tuple[str | None, Edits]:
    """Send what the ref lacks of the parcel. Gives its tip, and the edits that it took.

    Files are named by their digests and never changed, so losing a race means only building again.
    """
    trailer = f"\n{note.key}: {msgspec.json.encode(note.value).decode()}\n" if note else ""
    attempts, wanted = 0, as_files(parcel)
    while (files := _missing(git, tip, wanted)) or note:
        commit = commit_tree(git, write_tree(git, tip, files), tip, f"Add receipts\n{trailer}", sign=False)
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
    search = ("log", "-1", "--basic-regexp", f"--grep=^{key}: ", "--format=%B")
    message = git.text(*search, tip, "--") if tip else ""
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
    for day, lines in parcel.by_day.items():
        files |= {f"{day}/{name_for(data)}.jsonl": data for data in _in_files(sorted(lines))}
    return files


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
