"""What the full-screen pages share: the title bar, the notices and the footer."""

from typing import TYPE_CHECKING, ClassVar, cast

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, Static

from govbot.service.dashboard.board import Board
from govbot.service.dashboard.source import Source
from govbot.tui.text import joined, line
from govbot.tui.themes import LABEL, MUTED
from govbot.tui.widgets.banner import Banner, tabs

if TYPE_CHECKING:
    from govbot.tui.app import Dashboard

BACK = Binding("escape", "app.pop_screen", "Back", id="back", tooltip="Return to the page before")
OPEN = Binding("enter", "open", "Open", id="open", tooltip="Show the rule under the cursor")

_PAGES = ("rules", "policies", "reviews")
_MOST_NOTICES = 2


class Page(Screen[None]):
    TAB: ClassVar[str]

    @property
    def dashboard(self) -> "Dashboard":
        return cast("Dashboard", self.app)

    @property
    def source(self) -> Source:
        return self.dashboard.source

    def compose(self) -> ComposeResult:
        yield Banner("title")
        yield Static(id="notices")
        yield from self.body()
        yield Footer(compact=True)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def show(self, board: Board) -> None:
        """Called with the first board, and again whenever there is a newer one."""
        raise NotImplementedError

    def repository(self) -> str:
        """The one that the user is looking at."""
        raise NotImplementedError

    def title_of_page(self) -> str:
        return self.repository()

    def on_mount(self) -> None:
        self.show_header()
        if self.dashboard.board:
            self.show(self.dashboard.board)

    def show_header(self) -> None:
        labels = ((f"{key} {page.capitalize()}", f"app.go('{page}')") for key, page in enumerate(_PAGES, 1))
        left = joined([line("govbot", f"bold {LABEL}"), line(self.title_of_page(), "bold")], "  ")
        day = line(f"as of {self.source.day}", "bold" if self.source.as_of else MUTED)
        self.query_one("#title", Banner).show(
            left, joined([tabs(labels, f"app.go('{self.TAB}')"), day], "  ")
        )
        self._show_notices(self.dashboard.notices())

    def _show_notices(self, notices: list[str]) -> None:
        lines = [line(f"! {notice}") for notice in notices[:_MOST_NOTICES]]
        if notices[_MOST_NOTICES:]:
            lines.append(line(f"! and {len(notices) - _MOST_NOTICES:,} more; press ! to read them all"))
        widget, content = self.query_one("#notices", Static), Content("\n").join(lines)
        widget.display = bool(lines)
        if widget.content != content:
            widget.update(content)
