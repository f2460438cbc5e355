"""The built-in checks: one module each, named as in a rule's `check`, that offers a `Check` as `CHECK`."""

from functools import cache
from importlib import import_module

from govbot.builtin_checks.base import Check

BUILT_IN_CHECKS = (
    "paths",
    "added_lines",
    "code",
    "changed_together",
    "message",
    "command",
    "ran",
    "run",
    "fresh_file",
    "feedback",
    "questions",
    "approved",
    "manifest",
    "policy",
    "external",
    "judgement",
)


@cache
def find_check(name: str | None) -> Check:
    """The check of this name, or else a function of the project's. A hook imports only what it needs."""
    check: Check = import_module(f"{__name__}.{name if name in BUILT_IN_CHECKS else 'function'}").CHECK
    return check
