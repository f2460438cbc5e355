"""Which repositories a fleet has, as they are added, renamed, archived and removed."""

from collections.abc import Mapping

from sqlalchemy import Connection, exists
from sqlmodel import col, delete, select, update

from govbot.store import tables
from govbot.store.database import Store
from govbot.store.repositories import State, ensure_repositories, ensure_repository, id_of
from govbot.store.tables import StoredRepository, StoredStatuses, table


def enrol(
    store: Store, fleet: str, members: Mapping[str, str], retired: Mapping[str, str], complete: bool
) -> None:
    """`members` gives each one's id on the forge, and `retired` a reason.

    Only a `complete` listing shows that a repository has left, since a failed read is not an empty list.
    """
    with store.writing() as connection:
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


def rename(store: Store, old: str, new: str) -> None:
    with store.reading() as connection:
        number = connection.scalar(select(id_of(old)))
    if number is not None:
        with store.writing() as connection:
            _merge(connection, number, ensure_repository(store, connection, new))


def _merge(connection: Connection, old: int, new: int) -> None:
    """Move a renamed repository's evidence and state to its new name."""
    evidence = (tables.StoredRun, tables.StoredCount, tables.Sighting)
    for model in (*evidence, tables.Cycle):
        rows, twin = table(model), table(model).alias()
        same = [twin.c[key.name] == key for key in rows.primary_key if key.name != "repository_id"]
        is_there = exists().where(twin.c.repository_id == new, *same)
        connection.execute(
            rows.update().where(rows.c.repository_id == old, ~is_there).values(repository_id=new)
        )
    for rows in (table(model) for model in (*evidence, tables.CacheEntry, StoredStatuses, tables.Opened)):
        connection.execute(rows.delete().where(rows.c.repository_id == old))
    rows = table(StoredRepository)
    before = connection.execute(rows.select().where(rows.c.id == old)).one()
    state = {name: value for name in State._fields if (value := getattr(before, name))}
    connection.execute(rows.delete().where(rows.c.id == old))
    connection.execute(rows.update().where(rows.c.id == new).values(revision=rows.c.revision + 1, **state))
