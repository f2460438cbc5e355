import json
import os
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest

from tests.support.repo import Repo

ROOT = Path(__file__).parents[2]
FOLDERS = ("govbot", "tui", "migrations", "config")


def test_every_package_is_listed():
    folders = (file.parent.relative_to(ROOT) for top in FOLDERS for file in (ROOT / top).rglob("__init__.py"))
    names = {".".join(("govbot", *folder.parts[folder.parts[0] == "govbot" :])) for folder in folders}
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == names


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_installed_it_runs_outside_the_checkout(way, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    source = Repo(tmp_path / "source")
    for name in FOLDERS:
        shutil.copytree(ROOT / name, source.root / name, symlinks=True, ignore=lambda *_: ["__pycache__"])
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source.root)
    source.commit()
    if way == "wheel":
        run(tmp_path, sys.executable, "-m", "build", "--outdir", "dist", source.root)
    package = next(tmp_path.glob("dist/*.whl")) if way == "wheel" else f"git+{source.root.as_uri()}"
    venv.create(tmp_path / "venv", with_pip=True)
    run(tmp_path, "venv/bin/pip", "install", "-q", "-c", ROOT / "requirements.txt", package)
    shutil.rmtree(source.root)

    govbot, sample = tmp_path / "venv/bin/govbot", tmp_path / "sample"
    assert len(json.loads(run(tmp_path, govbot, "demo", sample, "--json"))["reviews"]) == 3
    run(sample, govbot, "prune", "--dry-run", "--output", "report.html")
    run(sample, govbot, "audit", "docs/agent-rules.md")
    run(sample, govbot, "init", "--ci")
    (site,) = tmp_path.glob("venv/lib/*/site-packages")
    assert (site / "govbot/tui/dashboard.tcss").is_file()
    assert not set(os.listdir(site)) & {"tui", "config", "migrations", "tests"}  # noqa: PTH208
