"""Reviews: open, coming and past, deleted rules, and the quarterly prune."""

from functools import partial
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from govbot.tui.background import load
from govbot.tui.screens.page import BACK, OPEN, Page
from govbot.tui.sections import SECTIONS, ReviewsTab
from govbot.tui.text import line, prose
from govbot.tui.themes import BAD, MUTED
from govbot.tui.views.board import Board
from govbot.tui.widgets.banner import Banner, tabs
from govbot.tui.widgets.facts import Facts
from govbot.tui.widgets.table import Table

_NAMES = list(SECTIONS)


class ReviewsScreen(Page):
    TAB = "reviews"
    AUTO_FOCUS = "Table"
    BINDINGS: ClassVar[list[BindingType]] = [
        BACK,
        Binding(
            "left,h",
            "turn(-1)",
            "Previous list",
            priority=True,
            id="previous",
            tooltip="Show the previous list",
        ),
        Binding("right,l", "turn(1)", "Next list", priority=True, id="next", tooltip="Show the next list"),
        OPEN,
    ]

    def __init__(self, repo: str) -> None:
        super().__init__()
        self._repo, self._index = repo, 0
        self._section: ReviewsTab[Any] | None = None
        self.table: Table[Any] = Table(id)

    def repository(self) -> str:
        return self._repo

    def title_of_page(self) -> str:
        spans_fleet = self.source.is_fleet and _NAMES[self._index] in ("Open", "Coming due")
        return "all repositories" if spans_fleet else self._repo

    def body(self) -> ComposeResult:
        self.table.when_empty = line("")
        yield from (Banner("sections"), Facts(id="lead"), self.table, Facts(id="why"))

    def show_header(self) -> None:
        super().show_header()
        labels = ((name, f"screen.section({index})") for index, name in enumerate(_NAMES))
        self.query_one("#sections", Banner).show(tabs(labels, f"screen.section({self._index})"))

    def show(self, board: Board) -> None:
        lead = self.query_one("#lead", Facts)
        if not self._section:
            lead.show([line("Loading…", MUTED)])
        if board.is_whole:
            section = partial(SECTIONS[_NAMES[self._index]], self.source, board, self._repo)
            load(self, "section", section, self._show_section, lambda why: lead.show([prose(why, BAD)]))

    def _show_section(self, section: ReviewsTab[Any]) -> None:
        self._section = section
        self.query_one("#lead", Facts).show([line(section.lead)])
        self.table.key, self.table.columns = section.key, section.columns if section.rows else ()
        self.table.show(section.rows)

    @on(Table.Moved)
    def _describe(self) -> None:
        row = self.table.current
        self.query_one("#why", Facts).show(self._section.about(row) if self._section and row else ())

    def action_turn(self, step: int) -> None:
        self.action_section((self._index + step) % len(_NAMES))

    def action_section(self, index: int) -> None:
        self._index, self._section, self.table.columns = index, None, ()
        self.table.show((), from_top=True)
        self.show_header()
        if self.dashboard.board:
            self.show(self.dashboard.board)

    @on(Table.Chosen)
    def action_open(self) -> None:
        if self._section and (row := self.table.current):
            repo, slug, _ = self._section.key(row)
            if slug:
                self.dashboard.open_rule(repo, slug)
