import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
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
    if not (actionlint := shutil.which(os.environ.get("GOVBOT_TEST_ACTIONLINT", "actionlint"))):
        give_up = pytest.fail if os.environ.get("GOVBOT_REQUIRE_SERVERS") == "1" else pytest.skip
        give_up("actionlint is not installed: put it on PATH or set GOVBOT_TEST_ACTIONLINT")
    repo.govbot("init", "--ci")
    repo.write("action.yml", (ROOT / "action.yml").read_text())
    repo.write(".github/workflows/action.yml", USING_THE_ACTION)
    # actionlint reads only an action's inputs, so its steps are also given to it as a workflow's.
    action = yaml.safe_load(repo.read("action.yml"))
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    repo.write(".github/workflows/steps.yml", yaml.safe_dump(steps))
    done = subprocess.run([actionlint, "-verbose"], cwd=repo.root, capture_output=True, text=True)
    assert "Found 0 errors in 4 files" in done.stderr, done.stdout + done.stderr
