"""Reading a repository's daily figures. Only the days whose runs have changed are added up again."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from itertools import groupby
from typing import Any

import msgspec
from sqlalchemy import Connection, bindparam, exists
from sqlmodel import col, func, select, update

from govbot.dates import SECONDS_A_DAY, day_of
from govbot.evidence.days import Recorded, RunDay, Tabled, add_up
from govbot.evidence.doubts import Doubt
from govbot.evidence.rows import read_row, read_source
from govbot.evidence.runs import FINDINGS, Checklist, Result, Run
from govbot.evidence.stored_doubts import ANY_REPOSITORY, read_doubts
from govbot.settings.keys import SetAside
from govbot.store import tables
from govbot.store.database import Store
from govbot.store.repositories import id_of
from govbot.store.tables import StoredDay, StoredRepository, table

_RUN, _COUNT = table(tables.StoredRun), table(tables.StoredCount)
_RUNS, _COUNTS = (
    rows.select()
    .where(
        rows.c.repository_id == bindparam("number"), rows.c.at.between(bindparam("first"), bindparam("last"))
    )
    .order_by(rows.c.at)
    for rows in (_RUN, _COUNT)
)
_DAYS = select(StoredDay.day, StoredDay.content).where(StoredDay.repository_id == bindparam("number"))
_CHECKLIST = select(tables.StoredChecklist.content).where(tables.StoredChecklist.id == bindparam("number"))
_DAY = msgspec.msgpack.Decoder(RunDay)
_ALL_TIME = (0, 10**7)


class Checklists(dict[int, Checklist]):
    """Each is read when it is first asked for."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __missing__(self, number: int) -> Checklist:
        content = self._connection.execute(_CHECKLIST, {"number": number}).scalar_one()
        return self.setdefault(number, msgspec.msgpack.decode(content, type=Checklist))


class RunReader:
    """Reads many repositories over one connection, and writes nothing."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._checklists = Checklists(connection)

    def recorded(self, repository: int, set_aside: Iterable[SetAside]) -> tuple[Recorded, dict[int, RunDay]]:
        """What is recorded, and the days that had to be added up."""
        stored = self._connection.execute(_DAYS, {"number": repository}).all()
        days = {day: _DAY.decode(zlib.decompress(content)) for day, content in stored if content}
        added: dict[int, RunDay] = {}
        for first, last in (
            _stretches(day for day, content in stored if not content) if stored else [_ALL_TIME]
        ):
            added |= self._add_up(repository, first, last)
        added |= {day: self._day(day, (), []) for day, _ in stored if day not in days and day not in added}
        days |= added
        # Which runs are set aside depends on the branch, so the stored days leave none out.
        for day in self._days_of(repository, ids := {one.id for one in set_aside}) & days.keys():
            days[day] = self._add_up(repository, day, day, ids)[day]
        ordered = [days[day] for day in sorted(days) if days[day].runs or days[day].tabled]
        checklists = {
            part.checklist: self._checklists[part.checklist] for day in ordered for part in day.listed
        }
        met = [*self._doubts.get(repository, ()), *self._doubts.get(ANY_REPOSITORY, ())]
        doubts = {doubt.id: doubt for doubt in sorted(met, key=lambda one: (one.day, one.id), reverse=True)}
        return Recorded(ordered, checklists, list(doubts.values())), added

    @cached_property
    def _doubts(self) -> dict[int, list[Doubt]]:
        return read_doubts(self._connection)

    def _add_up(
        self, repository: int, first: int, last: int, aside: Collection[str] = ()
    ) -> dict[int, RunDay]:
        span = {"number": repository, "first": first * SECONDS_A_DAY, "last": (last + 1) * SECONDS_A_DAY - 1}
        tabled: defaultdict[int, list[Tabled]] = defaultdict(list)
        for _, rule, at, runs, violations, source in self._connection.execute(_COUNTS, span):
            is_kept = row_id(rule, at) not in aside
            tabled[at // SECONDS_A_DAY] += [Tabled(rule, at, runs, violations, read_source(source))] * is_kept
        days = {
            day: self._day(day, _without(list(rows), aside) if aside else rows, tabled.pop(day, []))
            for day, rows in groupby(
                self._connection.execute(_RUNS, span), lambda row: row[3] // SECONDS_A_DAY
            )
        }
        return days | {day: self._day(day, (), rows) for day, rows in tabled.items()}

    def _day(self, day: int, rows: Iterable[Sequence[Any]], tabled: list[Tabled]) -> RunDay:
        return add_up(day_of(day * SECONDS_A_DAY), rows, tabled, self._checklists)

    def _days_of(self, repository: int, ids: Collection[str]) -> set[int]:
        if not ids:
            return set()
        query = select(_RUN.c.at).where(_RUN.c.repository_id == repository, _RUN.c.run_id.in_(ids))
        days = {at // SECONDS_A_DAY for at in self._connection.scalars(query)}
        for name in ids:
            with suppress(ValueError):  # it names no row of a table
                days.add((date.fromisoformat(name.rpartition("@")[2]) - day_of(0)).days)
        return days


def row_id(rule: str, at: int) -> str:
    """What a table's rows for one rule and day are called, in `show` and in `[[set_aside]]`."""
    return f"{rule}@{day_of(at)}"


