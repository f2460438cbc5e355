"""One rule, or one repository's policies, whether from the work tree or from elsewhere in a fleet."""

from dataclasses import dataclass
from datetime import date
from itertools import islice

from govbot.errors import BadInput
from govbot.lifecycle.fleet import stored_rules
from govbot.lifecycle.status import TrackedRule
from govbot.lifecycle.stored_statuses import DEFAULT_RULES
from govbot.lifecycle.tracking import track
from govbot.lifecycle.violations import FailedRun, failed_runs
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
    records: Records | None  # None if only reports name the rule
    violations: list[FailedRun]  # newest first

    @property
    def limits(self) -> Lifecycle:
        return self.records.settings.lifecycle if self.records else Lifecycle()

    @property
    def place(self) -> Place | None:
        """Of its entry in the rule file."""
        if not self.records or self.tracked.life.deleted:
            return None
        return self.records.rules.places.get(self.tracked.rule.slug)


def rule_detail(store: Store, board: Board, repo: str, slug: str, most_violations: int | None) -> Detail:
    records, tracked = _find(store, board, repo, slug)
    day = min(board.day, tracked.life.deleted or board.day)
    violations = islice(failed_runs(store, tracked, records, day), most_violations)
    return Detail(tracked, day, records, list(violations))


def _find(store: Store, board: Board, repo: str, slug: str) -> tuple[Records | None, TrackedRule]:
    if here := board.work_tree(repo):
        return here.records, here.find(slug, deleted_too=True)
    if records := DEFAULT_RULES.get(store, repo):
        return records, track(store, repo, None, records, board.day).find(slug, deleted_too=True)
    for tracked in stored_rules(store, repo, board.day)[1]:
        if tracked.rule.slug == slug:
            return None, tracked
    raise BadInput(f"No report from {repo} names {slug}.")


def records_of(store: Store, board: Board, repo: str) -> Records | None:
    here = board.work_tree(repo)
    return here.records if here else DEFAULT_RULES.get(store, repo)


def policies_of(store: Store, board: Board, repo: str) -> list[PolicyView]:
    records = records_of(store, board, repo)
    return policy_views(records) if records else []
