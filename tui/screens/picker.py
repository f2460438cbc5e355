"""Choosing one of many, by arrow keys, by typing part of it or by clicking."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from govbot.tui.screens.dialog import Dialog
from govbot.tui.text import line
from govbot.tui.themes import MUTED
from govbot.tui.widgets.table import Column, Table


@dataclass(frozen=True)
class Choice[T]:
    value: T
    label: str
    note: str = ""
    is_on: bool = False


class Picker[T](Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", "Move", key_display="↑↓"),
    ]

    def __init__(self, heading: str, then: Callable[[T], object], choices: Sequence[Choice[T]] = ()) -> None:
        super().__init__(heading)
        self._then, self._typed = then, ""
        columns: list[Column[Choice[T]]] = [
            Column("", 20, lambda choice: line(choice.label), grow=1),
            Column("", 13, lambda choice: line(choice.note, MUTED), right=True),
        ]
        self.table: Table[Choice[T]] = Table(lambda choice: choice.label, columns)
        self.table.can_focus = False
        self._choices = choices

    def body(self) -> ComposeResult:
        yield from (Input(placeholder="Type to search", compact=True), self.table)

    def on_mount(self) -> None:
        self.offer(self._choices)

    def offer(self, choices: Sequence[Choice[T]]) -> None:
        self._choices = choices
        if choices and self.table.is_attached:
            words = self._typed.lower().split()
            self.table.marked = {choice.label for choice in choices if choice.is_on}
            self.table.when_empty = line("Nothing matches.")
            self.table.show([c for c in choices if all(word in c.label.lower() for word in words)], True)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._typed = event.value
        self.offer(self._choices)

    def action_move(self, rows: int) -> None:
        self.table.action_move(rows)

    @on(Table.Chosen)
    @on(Input.Submitted)
    def action_choose(self) -> None:
        if choice := self.table.current:
            self.dismiss()
            self._then(choice.value)
