"""Sending a person's decisions as a pull request of their own."""

from collections.abc import Sequence
from functools import partial

from govbot.forge.threads import Marker, hide
from govbot.lifecycle.decisions import decide, subject_for
from govbot.lifecycle.editing import edits_for
from govbot.repository import repository_of
from govbot.reviews.body import body
from govbot.reviews.branches import read_branches
from govbot.reviews.commits import build, with_prefix
from govbot.reviews.examples import examples_of
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.loading import fetch, track_default_branch
from govbot.reviews.review import DECISION_BRANCHES, Review, digest
from govbot.reviews.writer import ask_owners
from govbot.rules.compile import refuse_faults
from govbot.rules.history import RuleDecision
from govbot.rules.loading import editable_files
from govbot.store.database import Store
from govbot.work_tree import WorkTree


def send_decisions(store: Store, work_tree: WorkTree, drafted: Sequence[RuleDecision]) -> str:
    """Returns the pull request's address, or with no forge the local branch. govbot does not tend it."""
    repo, day = repository_of(work_tree), drafted[0].day
    about = repo.forge.about() if repo.forge else None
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
    branch = f"{DECISION_BRANCHES}{day}-{seal[:8]}"
    if branch not in tips.branches:
        repo.move_branch(branch, commit, None)
    where = f"the local branch {branch}"
    if repo.forge and about:
        deleted = [tracked for tracked in tracked_rules.values() if tracked.life.deleted]
        rules, pages = tracking.tracked_rules, repo.forge.pages(about)
        facts = ReviewFacts(repo.name, tracking.records, rules, day, base, deleted=deleted, pages=pages)
        review = Review(branch=branch, owner=None, decisions=decisions)
        text = hide(body(review, facts, examples_of(store, repo.git, facts)), _marker(review))
        pull = repo.forge.open_pull(branch, about.default_branch, title, text)
        ask_owners(repo.forge, pull, review, facts)
        if settings.review.labels:
            repo.forge.label(pull, settings.review.labels)
        where = pull.url
    read_branches(store, repo, base, fetch(store, repo, afresh=True).tips.branches, settings)  # to list it
    return where


def _marker(review: Review) -> Marker:
    rules = {digest(decision.slug): decision.action for decision in review.decisions}
    return Marker(kind="decision", branch=review.branch, rules=rules)
