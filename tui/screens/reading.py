"""A dialog that is only read, such as the help."""

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import Screen

from govbot.lifecycle.measure import LEGEND
from govbot.tui.screens.dialog import Dialog
from govbot.tui.text import line
from govbot.tui.themes import LABEL
from govbot.tui.widgets.facts import Entry, Facts

_FLAGS = {
    "expiring": "Its term ends soon, so it needs a review",
    "expired": "Its term has ended. It is still enforced",
    "silent": "It has had no violation for a long time. Agents may obey it, or may not need it",
    "on trial": "It is at info and agents are not told it. If nobody breaks it, it can be deleted",
    "ineffective": "It only warns, and agents break it often",
    "stale": "It names something that the repository no longer has",
    "duplicate": "The same agents are told it twice",
    "noisy": "It has many violations, and people often override them",
    "relapsed": "It had a violation after it was lowered",
    "unobserved": "Its check has not run recently, so there is no evidence",
    "broken": "Its check does not work",
    "unmeasured": "It has no check, so only a person can judge it",
    "withheld": "No instruction file states it, so agents are not told it",
    "reworded": "Its instruction has changed. Run `govbot adopt --write` to update its entry",
    "partial": "Its check covers only part of it, so some violations may be missed",
    "unowned": "It has no owner",
}


class Reading(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "close", "Close"),
        Binding("q,question_mark", "close", show=False),
    ]

    def __init__(self, heading: str, entries: Iterable[Entry]) -> None:
        super().__init__(heading)
        self._entries = entries

    def body(self) -> ComposeResult:
        with VerticalScroll():
            yield Facts(entries=self._entries)


def help_entries(app: App[None]) -> Iterator[Entry]:
    """The keys that work on the page in front, then what its words and marks mean."""
    yield line("Keys on this page", f"bold {LABEL}")
    yield "↑ ↓ j k", "Move. PgUp, PgDn, Home and End work too. Click a row to select it, and again to open it"
    yield from ((app.get_key_display(binding), binding.tooltip) for binding in described_keys(app.screen))
    yield from (Content(), line("Marks", f"bold {LABEL}"))
    yield "weeks", f"One mark for each week, oldest first: {LEGEND}"
    yield "■■■□□□", "Quiet days: days checked with no violation, out of the number that makes a rule silent"
    yield from (Content(), line("Flags", f"bold {LABEL}"))
    yield from _FLAGS.items()


def described_keys(screen: Screen[Any]) -> list[Binding]:
    """One key for each action, which the help and the command palette both list."""
    found: dict[str, Binding] = {}
    for active in screen.active_bindings.values():
        if active.binding.id and active.binding.tooltip:
            found.setdefault(active.binding.action, active.binding)
    return list(found.values())
