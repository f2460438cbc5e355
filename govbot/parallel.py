"""Spreading long work over the machine's cores."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import batched
lazy import multiprocessing
lazy from concurrent.futures import ProcessPoolExecutor
lazy from multiprocessing.connection import Connection

from govbot.errors import GovbotError

Progress = Callable[[int, int], None]  # done, of so many

_MOST_WORKERS = 8


def workers() -> int:
    """One for each core that this process may use."""
    return min(os.process_cpu_count() or 1, _MOST_WORKERS)


def in_parts[T, R](
    work: Callable[[Sequence[T]], R], items: Sequence[T], size: int, progress: Progress | None = None
) -> Iterator[R]:
    """The result for each part, in order."""
    parts = list(batched(items, size))
    for number, result in enumerate(_map(work, parts), 1):
        yield result
        if progress:
            progress(number, len(parts))


def _map[T, R](work: Callable[[T], R], parts: Sequence[T]) -> Iterator[R]:
    if len(parts) < 2 or not _may_fork():
        yield from map(work, parts)
        return
    # Python's own choice would have each worker import govbot again.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    with ProcessPoolExecutor(workers(), context, _end_with_parent) as pool:
        yield from pool.map(work, parts)


def _end_with_parent() -> None:
    """After a `kill -9`, a worker would wait for ever, and hold the locks that it inherited."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def ahead[T](items: Iterator[T]) -> Iterator[T]:
    """The items, each made in another process while the caller handles the one before."""
    if sys.platform != "linux" or not _may_fork():
        yield from items
        return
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


def _send[T](items: Iterator[T], receiving: Connection, sending: Connection) -> None:
    receiving.close()  # so that sending fails, and ends this, if the caller is killed
    with suppress(BrokenPipeError, KeyboardInterrupt):
        try:
            while True:
                sending.send(next(items))
        except Exception as ending:
            sending.send(ending)


def _may_fork() -> bool:
    return threading.active_count() == 1  # a fork would copy other threads' locks, held
