"""Repositories by name, and the state that is kept of each besides its runs."""

from collections.abc import Collection, Iterable
from datetime import date, datetime
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import Connection, ScalarSelect
from sqlmodel import col, func, select, update

from govbot.store.database import Store
from govbot.store.tables import Sighting, StoredRepository, table

_KEYS_A_QUERY = 5_000


def id_of(name: str) -> ScalarSelect[int | None]:
    return select(StoredRepository.id).where(StoredRepository.key == name.lower()).scalar_subquery()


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


def _ids(connection: Connection, keys: Iterable[str]) -> dict[str, int]:
    ids: dict[str, int] = {}
    remaining = iter(keys)
    while some := list(islice(remaining, _KEYS_A_QUERY)):
        query = select(StoredRepository.key, StoredRepository.id).where(col(StoredRepository.key).in_(some))
        ids |= {key: number for key, number in connection.execute(query) if number is not None}
    return ids


def last_ingest(store: Store, repo: str | None = None) -> datetime | None:
    query = select(func.max(StoredRepository.ingested_at))
    with store.reading() as connection:
        return connection.scalar(query.where(StoredRepository.key == repo.lower()) if repo else query)


def revision(store: Store, repo: str | None = None) -> int:
    """Changes whenever a status may have, so that it can be polled."""
    query = select(func.sum(StoredRepository.revision))
    with store.reading() as connection:
        return int(
            connection.scalar(query.where(StoredRepository.key == repo.lower()) if repo else query) or 0
        )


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


class State(NamedTuple):
    """What could not be worked out again if it were lost."""

    pruned_on: date | None = None
    own_unread: bool = False  # some of its own sources could not be read in its last cycle
    given_unread: bool = False  # nor could some of the reports given with --reports

    @property
    def has_unread(self) -> bool:
        return self.own_unread or self.given_unread


def read_state(store: Store, repo: str) -> State:
    rows = table(StoredRepository)
    query = rows.select().with_only_columns(*(rows.c[name] for name in State._fields))
    with store.reading() as connection:
        return State(*connection.execute(query.where(rows.c.key == repo.lower())).first() or ())


def update_state(store: Store, repo: str, **changes: Any) -> None:
    """Change these fields of its `State`. Nothing is written if they are so already."""
    state = read_state(store, repo)
    if state != state._replace(**changes):
        with store.writing() as connection:
            row = col(StoredRepository.id) == ensure_repository(store, connection, repo)
            connection.execute(update(StoredRepository).where(row).values(changes))


def mark_changed(connection: Connection, number: int) -> None:
    """Make the repository's stored statuses stale."""
    changed = update(StoredRepository).where(col(StoredRepository.id) == number)
    connection.execute(changed.values(revision=StoredRepository.revision + 1))
