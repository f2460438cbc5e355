import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.support")

from tests.support.fleet import FleetHome
from tests.support.repo import Repo
from tests.support.world import World

pytest_plugins = ["tests.support.databases", "tests.support.forge"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
gc.set_threshold(200_000, 5, 5)  # as the command does


_ALSO_ON_REAL_SERVERS = ("test_database.py", "test_trial.py")


def pytest_xdist_auto_num_workers():
    # Tests spend much of their time waiting for the disk and the dashboard.
    return min(2 * os.process_cpu_count(), 8)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """`make test` runs the main path on Gitea and PostgreSQL too. The rest of those repeats are slow."""
    for item in items:
        values = item.callspec.params.values() if hasattr(item, "callspec") else ()
        repeats = any(isinstance(value, str) and value in ("gitea", "postgres") for value in values)
        if repeats and item.path.name not in _ALSO_ON_REAL_SERVERS:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path_factory):
    """No test sees the developer's home, database or tokens, or what lies above its folder."""
    for name in list(os.environ):
        ours = name.startswith("GOVBOT_") and not name.startswith(("GOVBOT_TEST_", "GOVBOT_REQUIRE_"))
        if (
            ours
            or name.startswith(("GIT_", "GITHUB_", "GH_", "CLAUDE_", "COPILOT_"))
            or name in ("CI", "NO_COLOR", "CODEX_HOME", "PRE_COMMIT")
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(Path(__file__).with_name("gitconfig")))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("HOME", str(tmp_path_factory.getbasetemp() / "homes" / os.urandom(6).hex()))
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path_factory.getbasetemp()))


@pytest.fixture
def repo(tmp_path):
    """An empty git repository called `shop`."""
    return Repo(tmp_path / "shop")


@pytest.fixture
def world(hosted, tmp_path, monkeypatch):
    """On the real Gitea, and on the GitHub stand-in."""
    return World(hosted, tmp_path, monkeypatch)


@pytest.fixture
def hub(on_github, tmp_path, monkeypatch):
    """On the stand-in alone, which has a clock, faults and a record of requests."""
    return World(on_github, tmp_path, monkeypatch)


@pytest.fixture
def fleet(github, tmp_path, monkeypatch):
    home = FleetHome(github, tmp_path)
    for name, value in home.environment.items():
        monkeypatch.setenv(name, value)
    return home
