"""The quarterly prune's pull request."""

from datetime import date

from govbot.repository import Governed
from govbot.reviews.applying import carry_out
from govbot.reviews.loading import Scene, look, survey
from govbot.reviews.plan import plan_prune
from govbot.reviews.prune.contents import report_for, report_path
from govbot.reviews.prune.report import PruneReport, quarter_name
from govbot.reviews.review import PRUNE_BRANCHES, Outcome
from govbot.rules.loading import editable_files
from govbot.store.database import Store


def prune(store: Store, repo: Governed, today: date) -> tuple[PruneReport, Outcome]:
    """Once opened, it is tended by the same cycle as any review."""
    scene = survey(store, repo, look(store, repo, afresh=True), today)
    quarter = quarter_name(today, scene.now.settings.prune.first_month)
    review, _ = plan_prune(scene.now, quarter)
    report = report_for(
        store, scene.assessment, scene.now, editable_files(repo.git, scene.base, scene.now.settings)
    )
    if done := _already_pruned(repo, scene, quarter):
        return report, Outcome(repo=repo.name, notes=[*repo.notes, done])
    return report, Outcome(repo=repo.name, reviews=carry_out(store, repo, scene, [review]), notes=repo.notes)


def _already_pruned(repo: Governed, scene: Scene, quarter: str) -> str:
    now, branch = scene.now, PRUNE_BRANCHES + quarter
    if now.forge and now.forge.archived:
        return "The repository is archived, so it was left alone."
    for pull, marker in now.pulls():
        if marker.branch == branch:
            return f"{quarter} has had its prune: {pull.url}"
    if repo.git.entries(scene.base, [path := report_path(now.settings, quarter)]):
        return f"{quarter} has had its prune: {path}"
    found = now.branches.get(branch)
    return f"{quarter} has had its prune: {branch}" if found and (found.edited or not now.forge) else ""
