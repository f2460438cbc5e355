"""Spreading long work over the machine's cores."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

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
    if len(parts) < 2 or threading.active_count() > 1:  # a fork would copy other threads' locks, held
        yield from map(work, parts)
        return
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(min(os.cpu_count() or 1, _MOST_WORKERS)) as pool:
        yield from pool.map(work, parts)
