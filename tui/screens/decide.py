"""Deciding, first step: what to do and why."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.widgets import Button, Input, Static

from govbot.lifecycle.editing import Draft
from govbot.lifecycle.status import Status
from govbot.rules.history import WEAKENING, Action
from govbot.rules.rule import Severity
from govbot.text import plural
from govbot.tui import text
from govbot.tui.background import load
from govbot.tui.screens.confirm import Confirm
from govbot.tui.screens.dialog import Dialog
from govbot.tui.text import ACTION_COLOURS, joined, line, prose
from govbot.tui.themes import BAD, MUTED
from govbot.tui.views.source import Source
from govbot.tui.widgets.facts import Facts
from govbot.tui.widgets.table import Column, Table

_MOST_NAMED = 4


class Option(NamedTuple):
    action: Action
    label: str
    effect: str
    to: Severity | None = "info"


_OPTIONS = [
    Option("keep", "Keep", "as it is, for another term"),
    Option("lower", "Lower to info", "words out, and still measured"),
    Option("lower", "Lower to warn", "reported, but no longer blocks", "warn"),
    Option("lower", "Withhold", "words out, at the same severity", None),
    Option("restore", "Restore", "its words and its severity"),
    Option("delete", "Delete", "nothing will measure it afterwards"),
]


class Decide(Dialog[str]):
    """Is dismissed with what was done, in words."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", "Choose", key_display="↑↓"),
    ]

    def __init__(
        self,
        source: Source,
        statuses: Sequence[Status],
        action: Action | None,
        doubts: Callable[[], list[str]],
    ) -> None:
        super().__init__(
            f"Decide on {statuses[0].slug if len(statuses) == 1 else plural(len(statuses), 'rule')}"
        )
        self._source, self._statuses, self._doubts = source, statuses, doubts
        proposals = {status.proposal for status in statuses}
        proposed = proposals.pop() if len(proposals) == 1 else None
        self._suggested = next((option for option in _OPTIONS if option.action == proposed), None)
        self._first = action or proposed or "keep"
        columns: list[Column[Option]] = [
            Column("", 13, lambda option: line(option.label, f"bold {ACTION_COLOURS[option.action]}")),
            Column("", 30, lambda option: line(option.effect, MUTED), grow=1),
            Column("", 8, lambda option: line("proposed" if option == self._suggested else "", "bold")),
        ]
        self.table: Table[Option] = Table(lambda option: option.label, columns)
        self.table.can_focus = False

    def body(self) -> ComposeResult:
        yield from (Facts(entries=self._subject()), self.table)
        yield Static("Reason: a keep needs one; otherwise the evidence is recorded.", classes="hint")
        yield from (Input(placeholder="Why? Enter shows the change.", compact=True), Static(id="message"))
        with HorizontalGroup(classes="buttons"):
            yield Button("Preview", "primary", id="preview", compact=True)
            yield Button("Cancel", action="screen.close", compact=True)

    def _subject(self) -> list[Content]:
        if len(self._statuses) == 1:
            return [line(self._statuses[0].reason)]
        shown = self._statuses[:_MOST_NAMED]
        slugs = (line(status.slug).truncate(44, ellipsis=True) for status in shown)
        proposals = (text.action(status.proposal) or line("not due") for status in shown)
        named = [joined(pair) for pair in zip(slugs, proposals, strict=True)]
        rest = len(self._statuses) - _MOST_NAMED
        return [*named, line(f"and {rest:,} more", MUTED)] if rest > 0 else named

    def on_mount(self) -> None:
        self.table.show(_OPTIONS)
        self.table.move_to([option.action for option in _OPTIONS].index(self._first))

    def action_move(self, rows: int) -> None:
        self.table.action_move(rows)

    @on(Input.Submitted)
    @on(Button.Pressed, "#preview")
    def _draft(self) -> None:
        option, reason = _OPTIONS[self.table.cursor], self.query_one(Input).value
        slugs = [status.slug for status in self._statuses]
        self._say("Working out the change…", MUTED)
        draft = partial(self._source.draft, slugs, option.action, reason, option.to)
        load(self, "draft", draft, partial(self._confirm, option), partial(self._say, style=BAD))

    def _confirm(self, option: Option, draft: Draft) -> None:
        self._say("", MUTED)
        doubts = self._doubts() if option.action in WEAKENING else ()
        cautions = list(dict.fromkeys([*draft.cautions, *doubts]))
        heading = f"{option.label}: {plural(len(draft.decisions), 'rule')}"
        if self.is_active:
            self.app.push_screen(Confirm(heading, self._source, draft, cautions), self._finish)

    def _finish(self, done: str | None) -> None:
        if done:
            self.dismiss(done)

    def _say(self, message: str, style: str) -> None:
        self.query_one("#message", Static).update(prose(message, style))
