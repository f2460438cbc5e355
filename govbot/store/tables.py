"""The tables. A change here needs a migration."""

from datetime import date, datetime

from sqlalchemy import BigInteger, Table, false
from sqlmodel import Field, SQLModel


class StoredRepository(SQLModel, table=True):
    __tablename__ = "repository"
    id: int | None = Field(default=None, primary_key=True)
    key: str = Field(unique=True)  # the name in lower case, as forges compare it
    name: str
    revision: int = Field(default=0, sa_type=BigInteger)  # goes up whenever its statuses may have changed
    ingested_at: datetime | None = None
    fleet: str = ""  # the fleet that last listed it
    forge_id: str = ""  # stays the same through a rename
    retired: str = ""  # why it is no longer governed; its runs are kept
    pruned_on: date | None = None
    own_unread: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    given_unread: bool = Field(default=False, sa_column_kwargs={"server_default": false()})


class StoredChecklist(SQLModel, table=True):
    """Keyed by a hash of its content, so that racing writers agree on the key."""

    __tablename__ = "checklist"
    id: int = Field(primary_key=True, sa_type=BigInteger, sa_column_kwargs={"autoincrement": False})
    content: bytes


class StoredRun(SQLModel, table=True):
    """Only results other than a plain pass are stored. Their details lie apart so that like runs group."""

    __tablename__ = "run"
    repository_id: int = Field(primary_key=True)
    run_id: str = Field(primary_key=True)
    at: int = Field(sa_type=BigInteger)
    checklist_id: int = Field(sa_type=BigInteger)
    version: str
    subject: str
    violations: int = Field(sa_type=BigInteger)
    results: bytes
    details: bytes


class StoredCount(SQLModel, table=True):
    __tablename__ = "counted"

    repository_id: int = Field(primary_key=True)
    rule: str = Field(primary_key=True)
    at: int = Field(primary_key=True, sa_type=BigInteger)
    runs: int = Field(sa_type=BigInteger)
    violations: int = Field(sa_type=BigInteger)


class StoredReport(SQLModel, table=True):
    """A report that was read with no problem, and what it looked like then."""

    __tablename__ = "ingested"
    key: str = Field(primary_key=True)
    stamp: str


class Sighting(SQLModel, table=True):
    """The day an uncommitted rule was first seen."""

    repository_id: int = Field(primary_key=True)
    slug: str = Field(primary_key=True)
    day: date


class CacheEntry(SQLModel, table=True):
    __tablename__ = "cache"
    repository_id: int = Field(primary_key=True)
    key: str = Field(primary_key=True)
    content: bytes


class StoredStatuses(SQLModel, table=True):
    """A repository's statuses as last worked out, so that a fleet can be shown at once."""

    __tablename__ = "overview"
    repository_id: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    stamp: str
    urgency: str
    counts: bytes
    briefs: bytes
    statuses: bytes


class Cycle(SQLModel, table=True):
    id: int | None = Field(default=None, primary_key=True)
    repository_id: int = Field(index=True)
    started: datetime
    finished: datetime
    exit_status: int
    summary: str


class Opened(SQLModel, table=True):
    """A new pull request, counted against its owner's day."""

    owner: str = Field(primary_key=True)
    day: date = Field(primary_key=True)
    repository_id: int = Field(primary_key=True)


def table(model: type[SQLModel]) -> Table:
    return SQLModel.metadata.tables[str(model.__tablename__)]
