"""Making sure that one process at a time works on a repository. A lock dies with its holder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import text
from sqlalchemy.exc import SQLAlchemyError

from govbot.store.database import Store, StoreError

Check = Callable[[], None]


class Busy(StoreError):
    pass


@contextmanager
def exclusive(store: Store, repo: str) -> Iterator[Check]:
    """Raises `Busy` at once if it is taken. Yields a check that raises if the lock has since been lost."""
    digest = sha256(repo.lower().encode()).digest()[:8]
    busy = Busy(f"Another govbot is working on {repo}. Try again when it has finished.")
    if store.is_sqlite:
        folder = Path(store.engine.url.database or "").with_suffix(".locks")
        folder.mkdir(exist_ok=True)
        try:
            held = FileLock(folder / digest.hex()).acquire(blocking=False)
        except Timeout:
            raise busy from None
        with held:
            yield lambda: None
        return
    key = {"key": int.from_bytes(digest, signed=True)}
    with store.reading() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT")
        if not connection.scalar(text("SELECT pg_try_advisory_lock(:key)"), key):
            raise busy

        def check() -> None:  # the lock is the session's, so a restart of the server ends it
            connection.execute(text("SELECT 1"))

        try:
            yield check
        finally:
            with suppress(SQLAlchemyError):  # a lost session holds no lock
                connection.execute(text("SELECT pg_advisory_unlock(:key)"), key)
