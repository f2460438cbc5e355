"""Alembic migrations, applied whenever the store is opened."""
