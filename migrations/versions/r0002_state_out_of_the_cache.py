"""Keep the day of the last prune, and whether sources went unread, where an upgrade does not drop them."""

import json
import zlib
from datetime import date

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("repository", sa.Column("pruned_on", sa.Date(), nullable=True))
    for name in ("own_unread", "given_unread"):
        op.add_column("repository", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
    connection = op.get_bind()
    repository, cache = (
        sa.Table(name, sa.MetaData(), autoload_with=connection) for name in ("repository", "cache")
    )
    is_state = cache.c.key.in_(["pruned", "unread sources"])
    for row in connection.execute(cache.select().where(is_state)).all():
        value = json.loads(zlib.decompress(row.content).partition(b"\n")[2])  # after govbot's version
        state = (
            {"pruned_on": date.fromisoformat(value)}
            if row.key == "pruned"
            else {
                "own_unread": value.get("its own", False),
                "given_unread": value.get("the operator's", False),
            }
        )
        connection.execute(repository.update().where(repository.c.id == row.repository_id).values(state))
    connection.execute(cache.delete().where(is_state))
