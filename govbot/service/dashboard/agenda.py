"""Reviews: those that are open, those to come and those that are past."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from govbot.core.decisions import still_applies
from govbot.core.prune.report import upcoming
from govbot.core.reviews.markers import digest
from govbot.git.remote import local_branches
from govbot.git.repository import Git
from govbot.model.history import Action, Life, PastDecision
from govbot.model.review import Branch
from govbot.model.status import Status
from govbot.service.dashboard.board import Board
from govbot.service.dashboard.detail import ledger_of
from govbot.service.reviewing.remembered import open_pulls
from govbot.service.standings import Assessment
from govbot.store.database import Store
from govbot.store.repositories import recall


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
        slugs = {digest(status.slug): status.slug for status in statuses.get(name.lower(), ())}
        held = [(slugs[key], action) for key, action in pull.marker.rules.items() if key in slugs]
        review = Proposed(
            name, "", None, pull.marker.owner, pull.created, f"#{pull.number}", pull.title, pull.url
        )
        found += [review._replace(slug=slug, action=action) for slug, action in held] or [review]
    here = board.work_tree(repo) if repo else board.here
    return [*found, *(_on_local_branches(store, here, git) if here and git and not found else ())]


def _on_local_branches(store: Store, here: Assessment, git: Git) -> Iterator[Proposed]:
    """With no forge, reviews are branches."""
    standings, tips = {standing.rule.slug: standing for standing in here.standings}, local_branches(git)
    for branch in (recall(store, here.repo, "branches", dict[str, Branch]) or {}).values():
        for decision in branch.decisions if branch.name in tips else ():
            standing = standings.get(decision.slug)
            if standing and still_applies(decision, standing):
                rule = (here.repo, decision.slug, decision.action, standing.status.owner)
                yield Proposed(
                    *rule, decision.day, "branch", "A local branch; merge it to accept.", branch.name
                )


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
    ledger = ledger_of(store, board, repo)
    return [*ledger.history.lives.values(), *ledger.history.deleted] if ledger else []


def _by_repo(statuses: Sequence[Status]) -> Mapping[str, list[Status]]:
    grouped = defaultdict(list)
    for status in statuses:
        grouped[status.repo.lower()].append(status)
    return grouped
