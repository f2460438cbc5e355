"""All of one rule's violations, with the one under the cursor opened."""

from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll

from govbot.lifecycle.offending_lines import Offence
from govbot.lifecycle.violations import FailedRun
from govbot.tui import violation_panel
from govbot.tui.background import CURSOR_AT_REST, load
from govbot.tui.screens.page import BACK, Page
from govbot.tui.text import line, prose
from govbot.tui.themes import BAD, MUTED
from govbot.tui.views.board import Board
from govbot.tui.views.detail import Detail, rule_detail
from govbot.tui.widgets.banner import Banner
from govbot.tui.widgets.facts import Facts
from govbot.tui.widgets.table import Column, Table

_COLUMNS: list[Column[FailedRun]] = [
    Column("Time (UTC)", 16, lambda one: line(violation_panel.when(one), MUTED)),
    Column("Commit", 10, violation_panel.where),
    Column("First place", 20, lambda one: line(one.result.detail), grow=3),
    Column("Count", 5, lambda one: line(f"{one.result.violations:,}"), right=True),
    Column("Agent", 8, lambda one: line(one.run.agent, MUTED), grow=1),
]


class ViolationsScreen(Page):
    TAB = "rules"
    AUTO_FOCUS = "Table"
    BINDINGS: ClassVar[list[BindingType]] = [
        BACK,
        Binding(
            "enter",
            "app.focus_next",
            "Scroll the list or the lines",
            id="lines",
            tooltip="Switch the arrow keys between the list and the lines",
        ),
    ]

    def __init__(self, repo: str, slug: str, first: int = 0) -> None:
        super().__init__()
        self._repo, self._slug, self._first = repo, slug, first
        self._detail: Detail | None = None
        self._opened: FailedRun | None = None
        self.table: Table[FailedRun] = Table(lambda one: one.run.run_id, _COLUMNS)

    def repository(self) -> str:
        return self._repo

    def body(self) -> ComposeResult:
        yield Banner("position")
        with Container(id="split"):
            yield self.table
            with VerticalScroll(id="violation"):
                yield Facts()

    def show(self, board: Board) -> None:
        fetch = partial(rule_detail, self.source.store, board, self._repo, self._slug, most_violations=None)
        load(self, "violations", fetch, self._show_all, self._show_failure)

    def _show_all(self, detail: Detail) -> None:
        self.table.when_empty = line("No violation of this rule is recorded.")
        self.table.show(detail.violations)
        if not self._detail:
            self.table.move_to(self._first)
        self._detail = detail

    @on(Table.Moved)
    def _open(self) -> None:
        one, table = self.table.current, self.table
        position = f"{table.cursor + 1:,} of {len(table.rows):,} runs with a violation" if one else ""
        self.query_one("#position", Banner).show(line(self._slug, "bold"), line(position, MUTED))
        self.query_one("#violation").display = bool(one)
        if one and self._detail and one != self._opened:
            self._opened = one
            self._show_one(one, None)
            find = partial(self.source.offence, self._detail, one)
            load(self, "lines", find, partial(self._show_one, one), self._show_failure, delay=CURSOR_AT_REST)

    def _show_one(self, one: FailedRun, offence: Offence | None) -> None:
        if one == self.table.current:  # one violation's lines must never stand under another
            panel = self.query_one("#violation", VerticalScroll)
            panel.border_title = line(violation_panel.when(one))
            panel.scroll_home(animate=False)
            self.query_one(Facts).show(violation_panel.about(one, offence))

    def _show_failure(self, message: str) -> None:
        self.query_one(Facts).show([prose(message, BAD)])
