import shutil

import pytest

from govbot.demo import make_sample
from tests.support.repo import TODAY, Repo

_samples = []


@pytest.fixture
def shop(tmp_path, tmp_path_factory):
    """A clone of the demo's repository, which is made once."""
    if not _samples:
        _samples.append(tmp_path_factory.mktemp("demo") / "sample")
        make_sample(_samples[0], TODAY)
    repo = Repo(tmp_path / "shop", _samples[0])
    repo.git("remote", "remove", "origin")
    shutil.copytree(_samples[0] / "reports", repo.root / "reports")
    return repo


@pytest.fixture(autouse=True)
def quick_polling(monkeypatch):
    monkeypatch.setattr("govbot.tui.app.POLL_SECONDS", 0.3)
