"""Storing a backtest in place of earlier ones, so that no commit is counted twice."""

from collections.abc import Sequence
from datetime import datetime
from hashlib import sha256

import msgspec
from sqlmodel import col, delete, update

from govbot.core.backtest import RUN_PREFIX
from govbot.model.evidence import Run
from govbot.store import tables
from govbot.store.database import Store
from govbot.store.repositories import id_of
from govbot.store.rows import batches
from govbot.store.writing import RunWriter, ingested_stamps


def replace_replays(
    store: Store, repo: str, runs: Sequence[Run], span: tuple[int, int], now: datetime
) -> bool:
    """Whether anything changed. Replays of commits outside `span` are kept."""
    key, stamp = f"backtest of {repo.lower()}", sha256(msgspec.msgpack.encode(runs)).hexdigest()
    if ingested_stamps(store, [key]).get(key) == stamp:
        return False
    run, repository = tables.Run, tables.Repository
    with store.writing() as connection:
        earlier = col(run.run_id).startswith(RUN_PREFIX) & col(run.at).between(*span)
        connection.execute(delete(run).where(col(run.repository_id) == id_of(repo), earlier))
        connection.execute(delete(tables.Ingested).where(col(tables.Ingested.key) == key))
        touch = update(repository).where(col(repository.key) == repo.lower())
        connection.execute(touch.values(revision=repository.revision + 1))
    writer = RunWriter(store, now)
    writer.add(batches(iter(runs)))
    writer.mark_ingested(key, stamp)
    writer.flush()
    return True
