"""Which repositories a fleet has, as they are added, archived and removed, and following a rename."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime

from sqlalchemy import Connection, Exists, FromClause, Table, exists
from sqlmodel import col, delete, select, update

from govbot.store import tables
from govbot.store.database import Store
from govbot.store.repositories import ensure_repositories, ensure_repository
from govbot.store.tables import FormerName, StoredRepository, StoredStatuses, Unreachable, table


def enrol(
    store: Store, fleet: str, members: Mapping[str, str], retired: Mapping[str, str], complete: bool
) -> None:
    """`members` gives each one's id on the forge, and `retired` a reason.

    Only a `complete` listing shows that a repository has left, since a failed read is not an empty list.
    """
    with store.writing() as connection:
        for key in set(connection.scalars(select(FormerName.key))).intersection(map(str.lower, members)):
            connection.execute(
                delete(FormerName).where(col(FormerName.key) == key)
            )  # the name is in use again
        ids = ensure_repositories(store, connection, members)
        known = {row.id: row for row in connection.execute(table(StoredRepository).select())}
        wanted = {ids[name]: (name, forge_id) for name, forge_id in members.items()}
        by_forge_id = {forge_id: number for number, (_, forge_id) in wanted.items()}
        reasons = {name.lower(): reason for name, reason in retired.items()}
        for number, row in known.items():
            changes: dict[str, str] = {}
            if number in wanted:
                its_name, forge_id = wanted[number]
                changes = {"name": its_name, "forge_id": forge_id, "fleet": fleet, "retired": ""}
            elif row.forge_id in by_forge_id:
                _merge(connection, number, by_forge_id[row.forge_id])
            elif row.key in reasons or (complete and row.fleet == fleet and not row.retired):
                changes = {"retired": reasons.get(row.key, "no longer in the fleet")}
                connection.execute(delete(StoredStatuses).where(col(StoredStatuses.repository_id) == number))
            if any(getattr(row, name) != value for name, value in changes.items()):
                connection.execute(
                    update(StoredRepository).where(col(StoredRepository.id) == number).values(changes)
                )


def record_unreachable(store: Store, fleet: str, names: Collection[str]) -> None:
    now = int(datetime.now(UTC).timestamp())
    with store.writing() as connection:
        store.upsert(
            connection,
            table(Unreachable),
            [{"fleet": fleet, "name": name, "at": now} for name in sorted(names)],
        )


def forget_unreachable(store: Store, fleet: str, but: Collection[str]) -> None:
    with store.writing() as connection:
        connection.execute(
            delete(Unreachable).where(col(Unreachable.fleet) == fleet, col(Unreachable.name).not_in(but))
        )


def unreachable_since(store: Store, moment: datetime) -> list[str]:
    """An older one belongs to a fleet file that is no longer run."""
    with store.reading() as connection:
        return sorted(
            set(connection.scalars(select(Unreachable.name).where(Unreachable.at >= int(moment.timestamp()))))
        )


def rename(store: Store, old: str, new: str) -> None:
    """A fleet's repository is left as it is, since there the forge says what was renamed."""
    before = select(StoredRepository.id).where(
        StoredRepository.key == old.lower(), StoredRepository.fleet == ""
    )
    with store.reading() as connection:
        if connection.scalar(before) is None:
            return
    with store.writing() as connection:
        if (number := connection.scalar(before)) is not None:  # unless another process has just done it
            connection.execute(delete(FormerName).where(col(FormerName.key) == new.lower()))
            _merge(connection, number, ensure_repository(store, connection, new))


def _merge(connection: Connection, old: int, new: int) -> None:
    """Move a renamed repository's history to its new name, and let the old name lead there."""
    _set_apart_what_differs(connection, old, new)
    evidence = (tables.StoredRun, tables.StoredCount, tables.StoredDoubt, tables.Sighting)
    for rows in (table(model) for model in (*evidence, tables.Cycle)):
        is_there = _has_twin(rows, rows.alias(), new)
        connection.execute(
            rows.update().where(rows.c.repository_id == old, ~is_there).values(repository_id=new)
        )
    for model in (*evidence, tables.CacheEntry, tables.StoredDay, StoredStatuses, tables.Opened):
        connection.execute(delete(model).where(table(model).c.repository_id == old))
    connection.execute(delete(tables.StoredDay).where(col(tables.StoredDay.repository_id) == new))
    rows, names = table(StoredRepository), table(FormerName)
    before = connection.execute(rows.select().where(rows.c.id == old)).one()
    connection.execute(rows.delete().where(rows.c.id == old))
    changes = {"revision": rows.c.revision + 1, "pruned_on": before.pruned_on or rows.c.pruned_on}
    connection.execute(rows.update().where(rows.c.id == new).values(changes))
    connection.execute(names.update().where(names.c.repository_id == old).values(repository_id=new))
    connection.execute(names.insert().values(key=before.key, repository_id=new))


def _set_apart_what_differs(connection: Connection, old: int, new: int) -> None:
    """Where both names hold one run or row, no violation may go with the copy that is dropped."""
    runs, counts = table(tables.StoredRun), table(tables.StoredCount)
    twin = runs.alias()
    differs = _has_twin(runs, twin, new).where(twin.c.results != runs.c.results)
    connection.execute(
        runs.update().where(runs.c.repository_id == old, differs).values(run_id=runs.c.run_id + "~")
    )
    twin = counts.alias()
    is_less = _has_twin(counts, twin, old).where(twin.c.violations > counts.c.violations)
    connection.execute(counts.delete().where(counts.c.repository_id == new, is_less))


def _has_twin(rows: Table, twin: FromClause, repository: int) -> Exists:
    same = [twin.c[key.name] == key for key in rows.primary_key if key.name != "repository_id"]
    return exists().where(twin.c.repository_id == repository, *same)
