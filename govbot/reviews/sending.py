"""Sending a person's decisions as a pull request of their own."""

from collections.abc import Sequence
from functools import partial

from govbot.lifecycle.deciding import edits_for
from govbot.lifecycle.decisions import commit_message, decide
from govbot.repository import governed_here
from govbot.reviews.body import body
from govbot.reviews.branches import build
from govbot.reviews.facts import Situation
from govbot.reviews.loading import assess_default
from govbot.reviews.review import Review
from govbot.rules.compile import refuse_faults
from govbot.rules.history import Decision
from govbot.rules.loading import editable_files
from govbot.store.database import Store
from govbot.work_tree import Project


def send_decisions(store: Store, project: Project, drafted: Sequence[Decision]) -> str:
    """Returns the pull request's address, or with no forge the local branch. govbot does not tend it."""
    repo, day = governed_here(project), drafted[0].day
    default_branch = repo.forge.about().default_branch if repo.forge else ""
    tips = repo.fetch()
    base, assessment = assess_default(store, repo, tips, day)
    refuse_faults(assessment.ledger.rules)
    settings = assessment.ledger.settings
    standings = {d.slug: assessment.find(d.slug, deleted_too=d.action == "restore") for d in drafted}
    # They were drafted on the work tree, and the default branch may differ from it.
    decisions = [
        decide(
            standings[d.slug],
            d.action,
            day,
            d.reason if d.own_reason else "",
            d.by,
            d.severity,
        )
        for d in drafted
    ]
    title = commit_message(decisions).partition("\n")[0]
    files = editable_files(repo.git, base, settings)
    _, edits = edits_for(
        decisions, standings, assessment.ledger, files, partial(repo.git.file, base), repo.git
    )
    commit, seal = build(repo.git, base, edits, decisions, title)
    branch = f"govbot/decision/{day}-{seal[:8]}"
    if branch not in tips.branches:
        repo.move_branch(branch, commit, None)
    if not repo.forge:
        return f"the local branch {branch}"
    now = Situation(
        assessment.standings, day, settings, deleted=[s for s in standings.values() if s.life.deleted]
    )
    text = body(Review(branch=branch, owner=None, decisions=decisions), now)
    pull = repo.forge.open_pull(branch, default_branch, title, text)
    for owner in sorted({owner for d in decisions if (owner := now.rules[d.slug].status.owner)}):
        repo.forge.ask_for_review(pull, owner)
    return pull.url
