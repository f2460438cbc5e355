"""Opening the database, migrating it, and the little that differs between SQLite and PostgreSQL."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Table, event, inspect, make_url, text
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlmodel import create_engine
lazy from alembic import command, config
lazy from sqlalchemy.dialects import postgresql

from govbot.errors import BadInput, GovbotError
from govbot.store import tables
from govbot.text import one_line

# Migrations are named `rNNNN_what.py`, so the newest is known without importing Alembic.
REVISIONS = sorted(
    one.name[1:5] for one in files("govbot.migrations.versions").iterdir() if one.name[0] == "r"
)
_WAIT_SECONDS = 120
_FORMS = "Write sqlite:///PATH or postgresql://USER@HOST/NAME."
_MIGRATION_LOCK = 0x676F76626F74


class StoreError(GovbotError):
    title = "The database failed"


class Store:
    def __init__(self, url: str) -> None:
        self.url = url
        self.engine = _engine(url)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        with self.reading() as connection:
            current = _is_current(connection)
        if not current:
            self._migrate()

    def close(self) -> None:
        """Let go of its connections. It opens new ones if it is used again."""
        self.engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            cause = one_line(str(error.orig))
            raise StoreError(f"The database failed: {cause}. What it already held is unchanged.") from None

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction, committed if the block ends well."""
        with self.reading() as connection, connection.begin():
            if self.is_sqlite:  # taking the lock first makes a second writer wait rather than fail
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def insert(self, table: Table) -> sqlite.Insert | postgresql.Insert:
        if self.is_sqlite:
            return sqlite.insert(table)
        return postgresql.insert(table)

    def upsert(self, connection: Connection, table: Table, rows: Sequence[dict[str, Any]]) -> None:
        insert = self.insert(table)
        others = {column.name: insert.excluded[column.name] for column in table.c if not column.primary_key}
        connection.execute(insert.on_conflict_do_update(index_elements=table.primary_key, set_=others), rows)

    def _migrate(self) -> None:
        if self.is_sqlite:
            self._use_write_ahead_log()
        with self.writing() as connection:
            if not self.is_sqlite:
                connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _MIGRATION_LOCK})
            if not inspect(connection).has_table("alembic_version"):  # a new one has nothing to migrate
                tables.StoredRun.metadata.create_all(connection)
                connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)"))
                connection.execute(
                    text("INSERT INTO alembic_version VALUES (:last)"), {"last": REVISIONS[-1]}
                )
            elif not _is_current(connection):  # another process may have just done it
                upgrade(connection)

    def _use_write_ahead_log(self) -> None:
        """So that the dashboard reads while the scheduler writes. SQLite does not wait for this lock."""
        deadline = time.monotonic() + _WAIT_SECONDS
        with self.reading() as connection:
            while True:
                try:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                    return
                except DBAPIError as error:
                    if "locked" not in str(error.orig) or time.monotonic() > deadline:
                        raise
                    time.sleep(0.02)


def upgrade(connection: Connection, revision: str = "head") -> None:
    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "govbot.migrations:.")
    command.upgrade(settings, revision)


def _address(url: str) -> URL:
    """With the driver that govbot uses, whichever one it names. SQLAlchemy 2.0 would choose psycopg2."""
    try:
        address = make_url(url.strip())
    except ArgumentError, ValueError:
        raise BadInput(f"GOVBOT_DATABASE_URL cannot be read. {_FORMS}") from None
    kind = address.get_backend_name().lower()
    if kind in ("postgresql", "postgres"):
        return address.set(drivername="postgresql+psycopg")
    if kind != "sqlite":
        raise BadInput(f"GOVBOT_DATABASE_URL names a database that govbot cannot use. {_FORMS}")
    path = address.database or ""
    if address.host or address.port or address.username or not path:
        raise BadInput(f"GOVBOT_DATABASE_URL names no file. {_FORMS}")
    if path == ":memory:" or path.startswith("file:") or address.query:
        raise BadInput(f"GOVBOT_DATABASE_URL must name a file, with no options. {_FORMS}")
    file = Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises for an unknown user)
    if file.is_dir() or not file.parent.is_dir():
        cause = "which is a folder" if file.is_dir() else "whose folder does not exist"
        raise BadInput(f"GOVBOT_DATABASE_URL names {file.absolute()}, {cause}.")
    return URL.create("sqlite", database=str(file))


def _engine(url: str) -> Engine:
    address = _address(url)
    if address.drivername != "sqlite":
        try:
            return create_engine(address, paramstyle="format", pool_pre_ping=True)
        except ArgumentError:
            raise BadInput("The hosts or ports in GOVBOT_DATABASE_URL cannot be read.") from None
        except ImportError:
            raise BadInput("PostgreSQL needs its driver: install govbot with the `postgres` extra.") from None
    engine = create_engine(address, connect_args={"timeout": _WAIT_SECONDS})

    @event.listens_for(engine, "connect")
    def tune(connection: sqlite3.Connection, _: object) -> None:
        connection.isolation_level = None  # `writing` begins transactions itself
        connection.execute("PRAGMA page_size = 16384")  # it takes effect in a new database alone
        connection.execute("PRAGMA cache_size = -64000")

    return engine


def _is_current(connection: Connection) -> bool:
    if not inspect(connection).has_table("alembic_version"):
        return False
    revision = connection.execute(text("SELECT version_num FROM alembic_version")).scalar()
    if revision is not None and revision not in REVISIONS:
        raise BadInput(f"This database was written by a newer govbot (format {revision}). Upgrade govbot.")
    return bool(revision == REVISIONS[-1])
