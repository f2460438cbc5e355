"""The tables. A change here needs a migration."""

from datetime import date, datetime

from sqlalchemy import BigInteger, Index, Table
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


class StoredChecklist(SQLModel, table=True):
    """Keyed by a hash of its content, so that racing writers agree on the key."""

    __tablename__ = "checklist"
    id: int = Field(primary_key=True, sa_type=BigInteger, sa_column_kwargs={"autoincrement": False})
    content: bytes


class FormerName(SQLModel, table=True):
    """Another name of a repository, by which its history is still found."""

    __tablename__ = "former_name"
    key: str = Field(primary_key=True)
    repository_id: int


class StoredRun(SQLModel, table=True):
    """One receipt, with only its results that are not plain passes. Jobs may share a `run_id`."""

    __tablename__ = "run"
    __table_args__ = (Index("run_by_time", "repository_id", "at"),)
    repository_id: int = Field(primary_key=True)
    run_id: str = Field(primary_key=True)
    checklist_id: int = Field(primary_key=True, sa_type=BigInteger)
    at: int = Field(sa_type=BigInteger)
    version: str
    subject: str
    session: str
    source: bytes
    violations: int = Field(sa_type=BigInteger)
    results: bytes
    details: bytes


class StoredCount(SQLModel, table=True):
    __tablename__ = "counted"
    __table_args__ = (Index("counted_by_time", "repository_id", "at"),)
    repository_id: int = Field(primary_key=True)
    rule: str = Field(primary_key=True)
    at: int = Field(primary_key=True, sa_type=BigInteger)
    runs: int = Field(sa_type=BigInteger)
    violations: int = Field(sa_type=BigInteger)
    source: bytes


class StoredDay(SQLModel, table=True):
    """A day's runs, added up. It has no content from when they change until it is next read."""

    __tablename__ = "daily"
    repository_id: int = Field(primary_key=True)
    day: int = Field(primary_key=True)  # since the epoch
    content: bytes | None


class StoredDoubt(SQLModel, table=True):
    __tablename__ = "doubt"
    repository_id: int = Field(primary_key=True)  # 0 if it could concern any repository
    report: str = Field(primary_key=True)  # reading this one whole settles it
    id: str = Field(primary_key=True)
    content: bytes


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
    is_skipped: bool = False  # the repository has no rules


class Unreachable(SQLModel, table=True):
    """A repository or organisation that a fleet lists, and the forge would not show."""

    fleet: str = Field(primary_key=True)
    name: str = Field(primary_key=True)
    at: int = Field(sa_type=BigInteger)  # when it was last asked for, in seconds since the epoch


class Opened(SQLModel, table=True):
    """A new pull request, counted against its owner's day."""

    owner: str = Field(primary_key=True)
    day: date = Field(primary_key=True)
    repository_id: int = Field(primary_key=True)


def table(model: type[SQLModel]) -> Table:
    return SQLModel.metadata.tables[str(model.__tablename__)]
