"""The order of a turn's edits and commands, for `ran` rules. The text of a command is never written down."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from govbot.builtin_checks.events import Event, Step
from govbot.builtin_checks.ran import steps_of
from govbot.checker.machine import LocalMachine
from govbot.checker.state import session_file, state_path


def note_call(machine: LocalMachine, session: str, event: Event) -> None:
    """In one appended line, since an agent and its subagents may call at once."""
    steps = steps_of(machine.book.rules, (*event.commands, *event.changes))
    with suppress(OSError), state_path(machine.root, session_file(session, "steps")).open("a") as file:
        file.write(json.dumps([machine.now, steps]) + "\n")


def with_steps(event: Event, machine: LocalMachine, session: str, began: float) -> Event:
    """At the end of a turn. What a shell wrote is placed by its file's time.

    A command counts from when the next call was made, so that a formatter's own writes come before it.
    """
    calls = sorted((call for call in _calls(machine.root, session) if call[0] >= began), key=lambda c: c[0])
    if not calls:  # the hooks did not see this turn
        return event
    paths = {path for change in event.changes for path in change.paths}
    timed = [(_written(machine.root / path, began), 0, Step(path)) for path in sorted(paths)]
    for (at, steps), (ended, _) in zip(calls, [*calls[1:], (math.inf, [])], strict=True):
        timed += ((at, 2, step) for step in steps if step.edited in paths)
        timed += ((ended, 1, step) for step in steps if step.satisfies)
    ordered = tuple(step for *_, step in sorted(timed, key=lambda one: one[:2]))
    return event._replace(occasions=event.occasions | {"turn"}, steps=ordered)


def _calls(root: Path, session: str) -> Iterator[tuple[float, list[Step]]]:
    file = root / ".govbot" / session_file(session, "steps")
    for line in file.read_bytes().splitlines() if file.is_file() else ():
        with suppress(ValueError, TypeError):  # torn by a crash
            at, steps = json.loads(line)
            yield at, [Step(*step) for step in steps]


def _written(file: Path, otherwise: float) -> float:
    return file.stat().st_mtime if file.exists() else otherwise
