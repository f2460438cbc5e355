"""Bringing a repository's reviews, its prune and its standing issue up to date."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import cache

from govbot.errors import ForgeError
from govbot.git.command import GitError
from govbot.git.trees import CommitFiles
from govbot.instructions.adopt.entries import adopt
from govbot.instructions.loading import instruction_files
from govbot.instructions.stored_statements import read_whole_history
from govbot.repository import Repository
from govbot.reviews import messages
from govbot.reviews.branches import read_branches
from govbot.reviews.examples import examples_of
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.loading import Fetched, fetch, load_review_facts
from govbot.reviews.plan import plan_prune, plan_reviews
from govbot.reviews.prune.contents import report_addition, report_for, report_path
from govbot.reviews.prune.report import PruneReport, quarter_name
from govbot.reviews.review import PRUNE_BRANCHES, Plan, PlanResult, Review, ReviewResult
from govbot.reviews.standing_issue import TITLE, issue_to_write, standing_issue
from govbot.reviews.writer import ReviewWriter
from govbot.rules.compile import refuse_faults
from govbot.rules.loading import editable_files
from govbot.settings.layout import Files
from govbot.store.database import Store

MayOpen = Callable[[Review], bool]


def review(
    store: Store, repo: Repository, today: date, fetched: Fetched, may_open: MayOpen | None = None
) -> PlanResult:
    facts = load_review_facts(store, repo, fetched, today)
    plan = plan_reviews(facts)
    if not fetched.is_fresh and not repo.dry_run and _writes_anything(plan, facts):
        # Nothing is written on the strength of a remembered view.
        facts = load_review_facts(store, repo, fetch(store, repo, afresh=True), today)
        plan = plan_reviews(facts)
    if facts.forge and facts.forge.archived:
        return PlanResult(
            repo=repo.name, notes=[*repo.notes, "The repository is archived, so it was left alone."]
        )
    if may_open:
        _hold_back(plan, may_open)
    shown = carry_out(store, repo, facts, plan.reviews, lambda: _write_issue(repo, plan, facts))
    return PlanResult(
        repo=repo.name,
        reviews=shown,
        waiting=plan.waiting,
        snoozed=plan.snoozed,
        notes=repo.notes,
        unanswered=list(facts.unanswered),
        faults=list(map(str, facts.records.rules.faults)),
    )


def carry_out(
    store: Store,
    repo: Repository,
    facts: ReviewFacts,
    reviews: Sequence[Review],
    last: Callable[[], None] | None = None,
) -> list[ReviewResult]:
    """Write the reviews. Nothing else writes them, so only this knows of a dry run."""
    files = cache(lambda: editable_files(repo.git, facts.base, facts.settings))

    def addition(prune: Review) -> tuple[Files, str]:
        records, today = facts.records, facts.today
        tree = CommitFiles(repo.git, facts.base)
        found = instruction_files(tree, records)
        index, _ = read_whole_history(store, repo.name, repo.git, found, records)
        adoption = adopt(index, records, files(), tree.paths, today)
        return report_addition(report_for(store, facts, files(), repo.git, prune), adoption, records.settings)

    examples = examples_of(store, repo.git, facts)
    writers = [ReviewWriter(repo, facts, files, one, addition, examples) for one in reviews]
    if not repo.dry_run:
        try:
            if repo.forge and (login := repo.forge.client.login).lower() not in facts.accounts:
                repo.note_account(login)
            refusals = [refusal for writer in writers if (refusal := writer.write())]
            if last:
                repo.before_writing()
                last()
            if refusals:
                raise refusals[0]
            if any(one.steps for one in reviews):  # so that the dashboard shows what was just written
                tips = fetch(store, repo, afresh=True).tips
                read_branches(store, repo, facts.base, tips.branches, facts.settings)
        except (ForgeError, GitError) as error:
            unfinished = ((one, writer) for one, writer in zip(reviews, writers, strict=True) if writer.left)
            left = [f"{one.branch}: {', '.join(writer.left)}" for one, writer in unfinished]
            error.add_note(
                f"Left for the next cycle: {'; '.join(left + ['the standing issue'] * bool(last))}."
            )
            raise
    return [writer.shown(in_full=repo.dry_run or not repo.forge) for writer in writers]


def _writes_anything(plan: Plan, facts: ReviewFacts) -> bool:
    return any(one.steps for one in plan.reviews) or issue_to_write(plan, facts) is not None


def _hold_back(plan: Plan, may_open: MayOpen) -> None:
    for held in [one for one in plan.reviews if "open" in one.steps and one.is_capped and not may_open(one)]:
        plan.reviews.remove(held)
        plan.waiting |= {decision.slug: messages.WAITS_FOR_OWNER for decision in held.decisions}


def _write_issue(repo: Repository, plan: Plan, facts: ReviewFacts) -> None:
    body, issue = issue_to_write(plan, facts), standing_issue(facts)
    if repo.forge and body and issue:
        repo.forge.edit(issue, body=body)
    elif repo.forge and body:
        repo.forge.open_issue(TITLE, body)


def prune(store: Store, repo: Repository, today: date, fetched: Fetched) -> tuple[PruneReport, PlanResult]:
    """Open the quarter's pull request. From then on it is tended like any review."""
    facts = load_review_facts(
        store, repo, fetched if fetched.is_fresh else fetch(store, repo, afresh=True), today
    )
    refuse_faults(facts.records.rules)
    quarter = quarter_name(today, facts.settings.prune.first_month)
    review, _ = plan_prune(facts, quarter)
    report = report_for(store, facts, editable_files(repo.git, facts.base, facts.settings), repo.git)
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
