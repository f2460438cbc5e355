import os
import subprocess
import sys

import pytest
import yaml

from tests.support.act.tools import PROJECT, need, tool

USING_THE_ACTION = """
on: pull_request
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: ./
        with: {command: check, publish: "true"}
"""


def test_actionlint_accepts_the_workflows_and_the_action(repo):
    remedy = "put it on PATH or set GOVBOT_TEST_ACTIONLINT"
    actionlint = need(os.environ.get("GOVBOT_TEST_ACTIONLINT", "actionlint"), remedy)
    repo.govbot("init", "--ci")
    repo.write("action.yml", (PROJECT / "action.yml").read_text())
    repo.write(".github/workflows/action.yml", USING_THE_ACTION)
    # actionlint reads only an action's inputs, so its steps are also given to it as a workflow's.
    action = yaml.safe_load(repo.read("action.yml"))
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    repo.write(".github/workflows/steps.yml", yaml.safe_dump(steps))
    done = subprocess.run([actionlint, "-verbose"], cwd=repo.root, capture_output=True, text=True)
    assert "Found 0 errors in 4 files" in done.stderr, done.stdout + done.stderr


def test_zizmor_accepts_the_workflows_and_the_action(repo):
    command = [tool("zizmor"), "--offline", "--strict-collection", "--no-progress", "."]
    repo.govbot("init", "--ci")
    repo.write("action.yml", (PROJECT / "action.yml").read_text())
    done = subprocess.run(command, cwd=repo.root, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("completed")) == (0, 3), done.stdout + done.stderr


@pytest.mark.slow
def test_act_runs_the_workflows(tmp_path):
    """In a pytest of their own, since the GitHub stand-in must share act's network namespace."""
    tool("act")
    tool("pipx")
    unshare = [
        need("unshare", "it is in util-linux"),
        "--net",
        *(["--map-root-user"] if os.geteuid() else []),
    ]
    isolated_pytest = [*unshare, sys.executable, "-P", "tests/support/act/isolated.py"]
    command = [*isolated_pytest, "-q", "--basetemp", tmp_path, "tests/packaging/workflow_stories.py"]
    done = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
