"""Removing a machine's receipts once origin has them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from govbot.errors import GovbotError
from govbot.evidence.parcel import name_for
from govbot.evidence.sources import Report
from govbot.work_tree import WorkTree
lazy from govbot.evidence.ingest import ingest
lazy from govbot.store.opening import open_store

_GOVBOTS_OWN = re.compile(r"(?P<day>\d{4}-\d\d-\d\d)\.jsonl|[0-9a-f]{16}\.(?:jsonl|csv)")


def clear(work_tree: WorkTree, published: Sequence[Report], now: datetime) -> None:
    """Those of earlier days, since today's sessions are still to be folded with their next calls."""
    finished = [report for report in published if _is_finished(report, now)]
    if not finished:
        return
    # This clone may never fetch what it published, and its own figures must stay as they are.
    with suppress(GovbotError, OSError):  # they are kept, and the next publish tries again
        with open_store(work_tree.home) as store:
            problems = ingest(store, finished, work_tree.name, repo_is_fixed=True).problems
        for report in () if problems else finished:
            _remove(Path(report.identity), report)


def _is_finished(report: Report, now: datetime) -> bool:
    own = _GOVBOTS_OWN.fullmatch(Path(report.identity).name)
    return own is not None and (own["day"] or str(report.day(now))) < str(now.astimezone(UTC).date())


def _remove(file: Path, report: Report) -> None:
    """A receipt added before the rename shows in the size. One added after it is written again."""
    aside = file.rename(file.with_stem(name_for(report.stamp.encode())))
    if aside.stat().st_size == report.size:
        aside.unlink()
