"""Adding files to the published ref while other machines do the same."""

import random
import time
from collections.abc import Iterable, Mapping
from hashlib import sha256

from govbot.git import remote
from govbot.git.command import Git, GitError
from govbot.git.commits import commit_tree, write_tree

Edits = dict[str, bytes | None]  # None removes the file

_ATTEMPTS = 40
_FILE_BYTES = 4 * 2**20


def push(
    git: Git, tip: str | None, by_day: Mapping[str, set[bytes]], others: Edits
) -> tuple[str | None, Edits]:
    """Send what the ref lacks of these lines and files. Gives its tip, and the edits that it took.

    Files are named by their digests and never changed, so losing a race means only building again.
    """
    attempts = 0
    while files := _missing(git, tip, by_day, others):
        commit = commit_tree(git, write_tree(git, tip, files), tip, "Add receipts\n", sign=False)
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


def name_for(data: bytes) -> str:
    return sha256(data).hexdigest()[:16]


def _missing(git: Git, tip: str | None, by_day: Mapping[str, set[bytes]], others: Edits) -> Edits:
    there = git.files(tip, [*by_day, *others], lambda _: True) if tip and (by_day or others) else {}
    lines = {line for data in there.values() for line in data.splitlines(keepends=True)}
    files = {path: data for path, data in others.items() if (path in there) == (data is None)}
    for day, mine in by_day.items():
        files |= {f"{day}/{name_for(data)}.jsonl": data for data in _in_files(sorted(mine - lines))}
    return files


def _in_files(lines: Iterable[bytes]) -> list[bytes]:
    files: list[bytearray] = []
    for line in lines:
        if not files or len(files[-1]) + len(line) > _FILE_BYTES:
            files.append(bytearray())
        files[-1] += line
    return list(map(bytes, files))
