"""A rule's violations, read from the receipts of the days on which it fired."""

from collections.abc import Iterable, Iterator
from datetime import date
from functools import reduce
from itertools import islice
from typing import NamedTuple

from govbot.evidence.claims import Claims, digests_by_rule
from govbot.evidence.loading import failing_runs
from govbot.evidence.runs import Result, Run, combine
from govbot.lifecycle.standing import standing
from govbot.lifecycle.status import PastViolation, TrackedRule
from govbot.rules.history import History
from govbot.rules.records import Records
from govbot.store.database import Store


class FailedRun(NamedTuple):
    """The receipt that gives a run's largest count for one rule, and that rule's result in it."""

    run: Run
    result: Result

    @property
    def is_replayed(self) -> bool:
        return self.run.checklist.origin == "replayed"


def failed_runs(
    store: Store, tracked: TrackedRule, records: Records | None, as_of: date
) -> Iterator[FailedRun]:
    """Newest first. Each day is read only when it is reached."""
    claims, slug = Claims([tracked.life]), tracked.rule.slug
    history, set_aside = (records.history, records.settings.set_aside) if records else (History(), ())

    def failures_on(day: date) -> Iterator[FailedRun]:
        for run in failing_runs(store, tracked.status.repo, day, set_aside):
            kind = run.checklist
            results = [one for one in run.results if one.violations and claims.on(day, kind.tool, one.rule)]
            if results and kind.origin != "selftest":
                named = digests_by_rule(kind, claims).get(slug)
                if standing(tracked.life, (), kind.origin, named, None, history, as_of).counts <= day:
                    yield FailedRun(run, reduce(combine, results))

    for day in reversed(tracked.evidence.days):
        if day.fails:
            yield from _one_for_each_run(failures_on(day.day))


def _one_for_each_run(receipts: Iterable[FailedRun]) -> Iterable[FailedRun]:
    by_run: dict[str, FailedRun] = {}
    for one in receipts:
        key = one.run.session or one.run.subject or one.run.run_id
        by_run[key] = max(
            by_run.get(key, one), one, key=lambda it: (it.result.violations, not it.is_replayed)
        )
    return by_run.values()


def recent_violations(
    store: Store, tracked: TrackedRule, records: Records | None, as_of: date, most: int = 10
) -> list[PastViolation]:
    return [
        PastViolation(
            run.at, its.violations, its.waived, run.subject, its.detail, run.checklist.origin, run.run_id
        )
        for run, its in islice(failed_runs(store, tracked, records, as_of), most)
    ]
