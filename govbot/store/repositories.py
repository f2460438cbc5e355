"""Repositories by name, and what is remembered about each besides its runs."""

import zlib
from collections.abc import Collection, Iterable
from datetime import date, datetime
from decimal import Decimal
from itertools import islice
from typing import TypeVar

import msgspec
from sqlalchemy import Connection, ScalarSelect
from sqlmodel import col, delete, func, select, update

from govbot import __version__
from govbot.exact_json import EXACT_JSON
from govbot.store.database import Store
from govbot.store.tables import Cache, Sighting, StoredRepository, table

T = TypeVar("T")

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


def pack(value: object) -> bytes:
    return zlib.compress(f"{__version__}\n".encode() + EXACT_JSON.encode(value), 1)


def packed_json(content: bytes | None) -> bytes:
    """Nothing if another version of govbot worked it out."""
    version, _, data = zlib.decompress(content).partition(b"\n") if content else (b"", b"", b"")
    return data if version.decode() == __version__ else b""


def unpack(content: bytes | None, shape: type[T]) -> T | None:
    try:
        return msgspec.json.Decoder(shape, float_hook=Decimal).decode(packed_json(content))
    except msgspec.DecodeError:
        return None


def recall(store: Store, repo: str, key: str, shape: type[T]) -> T | None:
    with store.reading() as connection:
        return unpack(_cached(connection, repo, key), shape)


def recall_all(store: Store, key: str, shape: type[T]) -> dict[str, T | None]:
    query = select(StoredRepository.name, Cache.content).join(
        Cache, col(Cache.repository_id) == StoredRepository.id
    )
    with store.reading() as connection:
        rows = connection.execute(query.where(Cache.key == key, StoredRepository.retired == "")).all()
    return {name: unpack(content, shape) for name, content in rows}


def remember(store: Store, repo: str, key: str, value: object, changes_statuses: bool = False) -> None:
    content = pack(value)
    with store.reading() as connection:
        if _cached(connection, repo, key) == content:
            return
    with store.writing() as connection:
        number = ensure_repository(store, connection, repo)
        store.upsert(connection, table(Cache), [{"repository_id": number, "key": key, "content": content}])
        if changes_statuses:
            changed = update(StoredRepository).where(col(StoredRepository.id) == number)
            connection.execute(changed.values(revision=StoredRepository.revision + 1))


def forget(store: Store, repo: str, key: str) -> None:
    with store.writing() as connection:
        connection.execute(
            delete(Cache).where(col(Cache.repository_id) == id_of(repo), col(Cache.key) == key)
        )


def _cached(connection: Connection, repo: str, key: str) -> bytes | None:
    return connection.scalar(
        select(Cache.content).where(Cache.repository_id == id_of(repo), Cache.key == key)
    )
