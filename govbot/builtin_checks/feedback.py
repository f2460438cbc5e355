"""`feedback`: a log's latest record of a command shows that it exited 0."""

import shlex

import msgspec

from govbot.builtin_checks.arguments import read_argv
from govbot.builtin_checks.base import Argument, Check, Machine, turn_phase
from govbot.builtin_checks.events import Event, Finding, Outcome, Prepared, abstain
from govbot.text import decode


class _Record(msgspec.Struct):
    command: list[str] | str
    exit_code: int | None = None
    started_at: float | str | None = None


def evaluate(rule: Prepared, event: Event, machine: Machine) -> Outcome:
    command, log = rule.arguments["run"], rule.arguments["log"]
    wanted = read_argv(command)
    records: list[tuple[int, _Record]] = []
    damaged = 0
    for number, line in enumerate(decode(machine.read(log) or b"").split("\n"), 1):
        try:
            if line.strip() and _argv(record := msgspec.json.decode(line, type=_Record)) == wanted:
                records.append((number, record))
        except ValueError, RecursionError, msgspec.DecodeError:
            damaged = number
    if damaged > (records[-1][0] if records else 0):
        return abstain(f"{log}:{damaged}", f"{log}:{damaged} cannot be read, and may be the latest record.")
    if not records:
        return Outcome("fail", f"The log has no record of `{command}`.", (Finding("no record", log),))
    if all(isinstance(record.started_at, float) for _, record in records):
        records.sort(key=lambda numbered: numbered[1].started_at or 0)
    number, latest = records[-1]
    if latest.exit_code == 0:
        return Outcome("pass", f"The log says that `{command}` last exited 0.")
    ending = "has no exit code" if latest.exit_code is None else f"exited {latest.exit_code}"
    return Outcome("fail", f"The latest record of `{command}` {ending}.", (Finding(ending, log, number),))


def _argv(record: _Record) -> list[str]:
    return shlex.split(record.command) if isinstance(record.command, str) else record.command


CHECK = Check(
    evaluate,
    turn_phase,
    violated_when="a log does not show that a command last succeeded",
    arguments={
        "run": Argument("command", "the command to look for", "required"),
        "log": Argument(
            "path",
            'a file with a line such as `{"command": "make test", "exit_code": 0}` for each run',
            "required",
        ),
    },
)
