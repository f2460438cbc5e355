"""Let jobs share a run's id, and add sessions, sources, daily figures, doubts and former names."""

import json
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_NO_SOURCE = b"\x90"  # an empty list, in MessagePack


def upgrade() -> None:
    connection = op.get_bind()
    _rebuild(
        "run",
        {"session": sa.literal(""), "source": sa.literal(_NO_SOURCE, sa.LargeBinary())},
        sa.Column("run_id", sa.String(), primary_key=True),
        sa.Column("checklist_id", sa.BigInteger(), primary_key=True),
        *_required(at=sa.BigInteger, version=sa.String, subject=sa.String, session=sa.String),
        *_required(source=sa.LargeBinary, violations=sa.BigInteger),
        *_required(results=sa.LargeBinary, details=sa.LargeBinary),
    )
    _rebuild(
        "counted",
        {"source": sa.literal(_NO_SOURCE, sa.LargeBinary())},
        sa.Column("rule", sa.String(), primary_key=True),
        sa.Column("at", sa.BigInteger(), primary_key=True),
        *_required(runs=sa.BigInteger, violations=sa.BigInteger, source=sa.LargeBinary),
    )
    op.create_table(
        "daily",
        _repository_id(),
        sa.Column("day", sa.Integer(), primary_key=True),
        sa.Column("content", sa.LargeBinary()),
    )
    op.create_table(
        "former_name", sa.Column("key", sa.String(), primary_key=True), *_required(repository_id=sa.Integer)
    )
    doubt = op.create_table(
        "doubt",
        _repository_id(),
        sa.Column("report", sa.String(), primary_key=True),
        sa.Column("id", sa.String(), primary_key=True),
        *_required(content=sa.LargeBinary),
    )
    # A repository's own sources are read again by its next cycle. What the operator gave may never be.
    unread = {
        "id": "given-reports",
        "source": "the reports given with --reports",
        "cause": "some could not be read before govbot was upgraded",
        "day": str(datetime.now(UTC).date()),
    }
    for number in connection.scalars(sa.text("SELECT id FROM repository WHERE given_unread")).all():
        row = {"repository_id": number, "report": "", "id": unread["id"]}
        connection.execute(doubt.insert(), row | {"content": json.dumps(unread).encode()})
    op.drop_column("repository", "own_unread")
    op.drop_column("repository", "given_unread")
    op.execute("DELETE FROM cache")
    op.execute("DELETE FROM overview")


def _repository_id() -> sa.Column[int]:
    return sa.Column("repository_id", sa.Integer(), primary_key=True)


def _required(**kinds: type[sa.types.TypeEngine[Any]]) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind(), nullable=False) for name, kind in kinds.items()]


def _rebuild(name: str, added: dict[str, sa.ColumnElement[Any]], *columns: sa.Column[Any]) -> None:
    """SQLite cannot change a table's key, so both databases get a new table."""
    old = sa.Table(name, sa.MetaData(), autoload_with=op.get_bind())
    new = op.create_table(f"new_{name}", _repository_id(), *columns)
    op.execute(new.insert().from_select([*old.c.keys(), *added], sa.select(old, *added.values())))
    op.drop_table(name)
    op.rename_table(new.name, name)
    op.create_index(f"{name}_by_time", name, ["repository_id", "at"])
