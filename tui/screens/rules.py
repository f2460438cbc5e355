"""The first page: every rule, with what needs its owner first."""

from collections import defaultdict
from functools import partial
from typing import ClassVar

from msgspec.structs import replace
from textual import on
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input

from govbot.lifecycle.status import Status
from govbot.rules.history import Action
from govbot.text import plural
from govbot.tui.background import load
from govbot.tui.screens.dialog import Ask
from govbot.tui.screens.page import OPEN, Page, rule_keys
from govbot.tui.screens.picker import Choice, Picker
from govbot.tui.screens.preview import Preview
from govbot.tui.text import FLAG_COLOURS, ago, clickable, joined, line
from govbot.tui.themes import LABEL, MUTED, NOTABLE, WARNING
from govbot.tui.views.board import ON_TRIAL, Board
from govbot.tui.views.listing import DUE, MINE, ORDERS, TRIAL, Facet, View, arrange, facet_counts, read_owners
from govbot.tui.widgets.banner import Banner
from govbot.tui.widgets.rule_table import ORDER_BY_COLUMN, RuleTable
from govbot.tui.widgets.table import Table

_TYPING_PAUSE = 0.12  # seconds; a fleet is too long to search at every letter
_NO_RULES = (
    "There are no rules yet. Write one with `govbot new`, or track your instructions with `govbot adopt`."
)
_NO_REPOSITORIES = (
    "The database is empty. Fill it with `govbot run --fleet FILE` or `govbot ingest PATH`, or set "
    "GOVBOT_DATABASE_URL to your scheduler's database. To see an example, run `govbot demo`."
)


class RulesScreen(Page):
    TAB = "rules"
    AUTO_FOCUS = "RuleTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        OPEN,
        # With priority, the box has the focus before the next key, which a slow link may bring along.
        Binding(
            "slash",
            "search",
            "Search",
            id="search",
            tooltip="Find by name, text, flag or owner",
            priority=True,
        ),
        Binding("f", "filter", "Filter", id="filter", tooltip="Filter by flag, severity, owner and more"),
        Binding("m", "mine", "Mine", False, id="mine", tooltip="Show only your rules, or all of them again"),
        Binding("s", "sort", "Sort", id="sort", tooltip="Choose the order, or reverse it"),
        Binding("space", "mark", "Mark", id="mark", tooltip="Mark this rule, to decide on several at once"),
        Binding(
            "asterisk", "mark_due", "Mark all due", False, id="all", tooltip="Mark each due rule in the list"
        ),
        *rule_keys("d", "a"),
        Binding("escape", "clear", "Clear", False, id="clear", tooltip="Clear the search, filters and marks"),
    ]

    view = View()

    def body(self) -> ComposeResult:
        self.table = RuleTable(self.source.is_fleet)
        yield from (Banner("counts"), Banner("loads"), Banner("view"))
        yield Input(placeholder="Search by name, text, flag, owner or repository", compact=True, id="search")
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
        empty = (
            "No rule matches. Press Escape to clear the search and filters." if board.statuses else nothing
        )
        self.table.board, self.table.when_empty = board, line(empty if board.is_whole else "Loading…")
        self.table.show(rows, from_top)
        self.show_header()

    def show_header(self) -> None:
        super().show_header()
        if board := self.table.board:
            self.query_one("#counts", Banner).show(_counts(board))
            self.query_one("#loads", Banner).show(_loads(board))
            self.query_one("#loads").display = bool(board.loads)
            self.query_one("#view", Banner).show(self._view_in_words(board), _freshness(board))
        elif self.dashboard.notices():
            self.table.when_empty = line(
                "The rules could not be loaded. They will appear when the problem above is fixed."
            )
            self.table.redraw()

    def _view_in_words(self, board: Board) -> Content:
        view, marked = self.view, len(self.table.marked)
        if not board.is_whole:
            return line("Showing the most urgent rules. Loading the rest…", WARNING)
        narrowing = [*map(str, view.facets), *([f"“{view.search}”"] if view.search else [])]
        shown = f"{len(self.table.rows):,} shown: {', '.join(narrowing)}" if narrowing else ""
        order = f"sorted by {view.order}" + (", reversed" if view.backwards else "")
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

    def action_violations(self) -> None:
        if status := self.table.current:
            self.dashboard.open_violations(status.repo, status.slug)

    def action_edit(self, instruction: bool = False) -> None:
        if status := self.table.current:
            self.dashboard.edit(status, instruction)

    def action_search(self) -> None:
        if (search := self.query_one(Input)) is self.focused:
            raise SkipAction  # it is the slash of a slug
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

    def action_only(self, name: str) -> None:
        self._toggle({"due": DUE, ON_TRIAL: TRIAL}.get(name, Facet("flag", name)))

    def _toggle(self, facet: Facet) -> None:
        if facet == MINE and not self.source.me:
            hint = "Type your user name and your teams. Set GOVBOT_ME to skip this question."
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
        if (status := self.table.current) and self.dashboard.is_here(status):
            self.table.marked ^= {self.table.key(status)}
            self.table.redraw()
            self.table.action_move(1)
            self.show_header()

    def action_mark_due(self) -> None:
        if (board := self.dashboard.board) and board.is_whole:
            due = (status for status in self.table.rows if status.due and board.work_tree(status.repo))
            self.table.marked.update(map(self.table.key, due))
            self.table.redraw()
            self.show_header()

    def action_decide(self, action: Action | None = None) -> None:
        if chosen := self._chosen():
            self.dashboard.decide(chosen, action)

    def action_accept(self) -> None:
        if chosen := self._chosen():
            self.dashboard.accept(chosen)

    def _chosen(self) -> list[Status]:
        """The marked rules, or else the one under the cursor."""
        board, table = self.dashboard.board, self.table
        marked = [s for s in board.statuses if table.key(s) in table.marked] if board and table.marked else []
        return marked or ([table.current] if table.current else [])


def _counts(board: Board) -> Content:
    totals = board.totals
    counts = {
        "due": totals.due,
        "silent": totals.silent,
        "unobserved": totals.unobserved,
        "broken": totals.broken,
    } | ({ON_TRIAL: board.on_trial} if board.is_whole else {})
    colours = FLAG_COLOURS | {ON_TRIAL: NOTABLE}
    chips = (
        clickable(
            line(f"{count:,} {name}", f"bold {colours.get(name, WARNING)}" if count else MUTED),
            f"screen.only('{name}')",
        )
        for name, count in counts.items()
    )
    return joined([line(plural(totals.rules, "rule"), "bold"), *chips])


def _loads(board: Board) -> Content:
    """The largest first, with agents that load the same amount named together."""
    agents = defaultdict(list)
    for agent, its in board.loads.items():
        agents[its.words].append(agent)
    parts = (
        line(plural(words, "word"), "bold") + line(f"({', '.join(agents[words])})", MUTED).pad_left(1)
        for words in sorted(agents, reverse=True)
    )
    return line("Agents load", MUTED) + joined(parts).pad_left(1)


def _freshness(board: Board) -> Content:
    data, cycle = board.last_data, board.health.last_success
    parts = (
        f"data arrived {ago(data)}" if data else "no data yet",
        f"bot ran {ago(cycle)}" if cycle else "bot has not run",
    )
    return joined(line(part, MUTED) for part in parts)
