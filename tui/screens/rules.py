"""The first page: every rule, with what needs its owner first."""

from functools import partial
from typing import ClassVar

from msgspec.structs import replace
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input

from govbot.lifecycle.status import Status
from govbot.rules.history import Action
from govbot.text import plural
from govbot.tui.background import load
from govbot.tui.screens.dialog import Ask
from govbot.tui.screens.page import OPEN, Page
from govbot.tui.screens.picker import Choice, Picker
from govbot.tui.screens.preview import Preview
from govbot.tui.text import FLAG_COLOURS, ago, clickable, joined, line
from govbot.tui.themes import LABEL, MUTED, WARNING
from govbot.tui.views.board import Board
from govbot.tui.views.listing import DUE, MINE, ORDERS, Facet, View, arrange, facet_counts, read_owners
from govbot.tui.widgets.banner import Banner
from govbot.tui.widgets.rule_table import ORDER_BY_COLUMN, RuleTable
from govbot.tui.widgets.table import Table

_TYPING_PAUSE = 0.12  # seconds; a fleet is too long to search at every letter
_NO_RULES = "The rule file holds no rules. Write one with `govbot new`, or bring some in with `govbot adopt`."
_NO_REPOSITORIES = (
    "The store is empty. Fill it with `govbot run --fleet FILE` or `govbot ingest PATH`, set "
    "GOVBOT_DATABASE_URL to the one that your scheduler uses, or look around with `govbot demo`."
)


