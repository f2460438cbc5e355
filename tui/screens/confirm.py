"""Deciding, second step: the change itself, and where it goes."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Button, Static

from govbot.lifecycle.decisions import subject_for, verb
from govbot.lifecycle.editing import Draft
from govbot.text import plural
from govbot.tui.background import load
from govbot.tui.screens.dialog import Dialog
from govbot.tui.text import ACTION_COLOURS, line, prose
from govbot.tui.themes import BAD, GOOD, LABEL, MUTED, WARNING
from govbot.tui.views.source import Source
from govbot.tui.widgets.facts import Entry, Facts

_DIFF_COLOURS = {"+": GOOD, "-": BAD, "@": LABEL}


class Confirm(Dialog[str]):
    """The focus starts on the diff, so that a second Enter confirms nothing."""

    AUTO_FOCUS = "VerticalScroll"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("w", "write", "Write to the work tree"),
        Binding("s", "send", "Send as a pull request"),
        Binding("escape", "close", "Back"),
    ]

    def __init__(self, source: Source, draft: Draft, cautions: Sequence[str], left_out: int) -> None:
        super().__init__(subject_for(draft.decisions))
        self._source, self._draft, self._cautions, self._left_out = source, draft, cautions, left_out
        self._is_busy = False

    def body(self) -> ComposeResult:
        lines = (prose(row, _DIFF_COLOURS.get(row[:1], MUTED)) for row in self._draft.diff.splitlines())
        with VerticalScroll():
            yield from (
                Static(line(f"! {one}", f"bold {WARNING}"), classes="caution") for one in self._cautions
            )
            if len(self._draft.decisions) + self._left_out > 1:
                yield Facts(entries=self._decisions())
            yield Static(Content("\n").join(lines) or "No file needs to change.")
        yield Static(line("Nothing has changed yet.", MUTED), id="message")
        with HorizontalGroup(classes="buttons"):
            yield Button("Write to the work tree", "primary", action="screen.write", compact=True)
            yield Button("Send as a pull request", "primary", action="screen.send", compact=True)
            yield Button("Back", action="screen.close", compact=True)

    def _decisions(self) -> Iterator[Entry]:
        for one in self._draft.decisions:
            to = f" to {one.severity}" if one.severity else ""
            yield line(verb(one), f"bold {ACTION_COLOURS[one.action]}") + line(one.slug + to).pad_left(1)
        if self._left_out:
            yield line(f"Not decided: {plural(self._left_out, 'other marked rule')}.", MUTED)

    def action_write(self) -> None:
        self._carry_out(self._source.write, "Writing…", must_finish=True)

    def action_send(self) -> None:
        self._carry_out(self._source.send, "Sending… Escape closes this, but does not stop the sending.")

    def _carry_out(self, act: Callable[[Draft], str], doing: str, must_finish: bool = False) -> None:
        if self._is_busy:
            return
        self._is_busy = True
        self.query_one("#message", Static).update(doing)
        # It is the app's worker, so that the outcome is told even if this dialog has been left.
        work = partial(act, self._draft)
        load(self.app, "deciding", work, self._done, self._failed, replaces=False, must_finish=must_finish)

    def _done(self, outcome: str) -> None:
        if self.is_attached and self.is_active:
            self.dismiss(outcome)
        else:
            self.app.notify(outcome, markup=False)

    def _failed(self, message: str) -> None:
        self._is_busy = False
        if self.is_attached:
            self.query_one("#message", Static).update(prose(message, BAD))
        else:
            self.app.notify(message, severity="error", markup=False)
