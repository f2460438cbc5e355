"""Blocking calls, made where they can neither freeze the dashboard nor crash it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from threading import Thread

from textual.dom import DOMNode

from govbot.errors import GovbotError, describe
from govbot.text import printable

CURSOR_AT_REST = 0.08  # seconds; the `delay` of a load that follows a cursor


def load[T](
    node: DOMNode,
    group: str,
    call: Callable[[], T],
    then: Callable[[T], object],
    failed: Callable[[str], object] | None = None,
    *,
    delay: float = 0,
    replaces: bool = True,
    must_finish: bool = False,
) -> None:
    """Pass the result of `call` to `then`, or its failure in words to `failed`, by default a toast.

    It `replaces` the group's earlier loads, so one still in its `delay` is never made at all.
    """

    async def work() -> None:
        await asyncio.sleep(delay)
        try:
            result = await _in_thread(call, must_finish)
        except Exception as error:
            (failed or partial(node.app.notify, severity="error", markup=False))(_in_words(error))
        else:
            then(result)

    node.run_worker(work, group=group, exclusive=replaces)  # type: ignore[arg-type]


async def _in_thread[T](call: Callable[[], T], must_finish: bool) -> T:
    """Quitting waits for Textual's own threads, which would mean waiting for the network."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=not must_finish).start()
    return await asyncio.wrap_future(future)


def _in_words(error: Exception) -> str:
    if isinstance(error, GovbotError | OSError):
        return printable(describe(error))
    return printable(f"This is a bug in govbot. Please report it: {error!r}")
