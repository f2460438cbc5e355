"""Trying another setting of a pinned value on the repository's commits."""

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Input, Static

from govbot.checker.backtesting import BacktestOptions
from govbot.checker.what_if import WhatIf, what_if
from govbot.policies.values import spell
from govbot.rules.pinned import ValueView
from govbot.text import one_line, shorten
from govbot.tui.background import load
from govbot.tui.screens.dialog import Dialog
from govbot.tui.text import joined, line, prose
from govbot.tui.themes import BAD, GOOD, LABEL, MUTED, WARNING
from govbot.tui.views.source import Source
from govbot.tui.widgets.facts import Entry, Facts

_MOST_COMMITS = 1_000
_MOST_LISTED = 100  # for each rule


class WhatIfDialog(Dialog[None]):
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "close", "Close"),
        Binding("up", "page(-1)", show=False, priority=True),
        Binding("down", "page(1)", "Scroll", priority=True),
    ]

    def __init__(self, source: Source, policy: str, value: ValueView) -> None:
        super().__init__(f"What if {value.name} changed?")
        self._source, self._policy, self._value = source, policy, value
        self._is_replaying = False

    def body(self) -> ComposeResult:
        now = shorten(one_line(spell(self._value.value)), 40)
        hint = f"It is {now} now. Type another value and press Enter. Nothing is saved."
        yield Static(line(hint), classes="hint")
        yield Input(placeholder=now, compact=True)
        with VerticalScroll():
            yield Facts()

    def action_page(self, pages: int) -> None:
        results = self.query_one(VerticalScroll)
        results.scroll_relative(y=pages * (results.size.height - 1), animate=False)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self._is_replaying:  # a replay cannot be stopped, so each further Enter would add a process
            return
        self._is_replaying = True
        self.query_one(Facts).show([line("Replaying the commits…", MUTED)])
        options = BacktestOptions(until=self._source.as_of, most=_MOST_COMMITS)
        work = partial(what_if, self._source.work_tree, [f"{self._value.name}={event.value}"], options)
        load(self, "what if", work, self._show_result, self._show_failure)

    def _show_result(self, found: WhatIf) -> None:
        self._finish([*_result(found), *self._elsewhere(found)])

    def _show_failure(self, failure: str) -> None:
        self._finish([prose(failure, BAD)])

    def _finish(self, entries: list[Entry]) -> None:
        self._is_replaying = False
        self.query_one(Facts).show(entries)
        self.query_one(Input).select_all()  # so that typing replaces it

    def _elsewhere(self, found: WhatIf) -> Iterator[Entry]:
        """What the command line can tell that this dialog does not."""
        setting = f"--set {self._value.name}=…"
        if found.commits == _MOST_COMMITS or any(one.changes[_MOST_LISTED:] for one in found.rules):
            limits = f"This tries the last {_MOST_COMMITS:,} commits and lists at most {_MOST_LISTED}."
            yield line(f"{limits} For all of them, run: govbot backtest {setting}", MUTED)
        if self._value.read_by_decision:
            yield line("To try it on a file of decisions, run:", MUTED)
            yield line(f"govbot policy verify {self._policy} FILE {setting}", LABEL)


def _result(found: WhatIf) -> Iterator[Entry]:
    yield from (line(f"With {value}:") for value in found.set)
    if found.shallow:
        yield line("This clone is shallow, so older commits are missing.", WARNING)
    for rule in found.rules:
        yield from (Content(), line(rule.slug, "bold"), *map(line, rule.sentences(found.commits)))
        for one in rule.changes[:_MOST_LISTED]:
            effect = line(one.effect, BAD if one.would_fail else GOOD)
            yield str(one.day), joined([effect, line(one.commit[:10], LABEL), line(one.title)], "  ")
    yield from (Content(), *map(line, found.notes()))
