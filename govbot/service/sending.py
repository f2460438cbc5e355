"""Sending a person's decisions as a pull request of their own."""

from collections.abc import Sequence

from govbot.core.decisions import commit_message, decide
from govbot.core.reviews.body import body
from govbot.core.reviews.situation import Situation
from govbot.model.history import Decision
from govbot.model.review import Review
from govbot.service.deciding import refuse_faults
from govbot.service.governed import governed_here
from govbot.service.project import Project
from govbot.service.reviewing.branches import build
from govbot.store.database import Store


def send_decisions(store: Store, project: Project, drafted: Sequence[Decision]) -> str:
    """Returns the pull request's address, or with no forge the local branch. govbot does not tend it."""
    repo, day = governed_here(project), drafted[0].day
    default_branch = repo.forge.about().default_branch if repo.forge else ""
    tips = repo.fetch()
    base, assessment = repo.assess(store, tips, day)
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
    _, edits = repo.edits_at(base, decisions, standings, assessment.ledger, repo.files_at(base, settings))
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
