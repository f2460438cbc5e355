"""The parts of the Reviews page, each as a list of rules under a sentence."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from textual.content import Content

from govbot.lifecycle.measure import WEEKS
from govbot.reviews.prune.formats import outcome, summary
from govbot.reviews.prune.report import RuleLine
from govbot.rules.history import Life, PastDecision
from govbot.text import plural
from govbot.tui import panels, text
from govbot.tui.text import line
from govbot.tui.themes import LABEL, MUTED
from govbot.tui.views import agenda
from govbot.tui.views.agenda import Coming, Proposed, prune_preview
from govbot.tui.views.board import Board
from govbot.tui.views.source import Source
from govbot.tui.widgets.table import Column


@dataclass(frozen=True)
class ReviewsTab[T]:
    lead: str
    rows: Sequence[T]
    columns: Sequence[Column[T]]
    key: Callable[[T], tuple[str, str, Hashable]]  # repository, slug, and what tells its rows apart
    about: Callable[[T], Iterable[Content]]


def _rule_columns(source: Source) -> list[Column[Any]]:
    repo: Column[Any] = Column("Repository", 17, lambda row: line(row.repo, MUTED), grow=2)
    owner: Column[Any] = Column("Owner", 15, lambda row: text.owner(row.owner), grow=2)
    return [Column("Rule", 24, lambda row: line(row.slug), grow=3), repo if source.is_fleet else owner]


def _open(source: Source, board: Board, repo: str) -> ReviewsTab[Proposed]:
    rows = agenda.open_reviews(source.store, board, source.work_tree.git, source.repo)
    count = len({row.address for row in rows})
    return ReviewsTab(
        f"{plural(count, 'open review')}. Merge a review to accept its changes."
        if rows
        else "No open reviews were found. `govbot review` opens one for each owner whose rules are due.",
        rows,
        [
            Column("Review", 6, lambda row: line(row.name, LABEL)),
            Column("Change", 7, lambda row: text.action(row.action)),
            *_rule_columns(source),
            Column("Opened", 10, lambda row: line(row.opened, MUTED)),
        ],
        lambda row: (row.repo, row.slug, row.address),
        lambda row: panels.reviews([row]),
    )


def _coming(source: Source, board: Board, repo: str) -> ReviewsTab[Coming]:
    rows = agenda.coming_due(board)
    return ReviewsTab(
        f"{plural(len(rows), 'rule')} will come due in the next {WEEKS} weeks, if nothing changes.",
        rows,
        [Column("Week of", 10, lambda row: line(row.week, LABEL)), *_rule_columns(source)],
        lambda row: (row.repo, row.slug, None),
        lambda row: [
            line(row.slug, "bold"),
            line(f"It is due in the week of {row.week}. Its owner is {row.owner or 'not known'}."),
        ],
    )


def _decided(source: Source, board: Board, repo: str) -> ReviewsTab[tuple[Life, PastDecision]]:
    rows = agenda.past_decisions(source.store, board, repo)
    return ReviewsTab(
        f"{plural(len(rows), 'decision')} in the history of {repo}.",
        rows,
        [
            Column("Day", 10, lambda row: line(row[1].decision.day, LABEL)),
            Column("Decision", 8, lambda row: text.action(row[1].decision.action)),
            Column("Rule", 28, lambda row: line(row[0].rule.slug), grow=1),
            Column("Reason", 18, lambda row: _reason(row[1]), grow=2),
        ],
        lambda row: (repo, row[0].rule.slug, row[1].commit),
        lambda row: panels.decision(row[1]),
    )


def _reason(past: PastDecision) -> Content:
    return line(f"Reverted on {past.reverted}" if past.reverted else past.decision.reason, MUTED)


def _deleted(source: Source, board: Board, repo: str) -> ReviewsTab[Life]:
    rows = agenda.deleted_rules(source.store, board, repo)
    return ReviewsTab(
        f"{plural(len(rows), 'rule')} deleted from {repo}. Deleted rules are not checked.",
        rows,
        [
            Column("Deleted", 10, lambda life: line(life.deleted, LABEL)),
            Column("Rule", 28, lambda life: line(life.rule.slug), grow=1),
            Column("Text", 28, lambda life: line(life.rule.description, MUTED), grow=2),
        ],
        lambda life: (repo, life.rule.slug, life.deleted),
        lambda life: [part for past in life.decisions[-1:] for part in panels.decision(past)],
    )


def _prune(source: Source, board: Board, repo: str) -> ReviewsTab[RuleLine]:
    here = board.work_tree(repo)
    report = prune_preview(source.store, here, board.files) if here else None
    return ReviewsTab(
        f"{report.quarter}: this is what the prune would do today. {summary(report)}"
        if report
        else f"To see the prune, run `govbot tui` in a clone of {repo}.",
        sorted(report.rules, key=lambda row: not row.change) if report else [],
        [
            Column("Prune", 9, lambda row: text.action(row.change) or line("unchanged", MUTED)),
            Column("Rule", 26, lambda row: line(row.slug), grow=1),
            Column("Runs", 6, lambda row: line(f"{row.runs:,}", MUTED), right=True),
            Column("Violations", 10, lambda row: line(f"{row.violations:,}"), right=True),
            Column(f"Last {WEEKS} weeks", WEEKS, lambda row: text.weeks(row.weeks)),
        ],
        lambda row: (repo, row.slug, None),
        lambda row: [line(outcome(row).capitalize(), "bold"), line(row.reason)],
    )


SECTIONS: dict[str, Callable[[Source, Board, str], ReviewsTab[Any]]] = {
    "Open": _open,
    "Coming due": _coming,
    "Decided": _decided,
    "Deleted": _deleted,
    "Prune": _prune,
}
