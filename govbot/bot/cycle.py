"""One cycle on one repository: fetch, gather, decide, act. `run`, `review` and `prune` all go through it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import partial
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from govbot.checker.own_evidence import gather_own, is_gathered
from govbot.errors import BadInput, ForgeError, GovbotError, RateLimited, describe
from govbot.evidence.gathering import gather_work_tree, gathering_remote
from govbot.evidence.ingest import Ingested
from govbot.git.remote import RECEIPTS_REF
from govbot.lifecycle.fleet import refresh_statuses
from govbot.repository import Repository, repository_of
from govbot.reviews.applying import MayOpen, prune, review
from govbot.reviews.loading import Fetched, NoRules, default_records, fetch
from govbot.reviews.prune.report import quarter_start
from govbot.reviews.review import PlanResult
from govbot.store.cache import Cache
from govbot.store.cycles import record_cycle
from govbot.store.database import Store
from govbot.store.locks import exclusive
from govbot.store.opening import open_store
from govbot.store.repositories import pruned_on, record_prune, revision
from govbot.text import plural
from govbot.work_tree import WorkTree
lazy from govbot.evidence.folding import fold

_SETTLED = Cache("settled", tuple[str, PlanResult])  # a plan that changed nothing, after what it went by


@dataclass
class CycleResult:
    repo: str
    gathered: Ingested
    outcome: PlanResult | None = None
    error: GovbotError | None = None
    is_skipped: bool = False
    is_given: bool = False  # it is the reading of the operator's reports, whose new faults are bad input

    @property
    def exit_status(self) -> int:
        is_bad = self.gathered.failures or (self.is_given and self.gathered.doubts)
        return self.error.exit_status if self.error else BadInput.exit_status if is_bad else 0

    @property
    def problems(self) -> list[str]:
        """A doubt is told once. After that, `status` lists it."""
        return list(map(str, (*self.gathered.failures, *self.gathered.doubts)))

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
        if self.problems:
            parts.append(f"{plural(len(self.problems), 'problem')} with reports")
        return "; ".join(parts) + "."

    def as_data(self) -> dict[str, object]:

        return {
            "repo": self.repo,
            "exit_status": self.exit_status,
            "summary": self.summary,
            "problems": self.problems,
        }


def cycle[T](store: Store, repo: Repository, gathered: Ingested, act: Callable[[Fetched], T]) -> T:
    """Fetch, gather, then decide and act. On a store that is behind, a rule that fires could look silent."""
    repo.deepen()
    if repo.work_tree:  # first, so that it is kept even if the forge is down
        gather_work_tree(store, repo.work_tree, gathered)
    fetched = fetch(store, repo)
    with gathering_remote(store, repo, fetched.tips, gathered):
        if (tip := fetched.tips.default) and not is_gathered(store, repo.name, tip):
            gather_own(store, repo.name, repo.git, tip, default_records(store, repo, tip))
    return act(fetched)


def cycle_here[T](
    work_tree: WorkTree, act: Callable[[Store, Repository, date, Fetched], T], day: date, dry_run: bool
) -> tuple[T, Ingested]:
    """One cycle for a command that a person typed, and what it gathered."""
    repo, gathered = repository_of(work_tree, dry_run), Ingested()
    with open_store(work_tree) as store, exclusive(store, repo.name) as repo.before_writing:
        return cycle(store, repo, gathered, partial(act, store, repo, day)), gathered


def run_cycle(
    store: Store,
    repo: Repository,
    today: date,
    prunes: bool = False,
    may_open: MayOpen | None = None,
) -> CycleResult:
    """One of the bot's cycles, under the repository's lock. An expected failure is recorded and returned."""
    started, result = datetime.now(UTC), CycleResult(repo.name, Ingested())
    try:
        act = partial(_review_if_changed, store, repo, today, prunes, may_open)
        result.outcome = cycle(store, repo, result.gathered, act)
        refuse_unfinished(result.outcome)
    except NoRules as error:
        if repo.work_tree:
            result.error = error
        else:  # an organisation has many such
            result.is_skipped = True
    except GovbotError as error:
        result.error = error
    if not isinstance(result.error, RateLimited):  # held back, so it keeps its place in the queue
        record_cycle(store, repo.name, started, result.exit_status, result.summary, result.is_skipped)
    return result


def refuse_unfinished(outcome: PlanResult) -> None:
    if outcome.faults:
        raise BadInput("\n".join([*outcome.faults, "No rule is lowered or deleted until that is corrected."]))
    if outcome.unanswered:
        raise ForgeError(
            f"The access of {', '.join(outcome.unanswered)} could not be looked up, so their commands wait."
        )


def _review_if_changed(
    store: Store, repo: Repository, today: date, prunes: bool, may_open: MayOpen | None, fetched: Fetched
) -> PlanResult:
    """Review, and prune when it is time. Within a day, the same refs, threads and runs give the same plan."""

    def stamp() -> str:
        threads = [(thread.number, thread.stamp) for thread in fetched.view.threads] if fetched.view else None
        settings = repo.work_tree and repo.work_tree.settings
        state = revision(store, repo.name), settings
        return sha256(msgspec.json.encode([today, prunes, fetched.tips, threads, state])).hexdigest()

    before, settled = stamp(), _SETTLED.get(store, repo.name)
    if settled and settled[0] == before:
        return settled[1]
    outcome = review(store, repo, today, fetched, may_open)
    if prunes and not outcome.faults and _is_time_to_prune(store, repo, fetched, today):
        outcome.reviews += prune(store, repo, today, fetch(store, repo, afresh=True))[1].reviews
        record_prune(store, repo.name, today)
    refresh_statuses(store, today, repo.name)
    outcome.notes = [*outcome.notes, *_fold(repo, fetched)]
    if not outcome.unanswered and not any(one.steps for one in outcome.reviews):
        brief = [replace(one, body="", diff="") for one in outcome.reviews]
        _SETTLED.put(store, repo.name, (before, replace(outcome, reviews=brief)))
    return outcome


def _fold(repo: Repository, fetched: Fetched) -> Iterator[str]:
    """What came of folding the published receipts. A cycle is no worse for it if that fails."""
    tips, is_archived = fetched.tips, fetched.view and fetched.view.archived
    if not tips.receipts or repo.dry_run or is_archived:
        return
    try:
        if files := fold(repo.git, tips.receipts, repo.settings_at(tips.default).fold):
            yield f"Folded {plural(files, 'file')} of {RECEIPTS_REF} into one for each day."
    except GovbotError as error:
        yield f"{RECEIPTS_REF} was not folded, and is as it was: {error}"


def _is_time_to_prune(store: Store, repo: Repository, fetched: Fetched, today: date) -> bool:
    """Whether a quarter has begun since govbot came. A first day's report would have no evidence in it."""
    settings = repo.settings_at(fetched.tips.default)
    last = pruned_on(store, repo.name)
    if not last:
        threads = fetched.view.threads if fetched.view else []
        last = min((thread.created for thread in threads if thread.marker), default=today)
        last = last if settings.review.rolling else date.min
        record_prune(store, repo.name, last)
    return settings.prune.scheduled and last < quarter_start(today, settings.prune.first_month)
