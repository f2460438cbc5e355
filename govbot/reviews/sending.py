"""Sending a person's decisions as a pull request of their own."""

from collections.abc import Sequence
from functools import partial

from govbot.lifecycle.decisions import decide, subject_for
from govbot.lifecycle.editing import edits_for
from govbot.repository import repository_of
from govbot.reviews.body import body
from govbot.reviews.commits import build, with_prefix
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.loading import track_default_branch
from govbot.reviews.review import Review, digest
from govbot.reviews.writer import ask
from govbot.rules.compile import refuse_faults
from govbot.rules.history import RuleDecision
from govbot.rules.loading import editable_files
from govbot.store.database import Store
from govbot.work_tree import WorkTree


def send_decisions(store: Store, work_tree: WorkTree, drafted: Sequence[RuleDecision]) -> str:
    """Returns the pull request's address, or with no forge the local branch. govbot does not tend it."""
    repo, day = repository_of(work_tree), drafted[0].day
    default_branch = repo.forge.about().default_branch if repo.forge else ""
    tips = repo.fetch()
    base, tracking = track_default_branch(store, repo, tips, day)
    refuse_faults(tracking.records.rules)
    settings = tracking.records.settings
    tracked_rules = {d.slug: tracking.find(d.slug, deleted_too=d.action == "restore") for d in drafted}
    # They were drafted on the work tree, and the default branch may differ from it.
    reasons = {d.slug: d.reason if d.own_reason else "" for d in drafted}
    decisions = [
        decide(tracked_rules[d.slug], d.action, day, reasons[d.slug], d.by, d.severity) for d in drafted
    ]
    title = with_prefix(subject_for(decisions), settings.review)
    files = editable_files(repo.git, base, settings)
    _, edits = edits_for(
        decisions, tracked_rules, tracking.records, files, partial(repo.git.file, base), repo.git
    )
    commit, seal = build(
        repo, base, edits, decisions, title, f"decision/{digest(decisions[0].slug)}", settings
    )
    branch = f"govbot/decision/{day}-{seal[:8]}"
    if branch not in tips.branches:
        repo.move_branch(branch, commit, None)
    if not repo.forge:
        return f"the local branch {branch}"
    deleted = [tracked for tracked in tracked_rules.values() if tracked.life.deleted]
    facts = ReviewFacts(repo.name, tracking.records, tracking.tracked_rules, day, deleted=deleted)
    text = body(Review(branch=branch, owner=None, decisions=decisions), facts)
    pull = repo.forge.open_pull(branch, default_branch, title, text)
    for owner in sorted({owner for d in decisions if (owner := facts.rules[d.slug].status.owner)}):
        ask(repo.forge, pull, owner)
    if settings.review.labels:
        repo.forge.label(pull, settings.review.labels)
    return pull.url
