"""The list of rules, with as many columns as the terminal has room for."""

from functools import partial

from textual.content import Content

from govbot.lifecycle.assess import lacks_evidence
from govbot.lifecycle.measure import WEEKS
from govbot.lifecycle.status import Status
from govbot.tui import text
from govbot.tui.text import joined, line
from govbot.tui.themes import BAD, LABEL, MUTED, NOTABLE, WARNING
from govbot.tui.views.board import ON_TRIAL, Board, is_on_trial
from govbot.tui.widgets.table import Column, Table

ORDER_BY_COLUMN = {
    "Proposal": "most urgent",
    "Repository": "repository",
    "Rule": "rule name",
    "Severity": "highest severity",
    "Owner": "owner",
    "Expires": "soonest expiry",
    "Quiet days": "most quiet days",
    f"Last {WEEKS} weeks": "most violations",
    "Violations": "most violations",
}
_ONE_LINE, _FLEET_EXTRA, _WITH_FIGURES = 134, 40, 176  # terminal widths


class RuleTable(Table[Status]):
    def __init__(self, is_fleet: bool) -> None:
        super().__init__(lambda status: (status.repo, status.slug))
        self.is_fleet = is_fleet
        self.board: Board | None = None

    def redraw(self, offset: float | None = None) -> None:
        if self.board:
            self._choose_columns(self.board, self.size.width)
        super().redraw(offset)

    def _choose_columns(self, board: Board, width: int) -> None:
        proposal: Column[Status] = Column("Proposal", 8, lambda status: text.action(status.proposal))
        rule: Column[Status] = Column("Rule", 30, _slug, grow=4)
        evidence: list[Column[Status]] = [
            Column("Expires", 7, partial(_expiry, board), right=True),
            Column("Quiet days", text.PROGRESS_WIDTH + 7, partial(_quiet, board)),
            Column(f"Last {WEEKS} weeks", WEEKS, lambda status: text.weeks(status.weeks)),
        ]
        if width < _ONE_LINE + _FLEET_EXTRA * self.is_fleet:
            self.columns, self.second_line = [proposal, rule, *evidence], partial(self._about, board)
            return
        columns = [
            proposal,
            rule,
            Column("Severity", 8, text.severity),
            Column("Owner", 15, lambda status: text.owner(status.owner), grow=2),
            *evidence,
            Column("Flags", 20, partial(_flags, board), grow=5),
        ]
        if self.is_fleet:
            columns.insert(1, Column("Repository", 18, lambda status: line(status.repo, MUTED), grow=2))
            columns.append(Column("Violated in", 20, partial(_pooled, board)))
        elif width >= _WITH_FIGURES:
            columns[-1:-1] = [
                Column("Runs", 7, lambda status: line(f"{status.runs_90d:,}", MUTED), right=True),
                Column("Violations", 10, lambda status: line(f"{status.violations_90d:,}"), right=True),
                Column("Last violation", 14, lambda status: line(status.last_fired or "", MUTED)),
            ]
        self.columns, self.second_line = columns, None

    def _about(self, board: Board, status: Status) -> Content:
        """What a narrow terminal has no columns for."""
        repo = line(status.repo if self.is_fleet else "", LABEL).truncate(24, ellipsis=True)
        owner = text.owner(status.owner).truncate(24, ellipsis=True)
        pooled = _pooled(board, status)
        shared = line("violated in", MUTED) + pooled.pad_left(1) if pooled else pooled
        return joined([repo, text.severity(status), owner, _flags(board, status), shared])


def _slug(status: Status) -> Content:
    return line(status.slug, "bold" if status.due else "")


def _expiry(board: Board, status: Status) -> Content:
    if not status.expires_at:
        return Content()
    left = (status.expires_at - board.day).days
    if left < 0:
        return line(f"{-left}d ago", f"bold {BAD}")
    return line(f"in {left}d" if left else "today", f"bold {WARNING}" if "expiring" in status.flags else "")


def _quiet(board: Board, status: Status) -> Content:
    """Days that were counted before a check stopped running are not progress, and are not drawn as such."""
    if "unmeasured" in status.flags:
        return line("no check", MUTED)
    if lacks_evidence(status):
        return line("no evidence", BAD)
    goal = board.limits(status.repo).silent_days
    done = goal if "silent" in status.flags else min(status.quiet_days, goal - 1)
    return Content.assemble(text.progress(done, goal), f"{status.quiet_days:>4}", (f"/{goal}", MUTED))


def _flags(board: Board, status: Status) -> Content:
    if not is_on_trial(status):
        return text.flags(status)
    trial = board.trial(status)
    days = f" {trial.days}/{board.limits(status.repo).info_days}" if trial else ""
    return joined([line(ON_TRIAL + days, f"bold {NOTABLE}"), text.flags(status)], " ")


def _pooled(board: Board, status: Status) -> Content:
    pool = board.pools.get(status.slug)
    return line(f"{pool.firing:,}/{pool.repos:,} repos" if pool else "", MUTED)
