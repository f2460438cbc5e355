"""Runs migrations on the connection that govbot passes in, or on GOVBOT_DATABASE_URL for authors."""

import os

from alembic import context
from sqlalchemy import Connection, create_engine
from sqlmodel import SQLModel

import govbot.store.tables  # noqa: F401  (fills the metadata)


def migrate(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=SQLModel.metadata, render_as_batch=True)
    with context.begin_transaction():
        context.run_migrations()


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    with create_engine(os.environ["GOVBOT_DATABASE_URL"]).begin() as opened:
        migrate(opened)
