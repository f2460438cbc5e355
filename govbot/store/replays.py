"""Storing replayed commits in place of earlier ones, so that no commit is counted twice."""

from collections.abc import Sequence
from datetime import datetime

from sqlmodel import col, delete, update

from govbot.model.evidence import Run
from govbot.store import tables
from govbot.store.database import Store
from govbot.store.repositories import id_of
from govbot.store.rows import BATCH, batches
from govbot.store.writing import RunWriter


def replace_replays(
    store: Store, repo: str, runs: Sequence[Run], prefix: str, since: int | None, now: datetime
) -> None:
    """Store these in place of earlier replays of the same commits.

    From `since` on they are all there is, so passes of commits that history no longer has go. A hit stays.
    """
    run, repository = tables.Run, tables.Repository
    ours = delete(run).where(col(run.repository_id) == id_of(repo))
    with store.writing() as connection:
        if since is not None:
            earlier = col(run.run_id).startswith(prefix), col(run.at) >= since, col(run.violations) == 0
            connection.execute(ours.where(*earlier))
        for start in range(0, len(runs), BATCH):
            connection.execute(
                ours.where(col(run.run_id).in_([one.run_id for one in runs[start : start + BATCH]]))
            )
        touch = update(repository).where(col(repository.key) == repo.lower())
        connection.execute(touch.values(revision=repository.revision + 1))
        RunWriter(store, now).write(connection, batches(iter(runs)))
