"""A real git repository in which tests write rules and reports, and run govbot."""

import io
import json
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import count
from unittest.mock import patch

from govbot.cli.app import run

RULES = "docs/agent-rules.md"
LOCK = "docs/agent-rules.lock.json"
TODAY = datetime.now(UTC).date()
GOVBOT = [sys.executable, "-m", "govbot"]

_numbers = count()


def ago(days):
    return TODAY - timedelta(days)


def span(first, last, step=1):
    first, last = (date.fromisoformat(str(day)) for day in (first, last))
    return [first + timedelta(n) for n in range(0, (last - first).days + 1, step)]


def rule(slug="forbidden/no-print", text="Never print.", **fields):
    """A valid rule that is far from expiry. A field set to None is left out."""
    usual = {"severity": "warn", "check": "added_lines", "pattern": "print", "owner": "@writer"}
    fields = usual | {"expires_at": ago(-80)} | fields
    lines = "".join(f"- {name}: {value}\n" for name, value in fields.items() if value is not None)
    return f"## {slug}\n{lines}\n{text}\n\n"


def receipt(day, *slugs, fail=(), error=(), **more):
    slugs = list(slugs or ["forbidden/no-print"])
    reasons = [{"rule": slug, "result": "fail"} for slug in fail]
    reasons += [{"rule": slug, "result": "error"} for slug in error]
    run_id = f"run-{next(_numbers)}"
    return {
        "run_id": run_id,
        "evaluated_at": f"{day}T00:00:01Z",
        "checks_executed": slugs,
        "reasons": reasons,
    } | more


def self_test(day, *slugs):
    """A receipt which shows that these rules can fire."""
    return receipt(day, *slugs, govbot_origin="selftest")


def quiet_runs(*slugs):
    """All that a lowering takes: a self-test, and a pass on each of 100 days."""
    return [self_test(ago(99), *slugs), *(receipt(day, *slugs) for day in span(ago(99), TODAY))]


def json_lines(receipts):
    return "".join(json.dumps(one) + "\n" for one in receipts)


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def govbot(folder, *arguments, status=0, stdin=b""):
    """Run the CLI in this process, and check its exit status unless that is None."""
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
    given = io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin)), encoding="utf-8")
    with chdir(folder), redirect_stdout(out), redirect_stderr(err), patch("sys.stdin", given):
        ended = run([str(argument) for argument in arguments])
    ran = Ran(ended, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
    assert "Traceback" not in ran.err, ran.err
    assert status is None or ended == status, ran.out + ran.err
    return ran


class Repo:
    def __init__(self, root, clone_of=None, *options, environment=None):
        self.root = root
        self.environment = environment or {}
        root.mkdir(parents=True)
        if clone_of:
            self.git("clone", "-q", *options, str(clone_of), ".")
        else:
            self.git("init", "-q", "-b", "main")
        with (root / ".git/config").open("a") as config:
            config.write("[user]\nname = Tester\nemail = tester@example.com\n")

    def git(self, *arguments, day=None):
        dates = {f"GIT_{role}_DATE": f"{day}T00:00:00Z" for role in ("AUTHOR", "COMMITTER") if day}
        environment = os.environ | self.environment | dates
        done = subprocess.run(
            ["git", *arguments], cwd=self.root, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def read(self, path=RULES):
        return (self.root / path).read_bytes().decode()

    def commit(self, day=None, message="Change things"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, day=day)
        return self.git("rev-parse", "HEAD")

    def commit_rules(self, *rules, day=None, message="Change the rules"):
        self.write(RULES, "# Agent rules\n\n" + "".join(rules))
        return self.commit(day, message)

    def govbot(self, *arguments, **options):
        return govbot(self.root, *arguments, **options)

    def ingest(self, receipts, *arguments, **options):
        return self.govbot("ingest", "-", *arguments, stdin=json_lines(receipts).encode(), **options)

    def statuses(self, *arguments, **options):
        rules = self.govbot("status", "--json", *arguments, **options).json["rules"]
        return {one["slug"]: one for one in rules}

    def status(self, *arguments, slug="forbidden/no-print"):
        return self.statuses(*arguments)[slug]
