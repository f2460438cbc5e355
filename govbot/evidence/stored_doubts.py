"""Keeping doubts until their reports are read whole."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from operator import eq
from typing import Any

import msgspec
from sqlalchemy import Connection, Row
from sqlmodel import select

from govbot.evidence.doubts import Doubt
from govbot.store.database import Store
from govbot.store.repositories import ensure_repository, id_of, mark_changed
from govbot.store.tables import StoredDoubt, table

ANY_REPOSITORY = 0
_DOUBTS = table(StoredDoubt)

Met = Sequence[tuple[str | None, Doubt]]  # each after its repository, if that is known


def record_doubts(
    store: Store,
    by_report: Mapping[str, Met],
    only_for: str | None,
    earliest: Mapping[str, date] | None = None,
) -> list[Doubt]:
    """Make these the doubts of these reports, and give the new ones.

    `only_for` names the repository whose reports these are, since another's may be named alike.
    `earliest` has the first day that each tells of. Without it, every earlier doubt of theirs is settled.
    """
    query = (
        _DOUBTS.select().where(_DOUBTS.c.repository_id == id_of(only_for)) if only_for else _DOUBTS.select()
    )
    with store.reading() as connection:
        before = {tuple(row[:3]): _read(row) for row in connection.execute(query) if row.report in by_report}
        met = {(repo, report, one.id): one for report, found in by_report.items() for repo, one in found}
        numbers = {
            repo: connection.scalar(select(id_of(repo))) if repo else ANY_REPOSITORY for repo, _, _ in met
        }
    # A bad line keeps its day while its file grows. A source that is still missing is missing today.
    known = {key: before.get((numbers[key[0]], *key[1:])) for key in met}
    fresh = {key: one for key, one in met.items() if known[key] != one and not (known[key] and one.line)}
    gone = before.keys() - {(numbers[repo], *rest) for repo, *rest in met}
    settled = [key for key in gone if earliest is None or before[key].is_settled_by(earliest.get(key[1]))]
    if fresh or settled:
        with store.writing() as connection:
            changed = {number for number, _, _ in settled}
            for key in settled:
                connection.execute(_DOUBTS.delete().where(*map(eq, _DOUBTS.primary_key, key, strict=True)))
            for (repo, report, name), doubt in fresh.items():
                changed.add(number := ensure_repository(store, connection, repo) if repo else ANY_REPOSITORY)
                row = {
                    "repository_id": number,
                    "report": report,
                    "id": name,
                    "content": msgspec.json.encode(doubt),
                }
                store.upsert(connection, _DOUBTS, [row])
            for number in sorted(changed):
                mark_changed(connection, number or None)
    return [doubt for key, doubt in fresh.items() if not known[key]]


def _read(row: Row[Any]) -> Doubt:
    return msgspec.json.decode(row.content, type=Doubt)


def read_doubts(connection: Connection) -> dict[int, list[Doubt]]:
    """By repository."""
    found: defaultdict[int, list[Doubt]] = defaultdict(list)
    for row in connection.execute(_DOUBTS.select()):
        found[row.repository_id].append(_read(row))
    return found
