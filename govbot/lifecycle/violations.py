"""A rule's latest violations, read from the receipts of the days on which it fired."""

from datetime import date
from functools import reduce

from govbot.evidence.claims import Claims, digests_by_rule
from govbot.evidence.loading import failing_runs
from govbot.evidence.runs import combine
from govbot.lifecycle.standing import standing
from govbot.lifecycle.status import PastViolation, TrackedRule
from govbot.rules.history import History
from govbot.rules.records import Records
from govbot.store.database import Store


def recent_violations(
    store: Store, tracked: TrackedRule, records: Records | None, as_of: date, most: int = 10
) -> list[PastViolation]:
    """Newest first, each from the receipt that gives its run's largest count."""
    claims, slug, history = (
        Claims([tracked.life]),
        tracked.rule.slug,
        records.history if records else History(),
    )
    days = [day.day for day in reversed(tracked.evidence.days) if day.fails]
    found: list[PastViolation] = []
    for day in days:
        by_run: dict[str, PastViolation] = {}
        for run in failing_runs(
            store, tracked.status.repo, day, records.settings.set_aside if records else ()
        ):
            kind = run.checklist
            results = [one for one in run.results if one.violations and claims.on(day, kind.tool, one.rule)]
            named = digests_by_rule(kind, claims).get(slug)
            counts = standing(tracked.life, (), kind.origin, named, None, history, as_of).counts
            if results and kind.origin != "selftest" and counts <= day:
                total, key = reduce(combine, results), run.session or run.subject or run.run_id
                one = PastViolation(
                    run.at, total.violations, total.waived, run.subject, total.detail, kind.origin, run.run_id
                )
                by_run[key] = max(
                    by_run.get(key, one), one, key=lambda v: (v.violations, v.origin != "replayed")
                )
        found += by_run.values()
        if len(found) >= most:
            break
    return found[:most]
