"""Each repository's statuses as last worked out."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import msgspec
from sqlmodel import and_, col, func, select

from govbot import __version__
from govbot.model.status import Status, Totals
from govbot.store.database import Store
from govbot.store.repositories import pack, unpack
from govbot.store.tables import Cache, Overview, Repository, table

RULES_KEY = "rules"


class Outdated(NamedTuple):
    id: int
    name: str
    stamp: str
    rules: bytes | None


def outdated(store: Store, as_of: date, repo: str | None = None) -> list[Outdated]:
    """The repositories whose stored statuses are for another day, or older than their runs or rules."""
    query = (
        select(Repository.id, Repository.name, Repository.revision, Overview.stamp)
        .add_columns(col(Cache.content))
        .outerjoin(Overview, col(Overview.repository_id) == Repository.id)
        .outerjoin(Cache, and_(Cache.repository_id == Repository.id, Cache.key == RULES_KEY))
        .where(col(Repository.retired) == "")
    )
    with store.reading() as connection:
        rows = connection.execute(query.where(col(Repository.key) == repo.lower()) if repo else query).all()
    return [
        Outdated(number, name, wanted, rules)
        for number, name, revision, stamp, rules in rows
        if stamp != (wanted := f"{as_of} {revision} {__version__}")
    ]


def overview_row(
    repository: Outdated, statuses: Sequence[Status], totals: Totals, urgency: str
) -> dict[str, object]:
    return {
        "repository_id": repository.id,
        "stamp": repository.stamp,
        "urgency": urgency,
        "counts": msgspec.msgpack.encode(totals),
        "statuses": pack(statuses),
    }


def save_overviews(store: Store, rows: Sequence[dict[str, object]]) -> None:
    with store.writing() as connection:
        store.upsert(connection, table(Overview), rows)


def stored_statuses(store: Store, repositories: int | None = None) -> list[Status]:
    """All stored statuses, or those of the few repositories that hold the most urgent rules."""
    query = select(Overview.statuses)
    if repositories:
        first = select(Overview.repository_id).order_by(Overview.urgency).limit(repositories)
        query = query.where(col(Overview.repository_id).in_(first))
    with store.reading() as connection:
        return [
            status for content in connection.scalars(query) for status in unpack(content, list[Status]) or ()
        ]


def stored_totals(store: Store) -> list[Totals]:
    with store.reading() as connection:
        return [msgspec.msgpack.decode(c, type=Totals) for c in connection.scalars(select(Overview.counts))]


def count(store: Store) -> int:
    with store.reading() as connection:
        return connection.scalar(select(func.count()).where(Repository.retired == "")) or 0
