"""Storing runs in bulk, each report whole or not at all, with the same outcome in any order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from itertools import batched, chain
from operator import eq, itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Connection, Insert, bindparam, case, exists, union
from sqlmodel import SQLModel, col, select, update

from govbot.dates import SECONDS_A_DAY, day_of
from govbot.evidence.days import Recorded
from govbot.evidence.loading import Checklists, day_row
from govbot.evidence.rows import BATCH, Batch, batches, merged_row, stored_checklist
from govbot.evidence.runs import Run, Source
from govbot.store import tables
from govbot.store.database import Store
from govbot.store.repositories import ensure_repositories, ensure_repository, mark_changed
from govbot.store.tables import StoredDay, StoredReport, StoredRepository, table

Days = defaultdict[int, set[int]]  # by repository, each since the epoch

_RUN = table(tables.StoredRun)
_COPIES = (
    _RUN.select()
    .where(_RUN.c.repository_id == bindparam("number"), _RUN.c.run_id.in_(bindparam("ids", expanding=True)))
    .with_for_update()
)


def ingested_stamps(store: Store, keys: Sequence[str]) -> dict[str, str]:
    stamps: dict[str, str] = {}
    with store.reading() as connection:
        for some in batched(keys, BATCH):
            wanted = col(StoredReport.key).in_(some)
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
        self.changed = 0  # runs and counts that were new, or added to an earlier copy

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
        days: Days = defaultdict(set)
        changed = 0
        for batch in batches:
            named = {row[0] for rows in (batch.runs, batch.counts) for row in rows}
            ids |= ensure_repositories(self._store, connection, named - ids.keys())
            runs, counts = _with_ids(batch.runs, ids), _with_ids(batch.counts, ids)
            _execute(connection, self._insert(tables.StoredChecklist), list(batch.checklists.items()))
            if new := _execute(connection, self._insert(tables.StoredRun), runs):
                _note(days, map(itemgetter(0, 3), runs))
            changed += new + (_merge_copies(connection, runs, days) if new < len(runs) else 0)
            if new := _execute(connection, self._count_upsert(), counts):
                _note(days, map(itemgetter(0, 2), counts))
            changed += new
        _mark_days(self._store, connection, days, self._now)
        return changed

    def _commit(self, batches: Iterable[Batch], stamps: dict[str, str]) -> None:
        with self._store.writing() as connection:
            changed = self.write(connection, batches)
            if stamps:
                marks = [{"key": key, "stamp": stamp} for key, stamp in sorted(stamps.items())]
                self._store.upsert(connection, table(StoredReport), marks)
        self.changed += changed

    def _insert(self, model: type[SQLModel]) -> Insert:
        return self._store.insert(table(model)).on_conflict_do_nothing()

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


def _with_ids(rows: Iterable[tuple[Any, ...]], ids: Mapping[str, int]) -> list[tuple[Any, ...]]:
    return [(ids[row[0]],) + row[1:] for row in rows]  # noqa: RUF005 (which is slower)


def _execute(connection: Connection, statement: Insert, rows: list[Any]) -> int:
    """Rows go to the driver as tuples in column order, which is several times faster than as dicts."""
    if not rows:
        return 0
    rows.sort(key=itemgetter(0))  # neighbours in the index
    return connection.exec_driver_sql(str(statement.compile(connection)), rows).rowcount


def _merge_copies(connection: Connection, rows: Sequence[tuple[Any, ...]], days: Days) -> int:
    """Add each row to the copy that the store has of it, and give how many copies that changed."""
    wanted: defaultdict[int, set[str]] = defaultdict(set)
    for row in rows:
        wanted[row[0]].add(row[1])
    found = (connection.execute(_COPIES, {"number": n, "ids": sorted(ids)}) for n, ids in wanted.items())
    before = {tuple(row[:3]): tuple(row) for copies in found for row in copies}
    after, checklists = dict(before), Checklists(connection)
    for row in rows:
        if (copy := after.get(row[:3])) and copy != row:
            after[row[:3]] = merged_row(copy, row, checklists[row[2]]) or copy
    changed = [key for key in before if before[key] != after[key]]
    for key in changed:
        values = dict(zip(_RUN.c.keys(), after[key], strict=True))
        connection.execute(_RUN.update().where(*map(eq, _RUN.primary_key, key, strict=True)).values(values))
        _note(days, ((key[0], copies[key][3]) for copies in (before, after)))
    return len(changed)


def _note(days: Days, times: Iterable[tuple[int, int]]) -> None:
    for number, at in times:
        days[number].add(at // SECONDS_A_DAY)


def _mark_days(
    store: Store, connection: Connection, days: Mapping[int, set[int]], now: datetime | None = None
) -> None:
    """Have these days added up again. The revision goes first, to lock out a reader that is storing them."""
    if not any(days.values()):
        return
    changes = {"revision": StoredRepository.revision + 1, "ingested_at": now or StoredRepository.ingested_at}
    for some in batched(sorted(days), BATCH):
        connection.execute(update(StoredRepository).where(col(StoredRepository.id).in_(some)).values(changes))
    has_days = exists().where(col(StoredDay.repository_id) == StoredRepository.id)
    kept = set(connection.scalars(select(StoredRepository.id).where(has_days)))
    if stale := [day_row(n, day, None) for n in sorted(kept & days.keys()) for day in days[n]]:
        store.upsert(connection, table(StoredDay), stale)


def add_days(store: Store, repo: str, added_up: Recorded) -> set[date]:
    """Store figures without their receipts. Gives the days that were left out, since they have other runs."""
    with store.writing() as connection:
        mark_changed(connection, number := ensure_repository(store, connection, repo))  # which locks it
        times = (
            select(rows.c.at // SECONDS_A_DAY).where(rows.c.repository_id == number)
            for rows in (_RUN, table(tables.StoredCount))
        )
        taken = set(connection.scalars(union(*times)))
        offered = {(one.day - day_of(0)).days: one for one in added_up.days}
        days = offered | dict.fromkeys(taken)
        store.upsert(connection, table(StoredDay), [day_row(number, day, one) for day, one in days.items()])
        checklists = list(map(stored_checklist, added_up.checklists.values()))
        _execute(connection, store.insert(table(tables.StoredChecklist)).on_conflict_do_nothing(), checklists)
    return {offered[day].day for day in offered.keys() & taken}


def replace_runs(
    store: Store, repo: str, ids: Sequence[str], runs: Sequence[Run], whole: tuple[str, int] | None = None
) -> None:
    """Store runs that govbot made itself, in place of the earlier ones with these ids.

    `whole` is how their ids start, and a time from which they are all there is. So passes of commits that
    history no longer has go. A hit stays.
    """
    earlier: list[ColumnElement[bool]] = [_RUN.c.run_id.in_(some) for some in batched(ids, BATCH)]
    if whole:
        earlier.append(
            _RUN.c.run_id.startswith(whole[0]) & (_RUN.c.at >= whole[1]) & (_RUN.c.violations == 0)
        )
    with store.writing() as connection:
        number = ensure_repository(store, connection, repo)
        removals = (_RUN.delete().where(_RUN.c.repository_id == number, which) for which in earlier)
        times = [at for removal in removals for at in connection.scalars(removal.returning(_RUN.c.at))]
        _mark_days(store, connection, {number: {at // SECONDS_A_DAY for at in times}})
        RunWriter(store, datetime.now(UTC)).write(connection, batches(iter(runs), Source()))


def move_violations(store: Store, repo: str, times: Mapping[str, int]) -> None:
    """Date each failing receipt of these subjects no earlier than the time given for it."""
    with store.writing() as connection:
        number, days = ensure_repository(store, connection, repo), set()
        for subject, at in times.items():
            early = (
                _RUN.c.repository_id == number,
                _RUN.c.subject == subject,
                _RUN.c.at < at,
                _RUN.c.violations > 0,
            )
            days |= {at, *connection.scalars(select(_RUN.c.at).where(*early))}
            connection.execute(_RUN.update().where(*early).values(at=at))
        _mark_days(store, connection, {number: {at // SECONDS_A_DAY for at in days}})
