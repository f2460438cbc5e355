"""The record of each cycle, and of the pull requests opened for each owner."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta

from sqlalchemy import text
from sqlmodel import Session, col, delete, func, select

from govbot.store.database import Store
from govbot.store.repositories import ensure_repository, id_of
from govbot.store.tables import Cycle, Opened, StoredRepository, table

KEPT = timedelta(days=30)


def record_cycle(
    store: Store, repo: str, started: datetime, exit_status: int, summary: str, is_skipped: bool = False
) -> None:
    now = datetime.now(UTC)
    with store.writing() as connection, Session(connection) as session:
        number = ensure_repository(store, connection, repo)
        cycle = Cycle(
            repository_id=number,
            started=started,
            finished=now,
            exit_status=exit_status,
            summary=summary,
            is_skipped=is_skipped,
        )
        session.add(cycle)
        if not exit_status:  # so that the last success is never trimmed away
            connection.execute(
                delete(Cycle).where(col(Cycle.repository_id) == number, col(Cycle.finished) < now - KEPT)
            )
        session.commit()


def last_cycle(store: Store, repo: str | None = None, succeeded: bool = False) -> Cycle | None:
    """Unless it is asked for by name, a repository that was skipped says nothing of how cycles fare."""
    query = select(Cycle).order_by(col(Cycle.id).desc()).limit(1)
    query = query.where(Cycle.repository_id == id_of(repo)) if repo else query.where(~col(Cycle.is_skipped))
    with store.reading() as connection, Session(connection) as session:
        return session.exec(query.where(Cycle.exit_status == 0) if succeeded else query).first()


def failing(store: Store) -> list[str]:
    """The governed repositories whose latest cycle failed."""
    return sorted(name for name, _, exit_status in _latest(store) if exit_status)


def is_fleet_down(store: Store) -> bool:
    """Whether there is a fleet, and the latest cycle failed in all that it governs."""
    statuses = [exit_status for _, fleet, exit_status in _latest(store) if fleet]
    return bool(statuses) and all(statuses)


def _latest(store: Store) -> Sequence[tuple[str, str, int]]:
    """Each governed repository's name and fleet, and the exit status of its latest cycle."""
    latest = select(func.max(Cycle.id)).group_by(col(Cycle.repository_id))
    query = select(StoredRepository.name, StoredRepository.fleet, Cycle.exit_status).where(
        col(Cycle.repository_id) == StoredRepository.id,
        col(Cycle.id).in_(latest),
        ~col(Cycle.is_skipped),
        StoredRepository.retired == "",
    )
    with store.reading() as connection:
        return [(name, fleet, exit_status) for name, fleet, exit_status in connection.execute(query)]


def last_handled(store: Store) -> dict[str, datetime]:
    """When each repository, by its name in lower case, last had a turn."""
    query = select(StoredRepository.key, func.max(Cycle.finished)).join(
        Cycle, col(Cycle.repository_id) == StoredRepository.id
    )
    with store.reading() as connection:
        return dict(connection.execute(query.group_by(StoredRepository.key)).all())


def claim_opening(store: Store, repo: str, owner: str, day: date, most: int) -> bool:
    """Count a new pull request against its owner's day, unless the day is full. Asking again counts once."""
    with store.writing() as connection:
        if not store.is_sqlite:
            connection.execute(text("SELECT pg_advisory_xact_lock(hashtext(:owner), 0)"), {"owner": owner})
        number = ensure_repository(store, connection, repo)
        connection.execute(delete(Opened).where(col(Opened.owner) == owner, col(Opened.day) < day))
        taken = set(
            connection.scalars(select(Opened.repository_id).where(Opened.owner == owner, Opened.day == day))
        )
        if number not in taken and len(taken) < most:
            connection.execute(table(Opened).insert(), {"owner": owner, "day": day, "repository_id": number})
            return True
        return number in taken
