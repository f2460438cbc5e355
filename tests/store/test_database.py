import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import NullPool
from sqlmodel import SQLModel, create_engine

from govbot.store.database import Store, upgrade
from tests.support.repo import RULES, TODAY, receipt, rule


def test_the_migrations_build_the_tables_that_the_code_declares(database):
    with create_engine(database, poolclass=NullPool).begin() as connection:
        upgrade(connection, "0001")
    with closing(Store(database)) as store, store.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SQLModel.metadata) == []


def test_a_database_from_a_newer_govbot_is_refused_untouched(repo):
    repo.ingest([receipt(TODAY)])
    file = repo.root / ".govbot/govbot.db"
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    before = file.read_bytes()
    assert "newer govbot" in repo.ingest([receipt(TODAY)], status=2).err
    assert file.read_bytes() == before


def test_the_state_folder_keeps_itself_out_of_git(repo):
    repo.ingest([receipt(TODAY)])
    assert repo.git("status", "--porcelain") == ""


def test_a_file_that_is_no_database_is_left_as_it_is(repo):
    repo.write(".govbot/govbot.db", "my notes " * 200)
    assert "not a database" in repo.ingest([receipt(TODAY)], status=3).err
    assert repo.read(".govbot/govbot.db") == "my notes " * 200


@pytest.mark.parametrize(
    "url", ["mysql://u:hunter2@127.0.0.1/x", "nonsense", "postgresql://u:hunter2@127.0.0.1:1/x"]
)
def test_a_bad_address_is_explained_without_its_password(repo, monkeypatch, url):
    repo.write(RULES, rule())
    monkeypatch.setenv("GOVBOT_DATABASE_URL", url)
    ran = repo.govbot("status", status=None)
    assert ran.status in (2, 3) and "hunter2" not in ran.err
