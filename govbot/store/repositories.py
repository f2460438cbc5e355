"""Repositories by name, and what is kept of each besides its runs."""

from collections.abc import Collection
from datetime import date, datetime
from itertools import islice

from sqlalchemy import ColumnElement, Connection
from sqlmodel import col, func, select, update

from govbot.store.database import Store
from govbot.store.tables import FormerName, Sighting, StoredRepository, table

_KEYS_A_QUERY = 5_000


def id_of(name: str) -> ColumnElement[int | None]:
    now = select(StoredRepository.id).where(StoredRepository.key == name.lower())
    once = select(FormerName.repository_id).where(FormerName.key == name.lower())
    return func.coalesce(now.scalar_subquery(), once.scalar_subquery())


def ensure_repositories(store: Store, connection: Connection, names: Collection[str]) -> dict[str, int]:
    """Each name's id. Rows are made in one order, so that writers never wait on each other in a ring."""
    by_key = {name.lower(): name for name in sorted(names)}
    ids = _ids(connection, by_key)
    if new := sorted(by_key.keys() - ids.keys()):
        rows = [{"key": key, "name": by_key[key]} for key in new]
        connection.execute(store.insert(table(StoredRepository)).on_conflict_do_nothing(), rows)
        ids |= _ids(connection, new)
    return {name: ids[name.lower()] for name in names}


def ensure_repository(store: Store, connection: Connection, name: str) -> int:
    return ensure_repositories(store, connection, [name])[name]


def _ids(connection: Connection, keys: Collection[str]) -> dict[str, int]:
    former = connection.execute(select(FormerName.key, FormerName.repository_id))
    ids: dict[str, int] = {key: number for key, number in former if key in keys}
    remaining = iter(keys)
    while some := list(islice(remaining, _KEYS_A_QUERY)):
        query = select(StoredRepository.key, StoredRepository.id).where(col(StoredRepository.key).in_(some))
        ids |= {key: number for key, number in connection.execute(query) if number is not None}
    return ids


def names_of(store: Store, repo: str) -> set[str]:
    """Every name that the repository has had, in lower case."""
    now = select(StoredRepository.key).where(StoredRepository.id == id_of(repo))
    once = select(FormerName.key).where(FormerName.repository_id == id_of(repo))
    with store.reading() as connection:
        return {repo.lower(), *connection.scalars(now.union(once))}


def last_ingest(store: Store, repo: str | None = None) -> datetime | None:
    query = select(func.max(StoredRepository.ingested_at))
    with store.reading() as connection:
        return connection.scalar(query.where(StoredRepository.id == id_of(repo)) if repo else query)


def revision(store: Store, repo: str | None = None) -> int:
    """Changes whenever a status may have, so that it can be polled."""
    query = select(func.sum(StoredRepository.revision))
    with store.reading() as connection:
        return int(connection.scalar(query.where(StoredRepository.id == id_of(repo)) if repo else query) or 0)


def first_seen(store: Store, repo: str, slugs: Collection[str], today: date) -> dict[str, date]:
    query = select(Sighting.slug, col(Sighting.day)).where(Sighting.repository_id == id_of(repo))
    with store.reading() as connection:
        seen = {slug: day for slug, day in connection.execute(query) if slug in slugs}
    if new := [slug for slug in slugs if slug not in seen]:
        with store.writing() as connection:
            number = ensure_repository(store, connection, repo)
            rows = [{"repository_id": number, "slug": slug, "day": today} for slug in new]
            connection.execute(store.insert(table(Sighting)).on_conflict_do_nothing(), rows)
    return seen | dict.fromkeys(new, today)


def pruned_on(store: Store, repo: str) -> date | None:
    with store.reading() as connection:
        return connection.scalar(
            select(col(StoredRepository.pruned_on)).where(StoredRepository.id == id_of(repo))
        )


def record_prune(store: Store, repo: str, day: date) -> None:
    with store.writing() as connection:
        row = col(StoredRepository.id) == ensure_repository(store, connection, repo)
        connection.execute(update(StoredRepository).where(row).values(pruned_on=day))


def mark_changed(connection: Connection, number: int | None) -> None:
    """Make the repository's stored statuses stale, or with None every repository's."""
    changed = update(StoredRepository).values(revision=StoredRepository.revision + 1)
    connection.execute(changed if number is None else changed.where(col(StoredRepository.id) == number))
