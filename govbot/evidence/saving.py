"""Storing runs in bulk, each report whole or not at all, with the same outcome in any order."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, Insert, bindparam, case, tuple_
from sqlmodel import col, delete, select, update

from govbot.evidence.rows import BATCH, Batch, batches
from govbot.evidence.runs import Run
from govbot.store import tables
from govbot.store.database import Store
from govbot.store.repositories import ensure_repositories, id_of
from govbot.store.tables import StoredReport, StoredRepository, table


def ingested_stamps(store: Store, keys: Sequence[str]) -> dict[str, str]:
    stamps: dict[str, str] = {}
    with store.reading() as connection:
        for start in range(0, len(keys), 5_000):
            wanted = col(StoredReport.key).in_(keys[start : start + 5_000])
            stamps.update(
                connection.execute(select(StoredReport.key, StoredReport.stamp).where(wanted)).all()
            )
    return stamps


class RunWriter:
    """Small reports share a transaction, and a large one streams through its own."""

    def __init__(self, store: Store, now: datetime) -> None:
        self._store = store
        self._now = now
        self._waiting = Batch()
        self._stamps: dict[str, str] = {}
        self.changed = 0  # runs and counts that were new, or replaced a lesser copy

    def add(self, report: Iterator[Batch]) -> None:
        """Take in one report. If reading it raises, none of it is kept."""
        first = next(report)
        if len(first) == BATCH:
            self._commit(chain([first], report), {})
            return
        self._waiting.extend(first)
        if len(self._waiting) >= BATCH:
            self.flush()

    def mark_ingested(self, key: str, stamp: str) -> None:
        self._stamps[key] = stamp

    def flush(self) -> None:
        if self._waiting or self._stamps:
            self._commit([self._waiting], self._stamps)
            self._waiting, self._stamps = Batch(), {}

    def write(self, connection: Connection, batches: Iterable[Batch]) -> int:
        """Within the caller's transaction. Gives how many rows changed."""
        ids: dict[str, int] = {}
        changed = 0
        for batch in batches:
            named = {row[0] for rows in (batch.runs, batch.counts) for row in rows}
            ids |= ensure_repositories(self._store, connection, named - ids.keys())
            _execute(connection, self._checklist_insert(), list(batch.checklists.items()))
            for upsert, rows in ((self._run_upsert, batch.runs), (self._count_upsert, batch.counts)):
                changed += _execute(connection, upsert(), [(ids[row[0]],) + row[1:] for row in rows])  # noqa: RUF005
        if changed:
            touch = update(StoredRepository).where(col(StoredRepository.id) == bindparam("number"))
            touch = touch.values(revision=StoredRepository.revision + 1, ingested_at=self._now)
            connection.execute(touch, [{"number": number} for number in sorted(set(ids.values()))])
        return changed

    def _commit(self, batches: Iterable[Batch], stamps: dict[str, str]) -> None:
        with self._store.writing() as connection:
            changed = self.write(connection, batches)
            if stamps:
                marks = [{"key": key, "stamp": stamp} for key, stamp in sorted(stamps.items())]
                self._store.upsert(connection, table(StoredReport), marks)
        self.changed += changed

    def _checklist_insert(self) -> Insert:
        return self._store.insert(table(tables.StoredChecklist)).on_conflict_do_nothing()

    def _run_upsert(self) -> Insert:
        """Of two differing copies of a run, the one with more violations stands, whichever came first."""
        run = table(tables.StoredRun)
        insert = self._store.insert(run)
        order = ("violations", "results", "at", "checklist_id", "version", "subject", "details")
        new, old = (tuple_(*(side[name] for name in order)) for side in (insert.excluded, run.c))
        replacement = {name: insert.excluded[name] for name in order}
        return insert.on_conflict_do_update(index_elements=run.primary_key, set_=replacement, where=new > old)

    def _count_upsert(self) -> Insert:
        counted = table(tables.StoredCount)
        insert = self._store.insert(counted)
        larger = {name: insert.excluded[name] > counted.c[name] for name in ("runs", "violations")}
        return insert.on_conflict_do_update(
            index_elements=counted.primary_key,
            set_={
                name: case((more, insert.excluded[name]), else_=counted.c[name])
                for name, more in larger.items()
            },
            where=larger["runs"] | larger["violations"],
        )


def _execute(connection: Connection, statement: Insert, rows: list[Any]) -> int:
    """Rows go to the driver as tuples in column order, which is several times faster than as dicts."""
    if not rows:
        return 0
    rows.sort(key=itemgetter(0))  # neighbours in the index
    return connection.exec_driver_sql(str(statement.compile(connection)), rows).rowcount


def replace_replays(
    store: Store, repo: str, runs: Sequence[Run], prefix: str, since: int | None, now: datetime
) -> None:
    """Store these in place of earlier replays of the same commits.

    From `since` on they are all there is, so passes of commits that history no longer has go. A hit stays.
    """
    run, repository = tables.StoredRun, tables.StoredRepository
    ours = delete(run).where(col(run.repository_id) == id_of(repo))
    with store.writing() as connection:
        if since is not None:
            earlier = col(run.run_id).startswith(prefix), col(run.at) >= since, col(run.violations) == 0
            connection.execute(ours.where(*earlier))
        for start in range(0, len(runs), BATCH):
            connection.execute(
                ours.where(col(run.run_id).in_([one.run_id for one in runs[start : start + BATCH]]))
            )
        touch = update(repository).where(col(repository.key) == repo.lower())
        connection.execute(touch.values(revision=repository.revision + 1))
        RunWriter(store, now).write(connection, batches(iter(runs)))
