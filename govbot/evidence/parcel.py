"""Reducing reports to the files that are published."""

import csv
import io
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from itertools import batched

import msgspec

from govbot.dates import day_of
from govbot.errors import Problem, Unreadable
from govbot.evidence.doubts import Doubt, FewProblems
from govbot.evidence.merging import fold_sessions
from govbot.evidence.reports.context import ReportContext
from govbot.evidence.reports.read import read_report
from govbot.evidence.reports.receipts import as_receipt
from govbot.evidence.runs import Count, Run
from govbot.evidence.sharing import shareable
from govbot.evidence.sources import Report

_TABLE_ROWS = 20_000


@dataclass
class Parcel:
    """What one commit brings to the published ref."""

    by_day: defaultdict[str, set[bytes]] = field(default_factory=lambda: defaultdict(set))  # receipts
    tables: set[bytes] = field(default_factory=set)
    doubts: dict[str, Doubt | None] = field(default_factory=dict)  # by id; None takes one back

    def add(self, evidence: Sequence[Run | Count], tracked: Container[str], root: str) -> None:
        for run in (item for item in evidence if isinstance(item, Run)):
            self.by_day[f"{day_of(run.at):%Y/%m/%d}"].add(receipt_line(shareable(run, tracked, root)))
        self.tables.update(counts_tables(evidence))


def read_evidence(report: Report, context: ReportContext) -> tuple[list[Run | Count], list[Problem]]:
    evidence, problems = [], FewProblems(report.name)
    try:
        with report.open() as stream:
            for item in fold_sessions(read_report(stream, context)):
                if isinstance(item, Problem):
                    problems.add(item)
                else:
                    evidence.append(item)
    except (Unreadable, OSError) as error:
        return [], [report.problem(error)]
    return evidence, problems.listed()


def receipt_line(run: Run) -> bytes:
    return msgspec.json.encode(as_receipt(run)) + b"\n"


def counts_tables(evidence: Iterable[Run | Count]) -> Iterator[bytes]:
    """Several where one would be too large to be read back from git."""
    counts = (item for item in evidence if isinstance(item, Count))
    rows = sorted(
        (datetime.fromtimestamp(c.at, UTC).isoformat(), c.rule, c.violations, c.runs) for c in counts
    )
    for some in batched(rows, _TABLE_ROWS):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([("date", "rule", "violations", "runs"), *some])
        yield text.getvalue().encode()


def name_for(data: bytes) -> str:
    return sha256(data).hexdigest()[:16]