class RulesScreen(Page):
    TAB = "rules"
    AUTO_FOCUS = "RuleTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        OPEN,
        Binding("slash", "search", "Search", id="search", tooltip="Find by name, text, owner or repository"),
        Binding(
            "f", "filter", "Filter", id="filter", tooltip="By flag, severity, owner, category, repository"
        ),
        Binding("m", "mine", "Mine", id="mine", tooltip="Only your rules, or everyone's again"),
        Binding("s", "sort", "Sort", id="sort", tooltip="Choose the order; the same again reverses it"),
        Binding("space", "mark", "Mark", id="mark", tooltip="Mark this rule, to decide on several at once"),
        Binding("d", "decide", "Decide", id="decide", tooltip="Keep, lower, restore or delete"),
        Binding("p", "policy", "Policy", False, id="policy", tooltip="Show the pinned values that it reads"),
        Binding("escape", "clear", "Clear", False, id="clear", tooltip="Drop the search, filters and marks"),
    ]

    view = View()

    def body(self) -> ComposeResult:
        self.table = RuleTable(self.source.is_fleet)
        yield from (Banner("counts"), Banner("view"))
        yield Input(placeholder="Search by name, text, owner or repository", compact=True, id="search")
        yield from (self.table, Preview(self.source))

    def repository(self) -> str:
        status = self.table.current
        return status.repo if status else self.source.work_tree.name

    def title_of_page(self) -> str:
        return self.source.repo or "all repositories"

    def show(self, board: Board) -> None:
        # A fleet's first rules may be from another day, so an unmoved cursor does not follow its rule.
        was_glance = bool(self.table.board and not self.table.board.is_whole)
        self._arrange(from_top=was_glance and not self.table.cursor)

    def _change(self, view: View, from_top: bool = True, delay: float = 0) -> None:
        self.view = view
        self._arrange(from_top, delay)

    def _arrange(self, from_top: bool, delay: float = 0) -> None:
        if board := self.dashboard.board:
            rows = partial(arrange, board, self.view, self.source.me)
            load(self, "rows", rows, partial(self._show_rows, board, from_top), delay=delay)

    def _show_rows(self, board: Board, from_top: bool, rows: list[Status]) -> None:
        nothing = _NO_REPOSITORIES if self.source.is_fleet else _NO_RULES
        empty = "No rule matches. Escape drops the search and filters." if board.statuses else nothing
        self.table.board, self.table.when_empty = board, line(empty if board.is_whole else "Loading…")
        self.table.show(rows, from_top)
        self.show_header()

    def show_header(self) -> None:
        super().show_header()
        if board := self.table.board:
            self.query_one("#counts", Banner).show(_counts(board))
            self.query_one("#view", Banner).show(self._view_in_words(board), _freshness(board))
        elif self.dashboard.notices():
            self.table.when_empty = line("The rules could not be loaded. They appear once that is mended.")
            self.table.redraw()

    def _view_in_words(self, board: Board) -> Content:
        view, marked = self.view, len(self.table.marked)
        if not board.is_whole:
            return line("As last stored; loading the rest…", WARNING)
        narrowing = [*map(str, view.facets), *([f"“{view.search}”"] if view.search else [])]
        shown = f"{len(self.table.rows):,} shown: {', '.join(narrowing)}" if narrowing else ""
        order = f"by {view.order}" + (", reversed" if view.backwards else "")
        return joined(
            [line(f"{marked} marked" if marked else "", "bold"), line(shown, LABEL), line(order, MUTED)]
        )

    @on(Table.Moved)
    def _preview(self) -> None:
        if self.table.board:
            self.query_one(Preview).show(self.table.board, self.table.current)

    def on_resize(self) -> None:
        self.call_after_refresh(self._preview)

    @on(Table.Chosen)
    def action_open(self) -> None:
        if status := self.table.current:
            self.dashboard.open_rule(status.repo, status.slug)

    def action_policy(self) -> None:
        if status := self.table.current:
            self.dashboard.open_policies(status.repo, status.slug)

    def action_search(self) -> None:
        search = self.query_one(Input)
        search.display = True
        self.set_focus(search)

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.value != self.view.search:
            self._change(replace(self.view, search=event.value), delay=_TYPING_PAUSE * self.source.is_fleet)

    @on(Input.Submitted)
    def _leave_search(self) -> None:
        self.set_focus(self.table)
        self.query_one(Input).display = False

    def key_down(self) -> None:
        if isinstance(self.focused, Input):
            self._leave_search()

    def action_clear(self) -> None:
        is_searching = isinstance(self.focused, Input)
        if not is_searching:
            self.table.marked.clear()
        self._change(replace(self.view, search="", facets=self.view.facets if is_searching else ()), False)
        self.query_one(Input).clear()
        self._leave_search()

    def action_filter(self) -> None:
        def offer(counts: dict[Facet, int | None]) -> None:
            choices = [
                Choice(facet, str(facet), "" if n is None else plural(n, "rule"), facet in self.view.facets)
                for facet, n in counts.items()
            ]
            picker.offer(choices)

        if board := self.dashboard.board:
            picker: Picker[Facet] = Picker("Filter", self._toggle)
            self.app.push_screen(picker)
            load(self, "facets", partial(facet_counts, board, self.source.me), offer)

    def action_mine(self) -> None:
        self._toggle(MINE)

    def action_only(self, flag: str) -> None:
        self._toggle(DUE if flag == "due" else Facet("flag", flag))

    def _toggle(self, facet: Facet) -> None:
        if facet == MINE and not self.source.me:
            hint = "Your name and your teams, as rules name their owners. Set GOVBOT_ME to skip this."
            self.app.push_screen(Ask("Whose rules are yours?", hint, "@you, @org/team"), self._introduce)
        else:
            self._change(self.view.toggled(facet))

    def _introduce(self, answer: str | None) -> None:
        self.source.me = read_owners(answer or "")
        if self.source.me:
            self._toggle(MINE)

    def action_sort(self) -> None:
        orders = [order for order in ORDERS if order != "repository" or self.source.is_fleet]
        choices = [Choice(order, order, is_on=order == self.view.order) for order in orders]
        self.app.push_screen(Picker("Sort by", self._sort, choices))

    def on_table_header_clicked(self, event: Table.HeaderClicked) -> None:
        if order := ORDER_BY_COLUMN.get(event.title):
            self._sort(order)

    def _sort(self, order: str) -> None:
        self._change(self.view.sorted_by(order))

    def action_mark(self) -> None:
        if (status := self.table.current) and self.dashboard.may_decide(status):
            self.table.marked ^= {self.table.key(status)}
            self.table.redraw()
            self.table.action_move(1)
            self.show_header()

    def action_decide(self, action: Action | None = None) -> None:
        board, table = self.dashboard.board, self.table
        marked = [s for s in board.statuses if table.key(s) in table.marked] if board and table.marked else []
        if chosen := marked or ([table.current] if table.current else []):
            self.dashboard.decide(chosen, action)


def _counts(board: Board) -> Content:
    totals = board.totals
    counts = {
        "due": totals.due,
        "silent": totals.silent,
        "unobserved": totals.unobserved,
        "broken": totals.broken,
    }
    chips = (
        clickable(
            line(f"{count:,} {name}", f"bold {FLAG_COLOURS.get(name, WARNING)}" if count else MUTED),
            f"screen.only('{name}')",
        )
        for name, count in counts.items()
    )
    return joined([line(plural(totals.rules, "rule"), "bold"), *chips])


def _freshness(board: Board) -> Content:
    data, cycle = board.last_data, board.health.last_success
    parts = (
        f"data arrived {ago(data)}" if data else "no data yet",
        f"cycle {ago(cycle)}" if cycle else "no cycle yet",
    )
    return joined(line(part, MUTED) for part in parts)
