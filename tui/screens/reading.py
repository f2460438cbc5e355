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
    "expiring": "Its term is about to end",
    "expired": "Its term has ended; it is still enforced",
    "silent": "It has run for long without firing: unneeded, or obeyed",
    "ineffective": "It only warns, and is broken in a quarter or more of its runs",
    "stale": "It names something that the repository no longer has",
    "duplicate": "The same agents are told it twice",
    "noisy": "It fires often, and is often waived",
    "relapsed": "It fired after it was lowered",
    "unobserved": "No run has checked it lately, which is not silence",
    "broken": "Its check gives only errors, or failed its self-test",
    "unmeasured": "No check can judge it",
    "withheld": "Its words are in no instruction file, so agents are not told it",
    "reworded": "Its instruction changed; `govbot adopt --write` updates its entry",
    "partial": "Its check sees only part of it, so silence proves nothing",
    "unowned": "No owner can be found",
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
    yield "↑ ↓ j k", "Move; also PgUp, PgDn, Home and End. Click a row to move there, and again to open it"
    yield from ((app.get_key_display(binding), binding.tooltip) for binding in described_keys(app.screen))
    yield from (Content(), line("Marks", f"bold {LABEL}"))
    yield "weeks", f"Oldest first: {LEGEND}"
    yield "■■■□□□", "Days on which it ran without firing, out of those that make it silent"
    yield from (Content(), line("Flags", f"bold {LABEL}"))
    yield from _FLAGS.items()


def described_keys(screen: Screen[Any]) -> list[Binding]:
    """One key for each action, which the help and the command palette both list."""
    found: dict[str, Binding] = {}
    for active in screen.active_bindings.values():
        if active.binding.id and active.binding.tooltip:
            found.setdefault(active.binding.action, active.binding)
    return list(found.values())
