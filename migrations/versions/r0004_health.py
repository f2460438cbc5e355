"""Tell a skipped repository from a success, and keep what a fleet has lost access to."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("cycle", sa.Column("is_skipped", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute("UPDATE cycle SET is_skipped = TRUE WHERE substr(summary, 1, 8) = 'Skipped:'")
    op.create_table(
        "unreachable",
        sa.Column("fleet", sa.String(), primary_key=True),
        sa.Column("name", sa.String(), primary_key=True),
        sa.Column("at", sa.BigInteger(), nullable=False),
    )
