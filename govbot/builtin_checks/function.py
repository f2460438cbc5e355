"""Any other name in `check`: a function of the project's own."""

import ast
from collections.abc import Iterable
from contextlib import suppress

from govbot.builtin_checks.arguments import read_occasions
from govbot.builtin_checks.base import Argument, Check, turn_phase_and_check
from govbot.builtin_checks.events import Occasion, Prepared
from govbot.settings.layout import Files


def function_files(code: Files) -> dict[str, str]:
    """The file that defines each function. Nothing is run to find that out."""
    found: dict[str, str] = {}
    for path in sorted(code):
        with suppress(SyntaxError, ValueError, RecursionError):
            for node in ast.parse(code[path]).body:
                if isinstance(node, ast.FunctionDef):
                    found.setdefault(node.name, path)
    return found


def _occasions(rule: Prepared) -> Iterable[Occasion]:
    if not rule.arguments["check"]:
        return ("check",)
    if "on" in rule.arguments and not rule.fault:
        return read_occasions(rule.arguments["on"])
    return turn_phase_and_check(rule)


CHECK = Check(
    lambda rule, event, machine: machine.call_function(rule, event),
    _occasions,
    violated_when="the function says so",
    arguments={
        "on": Argument("occasions", "when it is called"),
        "timeout": Argument("timeout", "how long it may take"),
    },
    not_replayed="it runs code",
    runs_code=True,
)
