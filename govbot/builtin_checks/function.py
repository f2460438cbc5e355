"""Any other name in `check`: a function of the project's own."""

import ast
from collections.abc import Iterable
from contextlib import suppress

from govbot.builtin_checks.base import Check, turn_phase_and_check
from govbot.builtin_checks.events import Occasion, Prepared
from govbot.errors import Unreadable
from govbot.settings.layout import Files

_ON: tuple[Occasion, ...] = ("start", "command", "edit", "stop", "check")


def read_occasions(text: str) -> list[Occasion]:
    names = text.replace(",", " ").lower().split()
    if not names or not set(names) <= set(_ON):
        raise Unreadable(f"is {text!r}", f"List some of {', '.join(_ON)}.")
    return [occasion for occasion in _ON if occasion in names]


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


CHECK = Check(lambda rule, event, machine: machine.call_function(rule, event), _occasions)
