"""Each repository's statuses as last worked out."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import chain
from typing import NamedTuple

import msgspec
from sqlmodel import String, and_, cast, col, func, literal, select

from govbot import __version__
from govbot.lifecycle.status import PooledStatus, Status, Totals
from govbot.rules.records import Records
from govbot.store.cache import Cache, pack, packed_json, unpack
from govbot.store.database import Store
from govbot.store.repositories import id_of
from govbot.store.tables import CacheEntry, StoredRepository, StoredStatuses, table

DEFAULT_RULES = Cache("rules", Records, changes_statuses=True)  # as the default branch has them


class Outdated(NamedTuple):
    id: int
    name: str
    stamp: str
    rules: bytes | None


def outdated(store: Store, as_of: date, repo: str | None = None) -> list[Outdated]:
    """The repositories whose stored statuses are for another day, or older than their runs or rules."""
    wanted = literal(f"{as_of} {__version__} ") + cast(StoredRepository.revision, String)
    query = (
        select(StoredRepository.id, StoredRepository.name, wanted, CacheEntry.content)
        .outerjoin(StoredStatuses, col(StoredStatuses.repository_id) == StoredRepository.id)
        .outerjoin(
            CacheEntry,
            and_(CacheEntry.repository_id == StoredRepository.id, CacheEntry.key == DEFAULT_RULES.key),
        )
        .where(col(StoredRepository.retired) == "", col(StoredStatuses.stamp).is_distinct_from(wanted))
    )
    with store.reading() as connection:
        rows = connection.execute(query.where(col(StoredRepository.id) == id_of(repo)) if repo else query)
        return [Outdated(*row) for row in rows]


def statuses_row(
    repository: Outdated, statuses: Sequence[Status], totals: Totals, urgency: str
) -> dict[str, object]:
    return {
        "repository_id": repository.id,
        "stamp": repository.stamp,
        "urgency": urgency,
        "counts": msgspec.msgpack.encode(totals),
        "briefs": msgspec.msgpack.encode([(s.slug, s.flags, s.runs_90d, s.violations_90d) for s in statuses]),
        "statuses": pack(statuses),
    }


def save_statuses(store: Store, rows: Sequence[dict[str, object]]) -> None:
    with store.writing() as connection:
        store.upsert(connection, table(StoredStatuses), rows)


def read_statuses(store: Store, repositories: int | None = None) -> list[Status]:
    """All stored statuses, or those of the few repositories that hold the most urgent rules."""
    return [one for content in _packed(store, repositories) for one in unpack(content, list[Status]) or ()]


def stored_json(store: Store) -> Iterator[bytes]:
    """Each repository's statuses as a JSON list, which a fleet has no time to decode and encode again."""
    return map(packed_json, _packed(store, None))


def _packed(store: Store, repositories: int | None) -> Sequence[bytes]:
    query = select(StoredStatuses.statuses).order_by(StoredStatuses.urgency)
    if repositories:
        first = select(StoredStatuses.repository_id).order_by(StoredStatuses.urgency).limit(repositories)
        query = query.where(col(StoredStatuses.repository_id).in_(first))
    with store.reading() as connection:
        return connection.scalars(query).all()


def stored_pooled(store: Store) -> Iterator[PooledStatus]:
    with store.reading() as connection:
        contents = connection.scalars(select(StoredStatuses.briefs)).all()
    return chain.from_iterable(map(msgspec.msgpack.Decoder(list[PooledStatus]).decode, contents))


def stored_totals(store: Store) -> list[Totals]:
    with store.reading() as connection:
        return [
            msgspec.msgpack.decode(c, type=Totals) for c in connection.scalars(select(StoredStatuses.counts))
        ]


def count(store: Store) -> int:
    with store.reading() as connection:
        return connection.scalar(select(func.count()).where(StoredRepository.retired == "")) or 0
