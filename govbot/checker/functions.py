"""Calling a project's own check, in a process of its own."""

import runpy
import sys
import traceback
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from govbot.builtin_checks.base import CheckError, Machine
from govbot.builtin_checks.events import Event, Finding, Outcome, Prepared, abstain, out_of_scope, verdict
from govbot.builtin_checks.function import function_files
from govbot.builtin_checks.run import time_allowed
from govbot.checker.processes import in_child
from govbot.git.diffs import Change


@dataclass(frozen=True)
class Context:
    """All that a project check is given."""

    slug: str
    arguments: Mapping[str, str | tuple[str, ...]]  # the rule's other fields, with policy values filled in
    root: Path  # of the work tree, which is also the current folder
    changes: tuple[Change, ...]
    commands: tuple[str, ...]
    messages: tuple[str, ...]


@dataclass(frozen=True)
class Violation:
    """Return or yield one for each thing found. The receipt keeps the place, but not the text."""

    text: str
    path: str = ""
    line: int = 0


class NotApplicable(Exception):
    """Raise this if nothing was in the check's scope, so that the run does not count as a pass."""


class Abstain(Exception):
    """Raise this if the input does not settle the matter."""


def call_function(rule: Prepared, event: Event, machine: Machine) -> Outcome:
    name, folder = rule.arguments["check"], machine.book.code_folder
    if not name:
        raise CheckError("no check", "The rule has no check. Name one, or write `check: judgement`.")
    code = {path: data for path, data in machine.trusted(folder).items() if path.endswith(".py")}
    if not (path := function_files(code).get(name)):
        raise CheckError("not found", f"{name} is not built in, and no valid file in {folder}/ defines it.")
    arguments = {key: value for key, value in (rule.arguments | rule.lists).items() if key != "check"}
    commands, messages = tuple(c.line for c in event.commands), tuple(m.text for m in event.messages)
    context = Context(rule.slug, arguments, machine.root, event.changes, commands, messages)
    with TemporaryDirectory(prefix="govbot-") as scratch:
        for relative, data in code.items():
            copy = Path(scratch, relative)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(data)
        call = partial(_call, Path(scratch, path), name, context)
        return in_child(call, machine.root, time_allowed(rule, machine, "function_seconds"))


def _call(file: Path, name: str, context: Context) -> Outcome:
    sys.path.insert(0, str(file.parent))
    try:
        return _outcome(name, runpy.run_path(str(file))[name](context))
    except NotApplicable as reason:
        return out_of_scope(str(reason) or "Nothing was in its scope.")
    except Abstain as reason:
        return abstain("abstained", str(reason) or f"{name} could not decide.")
    except Exception as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)
        ]
        place, kind = f" at {file.name}:{lines[-1]}" if lines else "", type(error).__name__
        return Outcome("error", f"{name} raised {kind}{place}: {error}", code=kind)


def _outcome(name: str, returned: object) -> Outcome:
    if isinstance(returned, bool):
        returned = [] if returned else [Violation("")]
    found = list(returned) if isinstance(returned, Iterable) and not isinstance(returned, str) else [returned]
    violations = [one for one in found if isinstance(one, Violation)]
    if len(violations) < len(found):
        # None above all: a forgotten `return` must not read as a pass.
        return Outcome("error", f"{name} must return True, False or Violations.", code="bad result")
    findings = (Finding(str(one.text), str(one.path), int(one.line)) for one in violations)
    return verdict(findings, f"{name} found a violation.", f"{name} found no violation.")
