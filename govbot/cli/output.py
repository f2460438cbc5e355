"""Printing. Users' text is never read as markup, and its control characters never reach the terminal."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager

import msgspec
import typer
lazy from rich.console import Console
lazy from rich.progress import Progress

from govbot.errors import Problem
from govbot.exact_json import EXACT_JSON
from govbot.text import printable

_PROGRESS_AFTER = 0.4  # seconds; shorter work needs no bar


def paint(text: str, colour: str | None = None, bold: bool = False, dim: bool = False) -> str:
    return typer.style(printable(text), fg=colour, bold=bold or None, dim=dim or None)


def say(text: str = "", colour: str | None = None, bold: bool = False, dim: bool = False) -> None:
    typer.echo(paint(text, colour, bold, dim))


def say_painted(lines: Iterable[str]) -> None:
    """For lines whose every piece went through `paint`."""
    typer.echo("".join(f"{line}\n" for line in lines), nl=False)


def note(text: str) -> None:
    typer.echo(paint(text, "yellow"), err=True)


def complain(text: str) -> None:
    typer.echo(paint(text, "red"), err=True)


def print_json(value: object) -> None:
    typer.echo(msgspec.json.format(EXACT_JSON.encode(value), indent=2))


def print_json_with_lists(value: Mapping[str, object], key: str, lists: Iterable[bytes]) -> None:
    """`value`, and under `key` the items of lists that are JSON already."""
    write, separator = sys.stdout.buffer.write, b""
    write(EXACT_JSON.encode({**value, key: []}).removesuffix(b"]}"))
    for one in lists:
        if items := one[1:-1]:
            write(separator + items)
            separator = b","
    write(b"]}\n")


def print_diff(diff: str) -> None:
    colours = {"+": "green", "-": "red", "@": "cyan"}
    say_painted(paint(line, colours.get(line[:1])) for line in diff.splitlines())


def exit_if_faults(faults: Iterable[Problem]) -> None:
    if lines := list(map(str, faults)):
        complain("\n".join(lines))
        raise typer.Exit(2)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """A callback that draws a bar once the work has gone on a moment, or None away from a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    bar = Progress(console=Console(stderr=True), transient=True)
    task, started = bar.add_task(label), time.monotonic()
    with ExitStack() as stack:

        def update(done: int, total: int) -> None:
            if not bar.live.is_started and time.monotonic() - started > _PROGRESS_AFTER:
                stack.enter_context(bar)
            bar.update(task, completed=done, total=total)

        yield update
