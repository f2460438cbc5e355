"""What the full-screen pages share: the title bar, the notices and the footer."""

from collections.abc import Sequence
from typing import ClassVar, Protocol, cast

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, Static

from govbot.lifecycle.status import Status
from govbot.rules.history import Action
from govbot.tui.text import joined, line
from govbot.tui.themes import LABEL, MUTED
from govbot.tui.views.board import Board
from govbot.tui.views.source import Source
from govbot.tui.widgets.banner import Banner, tabs

BACK = Binding("escape", "app.pop_screen", "Back", id="back", tooltip="Go back to the previous page")
OPEN = Binding("enter", "open", "Open", id="open", tooltip="Show the rule under the cursor")

_PAGES = ("rules", "policies", "reviews")
_MOST_NOTICES = 2


def rule_keys(*in_footer: str) -> list[Binding]:
    """What can be done to a rule. The footer has room for only some keys, and the help lists all."""
    keys = [
        ("d", "decide", "Decide", "Keep, lower, restore or delete"),
        ("a", "accept", "Accept", "Accept govbot's proposal, after you see the change"),
        ("v", "violations", "Violations", "Show every violation and its lines"),
        ("e", "edit", "Edit", "Open the rule's entry in $EDITOR"),
        ("i", "edit(True)", "Instruction", "Open the rule's instruction in $EDITOR"),
        ("p", "policy", "Policy", "Show the pinned values that the rule uses"),
    ]
    return [
        Binding(key, action, name, key in in_footer, id=name.lower(), tooltip=tooltip)
        for key, action, name, tooltip in keys
    ]


class Host(Protocol):
    """What a page asks of the dashboard that shows it."""

    source: Source
    board: Board | None

    def notices(self) -> list[str]: ...
    def open_rule(self, repo: str, slug: str) -> None: ...
    def open_policies(self, repo: str, read_by: str) -> None: ...
    def open_violations(self, repo: str, slug: str, first: int = 0) -> None: ...
    def edit(self, status: Status, instruction: bool) -> None: ...
    def is_here(self, status: Status) -> bool: ...
    def accept(self, statuses: Sequence[Status]) -> None: ...
    def decide(self, statuses: Sequence[Status], action: Action | None) -> None: ...


class Page(Screen[None]):
    TAB: ClassVar[str]

    @property
    def dashboard(self) -> Host:
        return cast(Host, self.app)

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
            lines.append(line(f"! and {len(notices) - _MOST_NOTICES:,} more. Press ! to read them all."))
        widget, content = self.query_one("#notices", Static), Content("\n").join(lines)
        widget.display = bool(lines)
        if widget.content != content:
            widget.update(content)
