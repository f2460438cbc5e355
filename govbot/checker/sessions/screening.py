"""Ruling out many edits at once, since nearly all of them break no rule."""

import re
from collections.abc import Iterable

from govbot.builtin_checks.events import Event, Prepared
from govbot.git.diffs import Change

_DROPPED = re.compile(r"(?m)^-.*\n?")


def can_screen(rule: Prepared) -> bool:
    """Whether it goes by names and single lines, so that what it finds in one edit it finds among many."""
    return rule.check in ("paths", "added_lines")


def is_plain(change: Change) -> bool:
    return change.patch is not None and not change.moved_from


def all_together(changes: Iterable[Change]) -> Event:
    """Without the lines that they remove, which would excuse lines that another edit adds."""
    patches: dict[str, list[str]] = {}
    for change in changes:
        patches.setdefault(change.path, []).append(change.patch or "")
    joined = (Change(path, _DROPPED.sub("", "".join(parts))) for path, parts in patches.items())
    return Event(frozenset({"edit"}), tuple(joined))
