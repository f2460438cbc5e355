"""`run`: a command exits 0."""

import re

from govbot.builtin_checks.arguments import read_argv, read_seconds
from govbot.builtin_checks.base import Argument, Check, Machine, matches, turn_phase_and_check
from govbot.builtin_checks.events import Event, Finding, Outcome, Prepared, out_of_scope

_LINES_SHOWN = 20
_NOT_STARTED = (126, 127)  # as shells and package scripts exit
# How make, python -m, uv and pnpm say the same, in the last lines of their output.
_NOT_INSTALLED = (
    r"(?m)^make.*\] Error 12[67]$|^\S*python[\d.]*: No module named |^error: Failed to spawn: "
    r"|^(?:\S*/)?(?:ba|da|z)?sh: .*: (?:command )?not found$"
)


def evaluate(rule: Prepared, event: Event, machine: Machine) -> Outcome:
    when = rule.globs.get("when")
    if when and not any(matches(when, path) for change in event.changes for path in change.paths):
        return out_of_scope("Nothing in `when` changed.")
    command = rule.arguments["run"]
    status, output, errors = machine.run(read_argv(command), time_allowed(rule, machine, "run_seconds"))
    says = f"`{command}` exited {status}."
    if status == 0:
        return Outcome("pass", says)
    tail = [*output.splitlines(), *errors.splitlines()][-_LINES_SHOWN:]
    notes = tuple(f"> {line}" for line in tail)
    if status in _NOT_STARTED or re.search(_NOT_INSTALLED, "\n".join(errors.splitlines()[-3:])):
        return Outcome(
            "error", f"{says} A program that it needs is not installed.", (), "not installed", notes
        )
    return Outcome("fail", says, (Finding(""),), f"exit {status}", notes)


def time_allowed(rule: Prepared, machine: Machine, setting: str) -> float:
    given = rule.arguments.get("timeout")
    return read_seconds(given) if given else machine.book.limits[setting]


CHECK = Check(
    evaluate,
    turn_phase_and_check,
    violated_when="a command exits non-zero",
    arguments={
        "run": Argument("command", "the command, run from the root with no shell", "required"),
        "when": Argument("scope", "globs; run it only if one of these changed"),
        "timeout": Argument("timeout", "how long it may take; 5 minutes if absent"),
    },
    not_replayed="it runs code",
    runs_code=True,
)
