import pytest

from govbot.demo import make_sample
from tests.support.repo import TODAY, Repo


@pytest.fixture
def shop(tmp_path):
    """The demo's repository."""
    make_sample(tmp_path / "sample", TODAY)
    repo = Repo(tmp_path / "shop", tmp_path / "sample")
    repo.git("remote", "remove", "origin")
    (tmp_path / "sample/reports").rename(repo.root / "reports")
    return repo


@pytest.fixture(autouse=True)
def quick_polling(monkeypatch):
    monkeypatch.setattr("govbot.tui.app.POLL_SECONDS", 0.3)
