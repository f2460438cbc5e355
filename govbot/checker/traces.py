"""Reading a recorded turn: one tool call a line, as a hook would be sent it."""

import json
from datetime import UTC, datetime

from govbot.builtin_checks.events import Command
from govbot.checker.edits import Edit
from govbot.checker.hooks.payloads import BadPayload, Payload, moment_of, tool_call
from govbot.dates import read_time
from govbot.errors import BadInput, Unreadable
from govbot.text import decode

_FIX = 'Write one object a line, such as {"command": "ls"}, or a hook\'s payload.'


def read_trace(name: str, data: bytes) -> tuple[list[Command], list[tuple[str, Edit]]]:
    """The commands, and each edit after the folder that it was made from."""
    commands, edits, number = [], [], 0
    try:
        for number, line in enumerate(decode(data).split("\n"), 1):  # noqa: B007 (for the message)
            if line.strip() and (step := _step(line)):
                call = tool_call(step)
                commands += [Command(call.command, _time(step))] if call.command is not None else []
                edits += [(str(step.get("cwd") or ""), edit) for edit in call.edits]
    except Unreadable as fault:
        raise BadInput(str(fault.at(name, number))) from None
    except (ValueError, RecursionError, OverflowError, OSError) as error:
        raise BadInput(f"{name}:{number}: this is not a tool call: {error}. {_FIX}") from None
    if not commands and not edits:
        raise BadInput(f"{name} holds no command and no edit. {_FIX}")
    return commands, edits


def _step(line: str) -> Payload | None:
    step = json.loads(line)
    if not isinstance(step, dict) or not step:
        raise BadPayload("it is not an object with a command or a tool_name")
    return step if "hook_event_name" not in step or moment_of(step) == "tool" else None


def _time(step: Payload) -> float | None:
    given = step.get("timestamp") or step.get("started_at")
    if isinstance(given, str):
        return read_time(given).timestamp()
    return datetime.fromtimestamp(given, UTC).timestamp() if isinstance(given, int | float) else None
