"""Reviews: those that are open, those to come and those that are past."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from govbot.errors import BadInput
from govbot.forge.threads import Thread
from govbot.git.command import Git
from govbot.git.remote import local_branches
from govbot.lifecycle.decisions import still_applies
from govbot.lifecycle.status import Status
from govbot.lifecycle.tracking import Tracking
from govbot.reviews.branches import BRANCHES
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.loading import FORGE_VIEW
from govbot.reviews.prune.contents import report_for
from govbot.reviews.prune.report import PruneReport, upcoming
from govbot.reviews.review import DECISION_BRANCHES, digest
from govbot.rules.history import Action, Life, PastDecision
from govbot.settings.layout import Files
from govbot.store.database import Store
from govbot.tui.views.board import Board
from govbot.tui.views.detail import records_of


def open_pulls(store: Store, repo: str | None = None) -> list[tuple[str, Thread]]:
    """Each with its repository's name. Without `repo`, those of every repository."""
    views = {repo: FORGE_VIEW.get(store, repo)} if repo else FORGE_VIEW.get_all(store)
    threads = ((name, thread) for name, view in sorted(views.items()) if view for thread in view.threads)
    return [
        (name, thread) for name, thread in threads if thread.is_pull and thread.marker and not thread.closed
    ]


def prune_preview(store: Store, tracking: Tracking, files: Files) -> PruneReport:
    """The quarterly prune as it would look today."""
    repo = tracking.repo
    branches = BRANCHES.get(store, repo) or {}
    now = ReviewFacts(
        tracked_rules=tracking.tracked_rules,
        today=tracking.as_of,
        repo=repo,
        records=tracking.records,
        branches={branch.name: branch for branch in branches.values()},
        forge=FORGE_VIEW.get(store, repo),
    )
    return report_for(store, now, files)


class Proposed(NamedTuple):
    """One rule in an open review. A review that holds no known rule has one of these with no slug."""

    repo: str
    slug: str
    action: Action | None
    owner: str | None
    opened: date
    name: str  # such as `#12`
    title: str
    address: str
    is_sent: bool  # by a person, and not opened by govbot


class Coming(NamedTuple):
    week: date
    repo: str
    slug: str
    owner: str | None


def open_reviews(store: Store, board: Board, git: Git | None, repo: str | None) -> list[Proposed]:
    """As the forge was last seen. Without `repo`, those of every repository."""
    pulls = open_pulls(store, repo)
    statuses = _by_repo(board.statuses) if pulls else {}
    found = []
    for name, pull in pulls:
        assert pull.marker
        here, marker = board.work_tree(name), pull.marker
        owners: dict[str, str | None] = {
            life.rule.slug: life.rule.owner for life in (here.records.history.deleted if here else ())
        }
        owners |= {status.slug: status.owner for status in statuses.get(name.lower(), ())}
        slugs = {digest(slug): slug for slug in owners}
        held = [(slugs[key], action) for key, action in marker.rules.items() if key in slugs]
        about = (pull.created, f"#{pull.number}", pull.title, pull.url, marker.kind == "decision")
        rows = [Proposed(name, slug, action, marker.owner or owners[slug], *about) for slug, action in held]
        found += rows or [Proposed(name, "", None, marker.owner, *about)]
    here = board.work_tree(repo) if repo else board.here
    return [*found, *(_on_local_branches(store, here, git) if here and git and not found else ())]


def _on_local_branches(store: Store, here: Tracking, git: Git) -> Iterator[Proposed]:
    """With no forge, reviews are branches."""
    tips = local_branches(git)
    for branch in (BRANCHES.get(store, here.repo) or {}).values():
        is_sent = branch.name.startswith(DECISION_BRANCHES)
        about = ("branch", "A local branch. Merge it to accept it.", branch.name, is_sent)
        for decision in branch.decisions if branch.name in tips else ():
            with suppress(BadInput):  # the work tree has no such rule
                tracked = here.find(decision.slug, deleted_too=decision.action == "restore")
                if still_applies(decision, tracked):
                    rule = (here.repo, decision.slug, decision.action, tracked.status.owner)
                    yield Proposed(*rule, decision.day, *about)


def coming_due(board: Board) -> list[Coming]:
    weeks: defaultdict[date, list[Coming]] = defaultdict(list)
    for repo, statuses in _by_repo(board.statuses).items():
        for one in upcoming(statuses, board.day, board.limits(repo)):
            weeks[one.week] += (Coming(one.week, statuses[0].repo, slug, one.owner) for slug in one.slugs)
    return [coming for week in sorted(weeks) for coming in weeks[week]]


def past_decisions(store: Store, board: Board, repo: str) -> list[tuple[Life, PastDecision]]:
    """Newest first."""
    decided = ((life, past) for life in _lives(store, board, repo) for past in life.decisions)
    return sorted(decided, key=lambda pair: pair[1].decision.day, reverse=True)


def deleted_rules(store: Store, board: Board, repo: str) -> list[Life]:
    """Newest first."""
    return [life for life in reversed(_lives(store, board, repo)) if life.deleted]


def _lives(store: Store, board: Board, repo: str) -> list[Life]:
    records = records_of(store, board, repo)
    return [*records.history.lives.values(), *records.history.deleted] if records else []


def _by_repo(statuses: Sequence[Status]) -> Mapping[str, list[Status]]:
    grouped = defaultdict(list)
    for status in statuses:
        grouped[status.repo.lower()].append(status)
    return grouped
