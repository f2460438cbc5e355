"""Reading a repository's runs back, grouped as the lifecycle wants them."""

from collections.abc import Iterator
from functools import lru_cache

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, bindparam, literal_column
from sqlmodel import col, func, select

from govbot.dates import day_of
from govbot.evidence.runs import Checklist, Result, Run, RunGroup
from govbot.store import tables
from govbot.store.database import Store
from govbot.store.repositories import id_of

_RUN, _COUNT = tables.table(tables.StoredRun).c, tables.table(tables.StoredCount).c
_ALIKE = (_RUN.checklist_id, _RUN.version, _RUN.results)
_GROUPS = (
    select(*_ALIKE, func.count())
    .add_columns(func.max(_RUN.at))
    .where(_RUN.repository_id == bindparam("number"))
    .group_by(_RUN.at // literal_column("86400", _RUN.at.type), *_ALIKE)
)
_COUNTS = select(_COUNT.rule, _COUNT.at, _COUNT.runs, _COUNT.violations).where(
    _COUNT.repository_id == bindparam("number")
)
_CHECKLIST = select(tables.StoredChecklist.content).where(tables.StoredChecklist.id == bindparam("number"))
_RESULTS = msgspec.msgpack.Decoder(tuple[Result, ...])


class RunReader:
    """Reads many repositories over one connection, decoding each checklist once."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._checklists: dict[int, Checklist] = {}

    def groups(self, repository: int) -> list[RunGroup]:
        rows = self._connection.execute(_GROUPS, {"number": repository}).all()
        groups = [
            RunGroup(day_of(latest), self.checklist(checklist), version, _results(results), runs, latest)
            for checklist, version, results, runs, latest in rows
        ]
        for rule, at, runs, violations in self._connection.execute(_COUNTS, {"number": repository}):
            groups += _as_groups(rule, at, runs, violations)
        return groups

    def checklist(self, number: int) -> Checklist:
        if number not in self._checklists:
            content = self._connection.execute(_CHECKLIST, {"number": number}).scalar_one()
            self._checklists[number] = msgspec.msgpack.decode(content, type=Checklist)
        return self._checklists[number]


def run_groups(store: Store, repo: str) -> list[RunGroup]:
    with store.reading() as connection:
        number = connection.scalar(select(id_of(repo)))
        return [] if number is None else RunReader(connection).groups(number)


def failing_runs(store: Store, repo: str) -> list[Run]:
    """The runs and counts with violations, newest first, with their details."""
    query = (
        tables.table(tables.StoredRun).select().where(_RUN.repository_id == id_of(repo), _RUN.violations > 0)
    )
    counts = select(_COUNT.rule, _COUNT.at, _COUNT.violations)
    counts = counts.where(_COUNT.repository_id == id_of(repo), col(tables.StoredCount.violations) > 0)
    with store.reading() as connection:
        reader = RunReader(connection)
        runs = []
        for row in connection.execute(query).all():
            checklist, results = reader.checklist(row.checklist_id), _detailed(row.results, row.details)
            runs.append(Run(repo, row.run_id, row.at, checklist, results, "", row.subject))
        runs += (
            Run(repo, "", at, Checklist((rule,)), (Result(rule, "fail", violations),))
            for rule, at, violations in connection.execute(counts)
        )
    return sorted(runs, key=lambda run: (run.at, run.run_id), reverse=True)


def _as_groups(rule: str, at: int, runs: int, violations: int) -> Iterator[RunGroup]:
    """A table does not say how violations spread over its runs, and nothing depends on it."""
    checklist = Checklist((rule,))
    if violations:
        yield RunGroup(day_of(at), checklist, "", (Result(rule, "fail", violations),), 1, at)
    if passes := runs - bool(violations):
        yield RunGroup(day_of(at), checklist, "", (), passes, at)


@lru_cache(maxsize=8_192)
def _results(content: bytes) -> tuple[Result, ...]:
    return _RESULTS.decode(content)


def _detailed(results: bytes, details: bytes) -> tuple[Result, ...]:
    pairs = zip(_results(results), msgspec.msgpack.decode(details), strict=True)
    return tuple(replace(result, detail=detail) for result, detail in pairs)
