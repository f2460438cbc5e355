"""Counting once a report that has findings and no time of its own, however often it is copied.

The same findings may also have come back, and nothing tells that from a copy. So a later sighting is a doubt.
"""

from functools import cache, partial

from govbot.dates import day_of
from govbot.evidence.doubts import Doubt, digest
from govbot.evidence.loading import last_findings
from govbot.evidence.runs import Run
from govbot.store.database import Store


class Copies:
    def __init__(self, store: Store) -> None:
        self._latest = cache(partial(last_findings, store))
        self.doubts: dict[str, list[tuple[str | None, Doubt]]] = {}

    def is_copy(self, run: Run, report: str) -> bool:
        findings, latest = run.subject, self._latest(run.repo)
        before = latest.get(findings, 0)
        if run.run_id != findings or not before:
            latest[findings] = max(before, run.at)
            self.doubts |= {findings: []} if run.at > before else {}
            return False
        if day_of(run.at) > day_of(before):
            cause = (
                f"it has no time of its own, and the same findings as a report of "
                f"{day_of(before)}, so it was "
                "taken for a copy. If it is a new run, give its time with --at"
            )
            fired = tuple(result.rule for result in run.results if result.violations)
            day = day_of(run.at)
            doubt = Doubt(digest((findings, day)), report, cause, day, None, fired, run.checklist.tool)
            self.doubts[findings] = [(run.repo, doubt)]
        return True
