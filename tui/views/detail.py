"""One rule, or one repository's policies, whether from the work tree or from elsewhere in a fleet."""

from dataclasses import dataclass
from datetime import date

from govbot.errors import BadInput
from govbot.lifecycle.fleet import stored_rules
from govbot.lifecycle.status import PastViolation, TrackedRule
from govbot.lifecycle.stored_statuses import DEFAULT_RULES
from govbot.lifecycle.tracking import track
from govbot.lifecycle.violations import recent_violations
from govbot.rules.pinned import PolicyView, policy_views
from govbot.rules.records import Records
from govbot.rules.rule import Place
from govbot.settings.keys import Lifecycle
from govbot.store.database import Store
from govbot.tui.views.board import Board


@dataclass(frozen=True)
class Detail:
    tracked: TrackedRule
    day: date  # for a deleted rule, its last
    limits: Lifecycle
    place: Place | None
    violations: list[PastViolation]

    @property
    def is_unread(self) -> bool:
        """Only reports name it."""
        return self.tracked.status.severity is None


def rule_detail(store: Store, board: Board, repo: str, slug: str, violations: bool = True) -> Detail:
    records, tracked = _find(store, board, repo, slug)
    day = min(board.day, tracked.life.deleted or board.day)
    return Detail(
        tracked,
        day,
        records.settings.lifecycle if records else Lifecycle(),
        records.rules.places.get(tracked.rule.slug) if records else None,
        recent_violations(store, tracked, records, day) if violations else [],
    )


def _find(store: Store, board: Board, repo: str, slug: str) -> tuple[Records | None, TrackedRule]:
    if here := board.work_tree(repo):
        return here.records, here.find(slug, deleted_too=True)
    records, tracked_rules = stored_rules(store, repo, board.day)
    for tracked in tracked_rules:
        if tracked.rule.slug == slug:
            return records, tracked
    if not records:
        raise BadInput(f"No report from {repo} names {slug}.")
    return records, track(store, repo, None, records, board.day).find(slug, deleted_too=True)


def records_of(store: Store, board: Board, repo: str) -> Records | None:
    here = board.work_tree(repo)
    return here.records if here else DEFAULT_RULES.get(store, repo)


def policies_of(store: Store, board: Board, repo: str) -> list[PolicyView]:
    records = records_of(store, board, repo)
    return policy_views(records) if records else []
