"""The quarterly report for a prune, whether it is being opened, rebuilt or only previewed."""

from govbot.git.command import Git
from govbot.instructions.adopt.entries import Adoption
from govbot.lifecycle.fleet import shared_slugs
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.markdown import bullets, code
from govbot.reviews.plan import plan_prune
from govbot.reviews.prune.formats import as_markdown_file, candidates_section, summary
from govbot.reviews.prune.past import read_history
from govbot.reviews.prune.report import PruneHistory, PruneReport, prune_report, quarter_name
from govbot.reviews.review import Review
from govbot.rules.compile import word_counts
from govbot.settings.keys import Settings
from govbot.settings.layout import Files
from govbot.store.database import Store


def report_path(settings: Settings, quarter: str) -> str:
    return f"{settings.prune.folder}/{quarter}.md"


def report_for(
    store: Store, facts: ReviewFacts, files: Files, git: Git | None = None, review: Review | None = None
) -> PruneReport:
    """For the open prune `review`, or without one for the prune as it would be today."""
    quarter = review.quarter if review else quarter_name(facts.today, facts.settings.prune.first_month)
    planned, spared = plan_prune(facts, quarter)
    words, pools = word_counts(files, facts.settings), shared_slugs(store, facts.today)
    rules, review = facts.tracked_rules, review or planned
    history = read_history(git, facts) if git else PruneHistory()
    return prune_report(facts.repo, facts.records, rules, review, spared, words, pools, facts.today, history)


def report_addition(report: PruneReport, adoption: Adoption, settings: Settings) -> tuple[Files, str]:
    """What a prune adds beside its decisions, and the opening of its pull request."""
    path = report_path(settings, report.quarter)
    opening = f"{summary(report)} The full report is {code(path)}."
    news = [f"{code(one.slug)} is new, from {code(one.path)}." for one in adoption.rules]
    news += (f"{code(one.slug)} was {one.what}." for one in adoption.updated)
    if news:
        opening += (
            f"\n\nIt also brings the entries up to date with the instruction files:\n\n{bullets(news, 3_000)}"
        )
    opening = "\n\n".join([opening, *candidates_section(report, 15_000)])
    return {path: as_markdown_file(report).encode(), **adoption.edits}, opening
