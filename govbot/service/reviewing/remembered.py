"""What the last cycle saw of the forge, for views that must not wait on the network."""

from govbot.core.layout import Files
from govbot.core.reviews.situation import Situation
from govbot.model.prune import PruneReport
from govbot.model.review import Branch, ForgeView, Thread
from govbot.service.gathering import has_unread
from govbot.service.reviewing.looking import VIEW_KEY
from govbot.service.reviewing.reporting import report_for
from govbot.service.standings import Assessment
from govbot.store.database import Store
from govbot.store.repositories import recall, recall_all


def open_pulls(store: Store, repo: str | None = None) -> list[tuple[str, Thread]]:
    """Each with its repository's name. Without `repo`, those of every repository."""
    views = (
        {repo: recall(store, repo, VIEW_KEY, ForgeView)} if repo else recall_all(store, VIEW_KEY, ForgeView)
    )
    threads = ((name, thread) for name, view in sorted(views.items()) if view for thread in view.threads)
    return [
        (name, thread) for name, thread in threads if thread.is_pull and thread.marker and not thread.closed
    ]


def prune_preview(store: Store, assessment: Assessment, files: Files) -> PruneReport:
    """The quarterly prune as it would look today."""
    repo = assessment.repo
    branches = recall(store, repo, "branches", dict[str, Branch]) or {}
    now = Situation(
        standings=assessment.standings,
        today=assessment.as_of,
        settings=assessment.ledger.settings,
        branches={branch.name: branch for branch in branches.values()},
        forge=recall(store, repo, VIEW_KEY, ForgeView),
        unread_sources=has_unread(store, repo),
    )
    return report_for(store, assessment, now, files)
