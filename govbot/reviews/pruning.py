"""The quarterly prune's pull request."""

from datetime import date

from govbot.repository import Repository
from govbot.reviews.applying import carry_out
from govbot.reviews.loading import Scene, fetch, load_review_facts
from govbot.reviews.plan import plan_prune
from govbot.reviews.prune.contents import report_for, report_path
from govbot.reviews.prune.report import PruneReport, quarter_name
from govbot.reviews.review import PRUNE_BRANCHES, PlanResult
from govbot.rules.loading import editable_files
from govbot.store.database import Store


def prune(store: Store, repo: Repository, today: date) -> tuple[PruneReport, PlanResult]:
    """Once opened, it is tended by the same cycle as any review."""
    scene = load_review_facts(store, repo, fetch(store, repo, afresh=True), today)
    quarter = quarter_name(today, scene.facts.settings.prune.first_month)
    review, _ = plan_prune(scene.facts, quarter)
    report = report_for(
        store, scene.tracking, scene.facts, editable_files(repo.git, scene.base, scene.facts.settings)
    )
    if done := _already_pruned(repo, scene, quarter):
        return report, PlanResult(repo=repo.name, notes=[*repo.notes, done])
    return report, PlanResult(
        repo=repo.name, reviews=carry_out(store, repo, scene, [review]), notes=repo.notes
    )


def _already_pruned(repo: Repository, scene: Scene, quarter: str) -> str:
    facts, branch = scene.facts, PRUNE_BRANCHES + quarter
    if facts.forge and facts.forge.archived:
        return "The repository is archived, so it was left alone."
    for pull, marker in facts.pulls():
        if marker.branch == branch:
            return f"{quarter} has had its prune: {pull.url}"
    if repo.git.entries(scene.base, [path := report_path(facts.settings, quarter)]):
        return f"{quarter} has had its prune: {path}"
    found = facts.branches.get(branch)
    return f"{quarter} has had its prune: {branch}" if found and (found.edited or not facts.forge) else ""
