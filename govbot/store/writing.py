"""Storing runs in bulk, each report whole or not at all, with the same outcome in any order."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from hashlib import sha256
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import msgspec
from sqlalchemy import Connection, Insert, bindparam, case, tuple_
from sqlmodel import col, select, update

from govbot.model.evidence import Checklist, Count, Run
from govbot.store import tables
from govbot.store.database import Store
from govbot.store.repositories import ensure_repositories
from govbot.store.tables import Ingested, Repository, table

_BATCH = 5_000
_ENCODE = msgspec.msgpack.Encoder().encode
_NOTHING = bytearray(_ENCODE([]))  # sqlite3 binds a bytearray at once, but seeks an adapter for bytes


def ingested_stamps(store: Store, keys: Sequence[str]) -> dict[str, str]:
    stamps: dict[str, str] = {}
    with store.reading() as connection:
        for start in range(0, len(keys), 5_000):
            wanted = col(Ingested.key).in_(keys[start : start + 5_000])
            stamps.update(connection.execute(select(Ingested.key, Ingested.stamp).where(wanted)).all())
    return stamps


class RunWriter:
    """Small reports share a transaction, and a large one streams through its own."""

    def __init__(self, store: Store, now: datetime) -> None:
        self._store = store
        self._now = now
        self._waiting: list[Run | Count] = []
        self._stamps: dict[str, str] = {}
        self.changed = 0  # runs and counts that were new, or replaced a lesser copy

    def add(self, report: Iterator[Run | Count]) -> None:
        """Take in one report. If reading it raises, none of it is kept."""
        first = list(islice(report, _BATCH))
        if len(first) == _BATCH:
            self._commit(chain([first], iter(lambda: list(islice(report, _BATCH)), [])), {})
            return
        self._waiting += first
        if len(self._waiting) >= _BATCH:
            self.flush()

    def mark_ingested(self, key: str, stamp: str) -> None:
        self._stamps[key] = stamp

    def flush(self) -> None:
        if self._waiting or self._stamps:
            self._commit([self._waiting], self._stamps)
            self._waiting, self._stamps = [], {}

    def _commit(self, batches: Iterable[list[Run | Count]], stamps: dict[str, str]) -> None:
        ids: dict[str, int] = {}
        known: set[Checklist] = set()
        changed = 0
        with self._store.writing() as connection:
            for batch in batches:
                ids |= ensure_repositories(
                    self._store, connection, {item.repo for item in batch} - ids.keys()
                )
                runs = [item for item in batch if isinstance(item, Run)]
                counts = [item for item in batch if isinstance(item, Count)]
                new = {run.checklist for run in runs} - known
                self._write_checklists(connection, new)
                known |= new
                changed += _execute(connection, self._run_upsert(), [_run_row(r, ids[r.repo]) for r in runs])
                rows = [(ids[c.repo], c.rule, c.at, c.runs, c.violations) for c in counts]
                changed += _execute(connection, self._count_upsert(), rows)
            if changed:
                touch = update(Repository).where(col(Repository.id) == bindparam("number"))
                touch = touch.values(revision=Repository.revision + 1, ingested_at=self._now)
                connection.execute(touch, [{"number": number} for number in sorted(set(ids.values()))])
            if stamps:
                marks = [{"key": key, "stamp": stamp} for key, stamp in sorted(stamps.items())]
                self._store.upsert(connection, table(Ingested), marks)
        self.changed += changed

    def _write_checklists(self, connection: Connection, checklists: set[Checklist]) -> None:
        rows = [(_checklist_id(checklist), _ENCODE(checklist)) for checklist in checklists]
        _execute(connection, self._store.insert(table(tables.Checklist)).on_conflict_do_nothing(), rows)

    def _run_upsert(self) -> Insert:
        """Of two differing copies of a run, the one with more violations stands, whichever came first."""
        run = table(tables.Run)
        insert = self._store.insert(run)
        order = ("violations", "results", "at", "checklist_id", "version", "subject", "details")
        new, old = (tuple_(*(side[name] for name in order)) for side in (insert.excluded, run.c))
        replacement = {name: insert.excluded[name] for name in order}
        return insert.on_conflict_do_update(index_elements=run.primary_key, set_=replacement, where=new > old)

    def _count_upsert(self) -> Insert:
        counted = table(tables.Count)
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


def _run_row(run: Run, repository: int) -> tuple[Any, ...]:
    checklist = _checklist_id(run.checklist)
    if not run.results:
        return repository, run.run_id, run.at, checklist, run.version, run.subject, 0, _NOTHING, _NOTHING
    violations, figures, details = 0, [], []
    for result in run.results:
        violations += result.violations
        figures.append((result.rule, result.verdict, result.violations, result.waived, result.suppressed))
        details.append(result.detail)
    results, places = bytearray(_ENCODE(figures)), bytearray(_ENCODE(details))
    return repository, run.run_id, run.at, checklist, run.version, run.subject, violations, results, places


@lru_cache(maxsize=8_192)
def _checklist_id(checklist: Checklist) -> int:
    return int.from_bytes(sha256(_ENCODE(checklist)).digest()[:8], signed=True)
