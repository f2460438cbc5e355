"""Fixtures that run a test on SQLite and on a real PostgreSQL, started on loopback."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import psycopg
import pytest


class Postgres:
    def __init__(self, programs, folder):
        self.programs, self.folder = programs, folder
        self.account = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}  # it refuses root
        if self.account:
            shutil.chown(folder, "nobody")
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self._call("initdb", "--auth=trust", "--username=govbot", "--no-sync", "--encoding=UTF8")
        self.control("start")

    def url(self, name="postgres"):
        return f"postgresql://govbot@127.0.0.1:{self.port}/{name}"

    def restart(self):
        self.control("restart")

    def control(self, action):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -F"
        self._call("pg_ctl", "--wait", "--mode=fast", f"--log={self.folder}/log", "-o", options, action)

    def _call(self, program, *arguments):
        command = [self.programs / program, f"--pgdata={self.folder}/data", *arguments]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self.account)


@contextmanager
def running_postgres():
    # Debian keeps the server's programs off PATH.
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        give_up = pytest.fail if os.environ.get("GOVBOT_REQUIRE_SERVERS") == "1" else pytest.skip
        give_up("PostgreSQL is not installed: put `initdb` on PATH")
    with TemporaryDirectory(prefix="govbot-postgres-") as folder:
        server = Postgres(Path(found).resolve().parent, folder)
        try:
            yield server
        finally:
            server.control("stop")


@pytest.fixture(scope="session")
def postgres_server():
    with running_postgres() as server:
        yield server


@pytest.fixture
def own_postgres(monkeypatch):
    """A server that no other test uses, set as govbot's own."""
    with running_postgres() as server:
        monkeypatch.setenv("GOVBOT_DATABASE_URL", server.url())
        yield server


@pytest.fixture
def postgres(postgres_server, monkeypatch):
    """A new database, set as govbot's own."""
    name = f"test_{uuid4().hex}"
    with psycopg.connect(postgres_server.url(), autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
    monkeypatch.setenv("GOVBOT_DATABASE_URL", postgres_server.url(name))
    yield postgres_server.url(name)
    with psycopg.connect(postgres_server.url(), autocommit=True) as admin:
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path, monkeypatch):
    if request.param == "postgres":
        return request.getfixturevalue("postgres")
    url = f"sqlite:///{tmp_path}/store.db"
    monkeypatch.setenv("GOVBOT_DATABASE_URL", url)
    return url
