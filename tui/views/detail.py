"""One rule, or one repository's policies, whether from the work tree or from elsewhere in a fleet."""

from dataclasses import dataclass
from datetime import date

from govbot.errors import BadInput
from govbot.evidence.loading import run_groups
from govbot.lifecycle.fleet import stored_standings
from govbot.lifecycle.status import Standing, Violation
from govbot.lifecycle.stored_statuses import RULES_KEY
from govbot.lifecycle.tracking import Assessment, recent_violations
from govbot.rules.pinned import PolicyView, policy_views
from govbot.rules.records import Ledger
from govbot.rules.rule import Place
from govbot.settings.keys import Lifecycle
from govbot.store.database import Store
from govbot.store.repositories import recall
from govbot.tui.views.board import Board


@dataclass(frozen=True)
class Detail:
    standing: Standing
    day: date  # for a deleted rule, its last
    limits: Lifecycle
    place: Place | None
    violations: list[Violation]

    @property
    def is_unread(self) -> bool:
        """Only reports name it."""
        return self.standing.status.severity is None


def rule_detail(store: Store, board: Board, repo: str, slug: str, violations: bool = True) -> Detail:
    ledger, standing = _find(store, board, repo, slug)
    day = min(board.day, standing.life.deleted or board.day)
    return Detail(
        standing,
        day,
        ledger.settings.lifecycle if ledger else Lifecycle(),
        ledger.rules.places.get(standing.rule.slug) if ledger else None,
        recent_violations(store, standing, day) if violations else [],
    )


def _find(store: Store, board: Board, repo: str, slug: str) -> tuple[Ledger | None, Standing]:
    if here := board.work_tree(repo):
        return here.ledger, here.find(slug, deleted_too=True)
    ledger, standings = stored_standings(store, repo, board.day)
    for standing in standings:
        if standing.rule.slug == slug:
            return ledger, standing
    if not ledger:
        raise BadInput(f"No report from {repo} names {slug}.")
    return ledger, Assessment(repo, board.day, ledger, run_groups(store, repo)).find(slug, deleted_too=True)


def ledger_of(store: Store, board: Board, repo: str) -> Ledger | None:
    here = board.work_tree(repo)
    return here.ledger if here else recall(store, repo, RULES_KEY, Ledger)


def policies_of(store: Store, board: Board, repo: str) -> list[PolicyView]:
    ledger = ledger_of(store, board, repo)
    return policy_views(ledger) if ledger else []
