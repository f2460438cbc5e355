"""Beneath the list: why the rule under the cursor stands where it does."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from govbot.lifecycle.status import Status
from govbot.tui import panels
from govbot.tui.background import CURSOR_AT_REST, load
from govbot.tui.text import line, prose
from govbot.tui.views.board import Board
from govbot.tui.views.detail import Detail, rule_detail
from govbot.tui.views.source import Source
from govbot.tui.widgets.chart import Chart
from govbot.tui.widgets.facts import Facts


class Preview(Vertical):
    """A tall terminal also gets the rule's text, chart and evidence."""

    def __init__(self, source: Source) -> None:
        super().__init__()
        self._source = source
        self._why, self._chart = Facts(id="why"), Chart()
        self._rule, self._evidence = Facts("Rule"), Facts("Evidence", id="evidence")
        self._key: tuple[str, str] | None = None

    def compose(self) -> ComposeResult:
        yield self._why
        with Horizontal(id="more"):
            yield from (self._rule, self._chart, self._evidence)

    def show(self, board: Board, status: Status | None) -> None:
        self._why.border_title = line(status.slug if status else "")
        self._why.show(panels.why(board, status) if status else ())
        key = (status.repo, status.slug) if status else None
        if key != self._key:  # one rule's evidence must never stand under another's name
            self._key = key
            self._show_detail(None)
        self.workers.cancel_group(self, "detail")
        if key and self.screen.has_class("-tall"):
            fetch = partial(rule_detail, self._source.store, board, *key, most_violations=0)
            load(self, "detail", fetch, self._show_detail, self._show_failure, delay=CURSOR_AT_REST)

    def _show_detail(self, detail: Detail | None) -> None:
        if detail or self._chart.detail:
            self._chart.show(detail)
            self._rule.show(panels.rule(detail) if detail else ())
            self._evidence.show(panels.evidence(detail) if detail else ())

    def _show_failure(self, message: str) -> None:
        self._rule.show([prose(message)])