def _without(rows: Sequence[Any], ids: Collection[str]) -> list[Any]:
    """A day's receipts but those set aside. A session goes whole, since its receipts were folded."""
    sessions = {row.session for row in rows if row.run_id in ids and row.session}
    return [row for row in rows if row.run_id not in ids and row.session not in sessions]


def _stretches(days: Iterable[int]) -> Iterator[tuple[int, int]]:
    for _, run in groupby(enumerate(sorted(days)), lambda pair: pair[1] - pair[0]):
        stretch = [day for _, day in run]
        yield stretch[0], stretch[-1]


def read_recorded(store: Store, repo: str, set_aside: Iterable[SetAside] = ()) -> Recorded:
    with store.reading() as connection:
        query = select(StoredRepository.id, StoredRepository.revision).where(
            StoredRepository.id == id_of(repo)
        )
        number, revision = connection.execute(query).first() or (ANY_REPOSITORY, 0)
        recorded, added = RunReader(connection).recorded(number, set_aside)
    if added:
        _keep(store, number, revision, added)
    return recorded


def _keep(store: Store, number: int, revision: int, days: dict[int, RunDay]) -> None:
    """Unless runs arrived while these were added up."""
    rows = [day_row(number, day, one) for day, one in days.items()]
    is_unchanged = col(StoredRepository.id) == number, col(StoredRepository.revision) == revision
    with store.writing() as connection:
        if connection.execute(
            update(StoredRepository).where(*is_unchanged).values(revision=revision)
        ).rowcount:
            store.upsert(connection, table(StoredDay), rows)


def day_row(repository: int, day: int, figures: RunDay | None) -> dict[str, object]:
    """With no figures, the day is added up when it is next read."""
    content = figures and zlib.compress(msgspec.msgpack.encode(figures), 1)
    return {"repository_id": repository, "day": day, "content": content}


def has_days(store: Store, repo: str) -> bool:
    with store.reading() as connection:
        return bool(connection.scalar(select(exists().where(col(StoredDay.repository_id) == id_of(repo)))))


def failing_runs(store: Store, repo: str, day: date, set_aside: Iterable[SetAside]) -> list[Run]:
    """A day's receipts and rows that have violations, newest first, with their details."""
    start, aside = (day - day_of(0)).days * SECONDS_A_DAY, {one.id for one in set_aside}
    with store.reading() as connection:
        span = {
            "number": connection.scalar(select(id_of(repo))),
            "first": start,
            "last": start + SECONDS_A_DAY - 1,
        }
        checklists, rows = Checklists(connection), _without(connection.execute(_RUNS, span).all(), aside)
        runs = [read_row(row, checklists[row.checklist_id])[0] for row in rows if row.violations]
        runs += (
            Run(repo, row_id(rule, at), at, Checklist((rule,)), (Result(rule, "fail", violations),))
            for _, rule, at, _, violations, _ in connection.execute(_COUNTS, span)
            if violations and row_id(rule, at) not in aside
        )
    return sorted(runs, key=lambda run: (run.at, run.run_id), reverse=True)


def last_findings(store: Store, repo: str) -> dict[str, int]:
    """When each set of `FINDINGS` is last known to have been reported."""
    query = select(_RUN.c.subject, func.max(_RUN.c.at)).group_by(_RUN.c.subject)
    query = query.where(_RUN.c.repository_id == id_of(repo), _RUN.c.subject.startswith(FINDINGS))
    with store.reading() as connection:
        return dict(connection.execute(query).all())
