"""One repository's pinned values."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content

from govbot.policies.values import spell
from govbot.rules.history import ValueChange
from govbot.rules.pinned import PolicyView, ValueView
from govbot.text import plural
from govbot.tui import text
from govbot.tui.background import load
from govbot.tui.screens.page import BACK, Page
from govbot.tui.screens.picker import Choice, Picker
from govbot.tui.text import joined, line
from govbot.tui.themes import LABEL, MUTED
from govbot.tui.views.board import Board
from govbot.tui.views.detail import policies_of
from govbot.tui.widgets.facts import Entry, Facts
from govbot.tui.widgets.table import Column, Table

_NONE = (
    "This repository pins no values. Put one in a file such as policy/refunds.toml, with a version and "
    "an owner, and read it in a rule as ${refunds.low_max_usd}."
)


class Pinned(NamedTuple):
    policy: PolicyView
    value: ValueView


_COLUMNS: list[Column[Pinned]] = [
    Column("Name", 20, lambda row: line(row.value.name, "bold"), grow=2),
    Column("Value", 10, lambda row: line(spell(row.value.value), LABEL), grow=2),
    Column("Version", 10, lambda row: line(row.policy.version or "missing"), grow=1),
    Column("Owner", 15, lambda row: text.owner(row.policy.owner), grow=1),
    Column("Read by", 9, lambda row: line(plural(len(row.value.rules), "rule"), MUTED)),
]


class PoliciesScreen(Page):
    TAB = "policies"
    AUTO_FOCUS = "Table"
    BINDINGS: ClassVar[list[BindingType]] = [
        BACK,
        Binding("enter", "open", "Open its rule", id="reader", tooltip="Show a rule that reads this value"),
    ]

    def __init__(self, repo: str, read_by: str = "") -> None:
        super().__init__()
        self._repo, self._read_by = repo, read_by
        self.table: Table[Pinned] = Table(lambda row: row.value.name, _COLUMNS)

    def repository(self) -> str:
        return self._repo

    def body(self) -> ComposeResult:
        yield self.table
        with VerticalScroll(id="about"):
            yield Facts()

    def show(self, board: Board) -> None:
        load(self, "policies", partial(policies_of, self.source.store, board, self._repo), self._show_values)

    def _show_values(self, policies: list[PolicyView]) -> None:
        rows = [Pinned(policy, value) for policy in policies for value in policy.values]
        self.table.when_empty = line(_NONE)
        self.table.show(rows)
        if self._read_by:
            read = [index for index, row in enumerate(rows) if self._read_by in row.value.rules]
            self._read_by = ""
            if read:
                self.table.move_to(read[0])
            elif rows:
                self.notify("That rule reads no pinned value. These are all there are.")

    @on(Table.Moved)
    def _describe(self) -> None:
        row = self.table.current
        self.query_one("#about").border_title = line(row.value.name if row else "")
        self.query_one(Facts).show(_about(*row) if row else ())

    @on(Table.Chosen)
    def action_open(self) -> None:
        if not (row := self.table.current):
            return
        slugs, open_rule = row.value.rules, partial(self.dashboard.open_rule, self._repo)
        if len(slugs) > 1:
            self.app.push_screen(Picker("Read by", open_rule, [Choice(slug, slug) for slug in slugs]))
        elif slugs:
            open_rule(slugs[0])
        else:
            self.notify("No rule reads this value.")


def _about(policy: PolicyView, value: ValueView) -> Iterator[Entry]:
    yield "Value", line(spell(value.value), f"bold {LABEL}")
    yield "Version", policy.version or "missing"
    yield "Owner", policy.owner or "nobody"
    yield "File", policy.path
    yield "Read by", ", ".join(value.rules) or "no rule"
    if value.read_by_decision:
        yield "Decides", spell(policy.decision)
    yield from (Content(), line("History", "bold"))
    yield from ((str(change.day), _change(change)) for change in reversed(value.changes))


def _change(change: ValueChange) -> Content:
    old, new = ("unset" if side is None else spell(side) for side in (change.old, change.new))
    by = f"{change.author} {change.commit[:10]}" if change.commit else "not committed"
    return joined(
        [line(f"{old} → {new}"), line(f"version {change.version or 'missing'}", MUTED), line(by, MUTED)]
    )
