"""One rule in full."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalGroup, VerticalScroll

from govbot.rules.history import Action
from govbot.tui import panels, text
from govbot.tui.background import load
from govbot.tui.screens.page import BACK, Page, rule_keys
from govbot.tui.text import joined, line, prose
from govbot.tui.themes import BAD, MUTED
from govbot.tui.views.agenda import Proposed, open_reviews
from govbot.tui.views.board import Board
from govbot.tui.views.detail import Detail, rule_detail
from govbot.tui.widgets.chart import Chart
from govbot.tui.widgets.facts import Facts

_RECENT_VIOLATIONS = 5


class RuleScreen(Page):
    TAB = "rules"
    AUTO_FOCUS = "VerticalScroll"
    BINDINGS: ClassVar[list[BindingType]] = [
        BACK,
        *rule_keys("d", "a", "v", "e", "p"),
        Binding("c", "span", "Chart", id="span", tooltip="Show 30, 90 or 365 days in the chart"),
        Binding("j", "scroll(1)", show=False),
        Binding("k", "scroll(-1)", show=False),
    ]

    def __init__(self, repo: str, slug: str) -> None:
        super().__init__()
        self._repo, self._slug = repo, slug
        self._detail: Detail | None = None

    def repository(self) -> str:
        return self._repo

    def body(self) -> ComposeResult:
        with VerticalScroll():
            yield Facts(entries=[line(self._slug, "bold"), line("Loading…", MUTED)], id="heading")
            with VerticalGroup(id="panels"):
                yield Chart()
                with Container(id="columns"):
                    with VerticalGroup():
                        yield Facts("Rule", id="rule")
                        yield Facts("Open review", id="review")
                        yield Facts("Past decisions", id="decisions")
                    with VerticalGroup():
                        yield Facts("Errors", id="errors")
                        yield Facts("Evidence", id="evidence")
                        yield Facts("Recent violations", id="violations")

    def show(self, board: Board) -> None:
        store, git = self.source.store, self.source.work_tree.git

        def fetch() -> tuple[Detail, list[Proposed]]:
            detail = rule_detail(store, board, self._repo, self._slug, _RECENT_VIOLATIONS)
            proposed = open_reviews(store, board, git, self._repo)
            return detail, [one for one in proposed if one.slug == detail.tracked.rule.slug]

        load(self, "detail", fetch, partial(self._show_detail, board), self._show_failure)

    def _show_detail(self, board: Board, loaded: tuple[Detail, list[Proposed]]) -> None:
        detail, proposed = loaded
        self._detail = detail
        status, deleted, place = detail.tracked.status, detail.tracked.life.deleted, detail.place
        where = line(f"{place.path}:{place.line}" if place else "", MUTED)
        about = joined([text.severity(status), text.owner(status.owner), text.flags(status), where])
        gone = line(f"Deleted on {deleted}. Nothing checks it now. This page shows it as it was then.", BAD)
        why = [gone] if deleted else [*panels.standing(detail), *panels.why(board, status)]
        errors = list(panels.errors(detail))
        contents = {
            "heading": [line(status.slug, "bold"), about, *why],
            "rule": panels.rule(detail),
            "review": [*panels.reviews(proposed)] or [line("None.", MUTED)],
            "decisions": panels.decisions(detail),
            "errors": errors,
            "evidence": panels.evidence(detail),
            "violations": panels.violations(detail),
        }
        for name, entries in contents.items():
            self.query_one(f"#{name}", Facts).show(entries)
        self.query_one("#errors").display = bool(errors)
        self.query_one(Chart).show(detail)
        self.query_one("#panels").display = True

    def _show_failure(self, message: str) -> None:
        self._detail = None
        self.query_one("#heading", Facts).show([line(self._slug, "bold"), prose(message, BAD)])
        self.query_one("#panels").display = False

    def action_span(self) -> None:
        self.query_one(Chart).next_span()

    def action_scroll(self, lines: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=lines, animate=False)

    def action_policy(self) -> None:
        self.dashboard.open_policies(self._repo, self._slug)

    def action_violations(self, first: int = 0) -> None:
        self.dashboard.open_violations(self._repo, self._slug, first)

    def action_edit(self, instruction: bool = False) -> None:
        if self._detail:
            self.dashboard.edit(self._detail.tracked.status, instruction)

    def action_accept(self) -> None:
        if self._detail:
            self.dashboard.accept([self._detail.tracked.status])

    def action_decide(self, action: Action | None = None) -> None:
        if self._detail:
            tracked = self._detail.tracked
            self.dashboard.decide([tracked.status], "restore" if tracked.life.deleted else action)
