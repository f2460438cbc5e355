"""Fixtures that run a test on SQLite and on a real PostgreSQL."""

import os
from uuid import uuid4

import psycopg
import pytest
from sqlalchemy import make_url


@pytest.fixture
def postgres(monkeypatch):
    """A new database on the server that GOVBOT_TEST_POSTGRES names, set as govbot's own."""
    server = os.environ.get("GOVBOT_TEST_POSTGRES")
    if not server:
        give_up = pytest.fail if os.environ.get("GOVBOT_REQUIRE_SERVERS") else pytest.skip
        give_up("PostgreSQL tests need GOVBOT_TEST_POSTGRES")
    name = f"test_{uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
    url = make_url(server).set(database=name).render_as_string(hide_password=False)
    monkeypatch.setenv("GOVBOT_DATABASE_URL", url)
    yield url
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path, monkeypatch):
    if request.param == "postgres":
        return request.getfixturevalue("postgres")
    url = f"sqlite:///{tmp_path}/store.db"
    monkeypatch.setenv("GOVBOT_DATABASE_URL", url)
    return url
