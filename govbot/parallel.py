"""Spreading long work over the machine's cores."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from govbot.errors import GovbotError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

T = TypeVar("T")
R = TypeVar("R")

Progress = Callable[[int, int], None]  # done, of so many

_MOST_WORKERS = 8


def in_parts(
    work: Callable[[Sequence[T]], R], items: Sequence[T], size: int, progress: Progress | None = None
) -> Iterator[R]:
    """The result for each part, in order."""
    parts = [items[start : start + size] for start in range(0, len(items), size)]
    for number, result in enumerate(_map(work, parts), 1):
        yield result
        if progress:
            progress(number, len(parts))


def _map(work: Callable[[T], R], parts: Sequence[T]) -> Iterator[R]:
    if len(parts) < 2 or not _may_fork():
        yield from map(work, parts)
        return
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(min(os.cpu_count() or 1, _MOST_WORKERS), initializer=_end_with_parent) as pool:
        yield from pool.map(work, parts)


def _end_with_parent() -> None:
    """After a `kill -9`, a worker would wait for ever, and hold the locks that it inherited."""
    import multiprocessing

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def ahead(items: Iterator[T]) -> Iterator[T]:
    """The items, each made in another process while the caller handles the one before."""
    if sys.platform != "linux" or not _may_fork():
        yield from items
        return
    import multiprocessing

    receiving, sending = multiprocessing.Pipe(duplex=False)
    maker = multiprocessing.get_context("fork").Process(target=_send, args=(items, receiving, sending))
    maker.start()
    sending.close()
    try:
        while not isinstance(item := receiving.recv(), StopIteration):
            if isinstance(item, Exception):
                raise item
            yield item
    except EOFError:
        raise GovbotError("A process that govbot started was stopped. Run this again.") from None
    finally:
        receiving.close()
        maker.kill()
        maker.join()


def _send(items: Iterator[T], receiving: "Connection", sending: "Connection") -> None:
    receiving.close()  # so that sending fails, and ends this, if the caller is killed
    with suppress(BrokenPipeError, KeyboardInterrupt):
        try:
            while True:
                sending.send(next(items))
        except Exception as ending:
            sending.send(ending)


def _may_fork() -> bool:
    return threading.active_count() == 1  # a fork would copy other threads' locks, held
