"""Reading many blobs in one stream, so that git unpacks the next while the last is searched."""

from collections.abc import Collection, Generator, Iterator
from contextlib import suppress
from threading import Thread
from typing import IO

from govbot.git.command import Git, GitError
from govbot.settings.layout import MAX_FILE_BYTES


def read_blobs(git: Git, blobs: Collection[str]) -> Generator[tuple[str, bytes | None]]:
    """Each in order, cut just past the size limit, with None for one that git lacks. One may stop early."""
    if not blobs:
        return
    with git.stream("cat-file", "--batch", "--buffer") as process:
        requests, answers = process.stdin, process.stdout
        assert requests and answers
        asking = Thread(target=_ask, args=(requests, "\n".join(blobs).encode()))
        asking.start()
        try:
            for blob in blobs:
                header = answers.readline().split()
                yield blob, _content(answers, int(header[2])) if len(header) == 3 else None
        finally:
            process.kill()
            asking.join()


def _ask(requests: IO[bytes], names: bytes) -> None:
    with suppress(BrokenPipeError), requests:
        requests.write(names)


def _content(answers: IO[bytes], size: int) -> bytes:
    data = answers.read(min(size, MAX_FILE_BYTES + 1))
    left = size + 1 - len(data)
    while left and (skipped := answers.read(min(left, 2**20))):
        left -= len(skipped)
    return data


def next_of(contents: Iterator[tuple[str, bytes | None]], blob: str) -> bytes:
    """This blob, from those that `read_blobs` has yet to give."""
    data = next((data for name, data in contents if name == blob), None)
    if data is None:
        raise GitError(f"git cannot read the object {blob}. Run `git fsck`.")
    return data
