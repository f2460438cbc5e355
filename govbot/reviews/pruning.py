"""The quarterly prune's pull request."""

from datetime import date

from govbot.repository import Repository
from govbot.reviews.applying import carry_out
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.loading import Fetched, fetch, load_review_facts
from govbot.reviews.plan import plan_prune
from govbot.reviews.prune.contents import report_for, report_path
from govbot.reviews.prune.report import PruneReport, quarter_name
from govbot.reviews.review import PRUNE_BRANCHES, PlanResult
from govbot.rules.loading import editable_files
from govbot.store.database import Store


def prune(store: Store, repo: Repository, today: date, fetched: Fetched) -> tuple[PruneReport, PlanResult]:
    """Open the quarter's pull request. From then on it is tended like any review."""
    facts = load_review_facts(
        store, repo, fetched if fetched.is_fresh else fetch(store, repo, afresh=True), today
    )
    quarter = quarter_name(today, facts.settings.prune.first_month)
    review, _ = plan_prune(facts, quarter)
    report = report_for(store, facts, editable_files(repo.git, facts.base, facts.settings))
    if done := _already_pruned(repo, facts, quarter):
        return report, PlanResult(repo=repo.name, notes=[*repo.notes, done])
    return report, PlanResult(
        repo=repo.name, reviews=carry_out(store, repo, facts, [review]), notes=repo.notes
    )


def _already_pruned(repo: Repository, facts: ReviewFacts, quarter: str) -> str:
    branch = PRUNE_BRANCHES + quarter
    if facts.forge and facts.forge.archived:
        return "The repository is archived, so it was left alone."
    for pull, marker in facts.pulls():
        if marker.branch == branch:
            return f"{quarter} has had its prune: {pull.url}"
    if repo.git.entries(facts.base, [path := report_path(facts.settings, quarter)]):
        return f"{quarter} has had its prune: {path}"
    found = facts.branches.get(branch)
    return f"{quarter} has had its prune: {branch}" if found and (found.edited or not facts.forge) else ""
