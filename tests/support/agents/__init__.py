"""Real coding agents, run against a scripted model with only loopback, a new home and a dummy key."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import mkdtemp

import pytest

from tests.support.agents.products import PRODUCTS

PROJECT = Path(__file__).parents[3]
TOOLS = os.environ.get(
    "GOVBOT_TEST_AGENTS", f"{PROJECT}/.tools/agents/node_modules/.bin:{PROJECT}/.tools/agents/bin"
)


class Agent:
    """One person's copy of an agent. Its home lasts from one session to the next."""

    def __init__(self, name, folder):
        if not all(shutil.which(program, path=TOOLS) for program in (name, "node")):
            report = pytest.fail if os.environ.get("GOVBOT_REQUIRE_SERVERS") else pytest.skip
            report(f"{name} is not installed. `make agents` installs it.")
        self.name, self.folder, self.home = name, folder, folder / "home"
        for part in ("home", "bin"):
            (folder / part).mkdir(parents=True)
        (folder / "bin/govbot").symlink_to(Path(sys.executable).with_name("govbot"))
        PRODUCTS[name].prepare(self.home)

    def run(self, root, *actions, within=".", main=None):
        """A session in which the model does these things. Gives what the model was sent."""
        out = Path(mkdtemp(dir=self.folder))
        environment = {
            "HOME": str(self.home),
            "TMPDIR": str(out),
            "PATH": f"{self.folder}/bin:{TOOLS}:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        trusted = [str(one) for one in (root, main) if one]
        plan = {
            "agent": self.name,
            "cwd": str((root / within).resolve()),
            "trusted": trusted,
            "actions": actions,
        }
        unshare = [shutil.which("unshare"), "--net", *(["--map-root-user"] if os.geteuid() else [])]
        done = subprocess.run(
            [*unshare, sys.executable, "-m", "tests.support.agents.session"],
            cwd=PROJECT,
            env=environment,
            input=json.dumps(plan),
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr[-3_000:]
        return Sent(**json.loads(done.stdout))


class Sent:
    """The last request of the main agent and of its subagent, each of which holds all that came before."""

    def __init__(self, main, sub, first, requests, printed):
        self.main, self.sub, self.first, self.requests, self.printed = main, sub, first, requests, printed
