"""One repository's pinned values."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content

from govbot.policies.values import spell
from govbot.rules.comparison import CAVEAT
from govbot.rules.history import ValueChange
from govbot.text import plural
from govbot.tui import text
from govbot.tui.background import load
from govbot.tui.screens.page import BACK, Page
from govbot.tui.screens.picker import Choice, Picker
from govbot.tui.screens.what_if import WhatIfDialog
from govbot.tui.text import joined, line
from govbot.tui.themes import LABEL, MUTED
from govbot.tui.views.board import Board
from govbot.tui.views.policies import Pinned, Rates, pinned_values
from govbot.tui.widgets.facts import Entry, Facts
from govbot.tui.widgets.table import Column, Table

_NONE = (
    "This repository pins no values. Put one in a file such as policy/refunds.toml, with a version and "
    "an owner, and read it in a rule as ${refunds.low_max_usd}."
)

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
        Binding("w", "what_if", "What if", id="what_if", tooltip="Try another value on past commits"),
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
        load(
            self, "policies", partial(pinned_values, self.source.store, board, self._repo), self._show_values
        )

    def _show_values(self, rows: list[Pinned]) -> None:
        self.table.when_empty = line(_NONE)
        self.table.show(rows)
        if self._read_by:
            read = [index for index, row in enumerate(rows) if self._read_by in row.value.rules]
            self._read_by = ""
            if read:
                self.table.move_to(read[0])
            elif rows:
                self.notify("That rule reads no pinned value. This page shows all of them.")

    @on(Table.Moved)
    def _describe(self) -> None:
        row = self.table.current
        self.query_one("#about").border_title = line(row.value.name if row else "")
        self.query_one(Facts).show(_about(row) if row else ())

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

    def action_what_if(self) -> None:
        if not (row := self.table.current):
            return
        if self.dashboard.board and self.dashboard.board.work_tree(self._repo):
            self.app.push_screen(WhatIfDialog(self.source, row.policy.name, row.value))
        else:
            self.notify("Trying a value needs the repository's commits. Run govbot in a clone of it.")


def _about(row: Pinned) -> Iterator[Entry]:
    policy, value = row.policy, row.value
    about = (policy.path, f"version {policy.version or 'missing'}", policy.owner or "no owner")
    yield "Value", line(spell(value.value), f"bold {LABEL}")
    yield "Policy", joined(map(line, about))
    yield "Read by", ", ".join(value.rules) or "no rule"
    if value.read_by_decision:
        yield "Decides", line("{if_true} if {test}, else {if_false}".format_map(policy.decision))
    yield from (Content(), line("History", "bold"))
    for change, rates in reversed(row.history):
        yield from _change(change)
        yield from (("", _firing(one)) for one in rates)
    if any(rates for _, rates in row.history):
        yield from (Content(), line(CAVEAT, MUTED))


def _change(change: ValueChange) -> Iterator[Entry]:
    old, new = ("unset" if side is None else spell(side) for side in (change.old, change.new))
    subject = change.subject if change.commit else "not committed"
    yield str(change.day), joined([line(f"{old} → {new}", "bold"), line(subject)])
    about = (f"version {change.version or 'missing'}", change.commit and change.author, change.commit[:10])
    yield "", joined(line(part, MUTED) for part in about)


def _firing(rates: Rates) -> Content:
    before, after = (rate if rate.in_scope else "no runs" for rate in (rates.before, rates.after))
    return Content("\n").join(
        [line(f"Runs in which {rates.slug} fired:"), line(f"{before} before → {after} after", LABEL)]
    )
