"""A runner: it has git, Python and pipx, and installs packages only from a folder of wheels."""

import json
import re
import shlex
import shutil
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from tests.support.act.tools import PROJECT, TOOLS, tool

STAND_INS = Path(__file__).with_name("stand-ins")
OPTIONS = (
    *("--platform", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-"),
    *("--action-offline-mode", "--no-cache-server", "--no-skip-checkout", "--json"),
    *("--artifact-server-addr", "127.0.0.1", "--cache-server-addr", "127.0.0.1"),
)
# Even with nothing to install, pipx takes seconds to find that out.
PIPX_ONCE = """#!/bin/sh
grep -qsxF -- "$*" ~/installed || {{ {pipx} "$@" && echo "$*" > ~/installed; }}
"""


@dataclass
class Ran:
    jobs: dict[str, str]  # `success` or `failure`, for each job that was not skipped
    log: str

    def expect(self, **jobs):
        assert self.jobs == jobs, self.log


class Runner:
    """Each job gets a new workspace. Only what pipx installed is kept, since installing is slow."""

    def __init__(self, folder):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "act runs only with loopback."
        self.folder = folder
        (folder / "bin").mkdir()
        (folder / "bin/pipx").write_text(PIPX_ONCE.format(pipx=shlex.quote(tool("pipx"))))
        (folder / "bin/pipx").chmod(0o755)
        self.environment = {
            "PATH": f"{folder}/bin:/usr/bin:/bin",
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "ACT_DISABLE_VERSION_CHECK": "1",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GOVBOT_WRITE_PAUSE": "0",
            "PIP_CONFIG_FILE": "/dev/null",
            "PIP_NO_INDEX": "1",
            "PIP_NO_COMPILE": "0",  # pip reads this one backwards: 0 compiles nothing ahead of use
            "PIP_FIND_LINKS": str(TOOLS / "wheels"),
            "PIPX_BIN_DIR": f"{folder}/bin",
            "TOOL_PYTHON": sys.executable,
        }
        self.package = str(self._build_govbot())

    def _build_govbot(self):
        source = self.folder / "source"
        for name in ("govbot", "tui", "migrations", "config"):
            shutil.copytree(PROJECT / name, source / name, symlinks=True, ignore=lambda *_: ["__pycache__"])
        for name in ("pyproject.toml", "README.md"):
            shutil.copy(PROJECT / name, source)
        build = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", source]
        subprocess.run(build, cwd=self.folder, env=self.environment, check=True)
        return next(self.folder.glob("govbot-*.whl"))

    def run(self, workflow, event, payload, variables, secrets, settings):
        """Run a workflow's text. `variables` are the environment's, and `settings` are `vars`."""
        work = Path(mkdtemp(dir=self.folder))
        (work / "artifacts").mkdir()
        (work / "workflow.yml").write_text(workflow)
        (work / "event.json").write_text(json.dumps(payload))
        command = [tool("act"), event, "--workflows", "workflow.yml", "--eventpath", "event.json", *OPTIONS]
        command += ["--github-instance", variables["GITHUB_SERVER_URL"].removeprefix("http://")]
        command += ["--actor", payload["sender"]["login"], "--env", f"ARTIFACTS={work}/artifacts"]
        for option, values in (("--env", variables), ("--secret", secrets), ("--var", settings)):
            command += [f"{option}={name}={value}" for name, value in values.items()]
        for action, name in re.findall(r"uses: (actions/([\w-]+)@\w+)", workflow):
            command += ["--local-repository", f"{action}={STAND_INS / name}"]
        done = subprocess.run(
            command, cwd=work, env=self.environment, capture_output=True, text=True, timeout=600
        )
        lines = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
        jobs = {line["jobID"]: line["jobResult"] for line in lines if "jobResult" in line}
        log = "\n".join(line["msg"].rstrip() for line in lines) + done.stderr
        assert bool(done.returncode) == ("failure" in jobs.values()), log
        return Ran(jobs, log)
