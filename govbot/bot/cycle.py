"""One cycle on one repository: fetch, ingest, review, and when it is time, prune."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from govbot.checker.own_evidence import gather_own, is_gathered
from govbot.errors import BadInput, ForgeError, GovbotError, RateLimited, describe
from govbot.evidence.gathering import gather_remote, gather_work_tree, has_unread, note_unread
from govbot.evidence.ingest import Ingested
from govbot.lifecycle.fleet import refresh_statuses
from govbot.repository import Repository
from govbot.reviews.applying import MayOpen, review
from govbot.reviews.loading import Fetched, NoRules, default_records, fetch
from govbot.reviews.prune.report import quarter_start
from govbot.reviews.pruning import prune
from govbot.reviews.review import PlanResult
from govbot.store.cycles import record_cycle
from govbot.store.database import Store
from govbot.store.repositories import recall, remember, revision
from govbot.text import plural


@dataclass
class CycleResult:
    repo: str
    gathered: Ingested
    outcome: PlanResult | None = None
    error: GovbotError | None = None
    is_skipped: bool = False

    @property
    def exit_status(self) -> int:
        return self.error.exit_status if self.error else BadInput.exit_status if self.gathered.problems else 0

    @property
    def summary(self) -> str:
        if self.error:
            return describe(self.error)
        if self.is_skipped:
            return "Skipped: its default branch has no rules."
        parts = [plural(self.gathered.new, "new record")]
        if self.outcome:
            changed = sum(bool(one.steps) for one in self.outcome.reviews)
            parts.append(f"{plural(len(self.outcome.reviews), 'review')}, {changed:,} of them changed")
        if self.gathered.problems:
            parts.append(f"{plural(len(self.gathered.problems), 'problem')} with reports")
        return "; ".join(parts) + "."

    def as_data(self) -> dict[str, object]:
        problems = list(map(str, self.gathered.problems))
        return {
            "repo": self.repo,
            "exit_status": self.exit_status,
            "summary": self.summary,
            "problems": problems,
        }


def run_cycle(
    store: Store,
    repo: Repository,
    today: date,
    given_unread: bool = False,
    prunes: bool = False,
    may_open: MayOpen | None = None,
) -> CycleResult:
    """Call it holding the repository's lock. An expected failure is recorded and returned, not raised."""
    started, result = datetime.now(UTC), CycleResult(repo.name, Ingested())
    try:
        note_unread(store, repo.name, "the operator's", given_unread)
        if repo.work_tree:  # first, so that it is kept even if the forge is down
            gather_work_tree(store, repo.work_tree, result.gathered)
        fetched = fetch(store, repo)
        gather_remote(store, repo, fetched.tips, result.gathered)
        if (tip := fetched.tips.default) and not is_gathered(store, repo.name, tip):
            gather_own(store, repo.name, repo.git, tip, default_records(store, repo, tip))
        result.outcome = _review_if_changed(store, repo, fetched, today, prunes, may_open)
        refuse_unanswered(result.outcome)
    except NoRules as error:
        if repo.work_tree:
            result.error = error
        else:  # an organisation has many such
            result.is_skipped = True
    except GovbotError as error:
        result.error = error
    if not isinstance(result.error, RateLimited):  # held back, so it keeps its place in the queue
        unread = " The reports given with --reports could not all be read." * given_unread
        status = result.exit_status or BadInput.exit_status * given_unread
        record_cycle(store, repo.name, started, status, result.summary + unread)
    return result


def refuse_unanswered(outcome: PlanResult) -> None:
    if outcome.unanswered:
        raise ForgeError(
            f"The access of {', '.join(outcome.unanswered)} could not be looked up, so their commands wait."
        )


def _review_if_changed(
    store: Store, repo: Repository, fetched: Fetched, today: date, prunes: bool, may_open: MayOpen | None
) -> PlanResult:
    """Within a day, the same refs, forge activity and runs lead to the same plan."""

    def stamp() -> str:
        threads = [(thread.number, thread.stamp) for thread in fetched.view.threads] if fetched.view else None
        state = (
            revision(store, repo.name),
            has_unread(store, repo.name),
            repo.work_tree and repo.work_tree.settings,
        )
        return sha256(msgspec.json.encode([today, prunes, fetched.tips, threads, state])).hexdigest()

    before, settled = stamp(), recall(store, repo.name, "settled", tuple[str, PlanResult])
    if settled and settled[0] == before:
        return settled[1]
    outcome = review(store, repo, today, fetched, may_open)
    if prunes and _is_time_to_prune(store, repo, fetched, today):
        outcome.reviews += prune(store, repo, today)[1].reviews
        remember(store, repo.name, "pruned", today)
    refresh_statuses(store, today, repo.name)
    if not outcome.unanswered and not any(one.steps for one in outcome.reviews):
        brief = [replace(one, body="", diff="") for one in outcome.reviews]
        remember(store, repo.name, "settled", (before, replace(outcome, reviews=brief)))
    return outcome


def _is_time_to_prune(store: Store, repo: Repository, fetched: Fetched, today: date) -> bool:
    """When a quarter has begun since govbot came. A first day's report would have no evidence in it."""
    settings = repo.settings_at(fetched.tips.default)
    last = recall(store, repo.name, "pruned", date)
    if not last:
        last = (
            min((t.created for t in fetched.view.threads if t.marker), default=today)
            if fetched.view
            else today
        )
        last = last if settings.review.rolling else date.min
        remember(store, repo.name, "pruned", last)
    return settings.prune.scheduled and last < quarter_start(today, settings.prune.first_month)
