"""The built-in checks: one module each, named as in a rule's `check`, that offers a `Check` as `CHECK`."""

from importlib import import_module

from govbot.builtin_checks.base import Check


def find_check(name: str) -> Check:
    """Imported on demand, since a hook needs few of them."""
    check: Check = import_module(f"{__name__}.{name}").CHECK
    return check
