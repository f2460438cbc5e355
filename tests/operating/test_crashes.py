"""Killed, raced and starved, govbot loses nothing and doubles nothing."""

import os
import random
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from govbot.checker.state import append_receipt
from govbot.reviews import writer
from tests.support.repo import GOVBOT, TODAY, Repo, ago, json_lines, receipt, rule
from tests.support.world import SLUG, expired

pytestmark = pytest.mark.slow

RUNS = 45_000


def kill_until_done(arguments, folder, seed, step=0.12):
    """Kill it, and git with it, a little later each time until it gets to the end. Returns the kills."""
    chance, wait, kills = random.Random(seed), 0.1, 0
    while True:
        process = subprocess.Popen(
            [*GOVBOT, *arguments], cwd=folder, start_new_session=True, stdout=subprocess.DEVNULL
        )
        try:
            assert process.wait(wait) == 0
            return kills
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        kills, wait = kills + 1, wait + chance.uniform(0, step)
        time.sleep(0.05)  # for a server to notice


@pytest.fixture
def reports(repo):
    repo.commit_rules(rule(), day=ago(200))
    for name, count in (("large", RUNS - 3_000), ("a", 1_000), ("b", 2_000)):
        runs = (receipt(ago(n % 80), fail=[SLUG] * (n % 10 == 0)) for n in range(count))
        repo.write(f"reports/{name}.jsonl", json_lines(runs))
    return repo


def assert_whole(repo):
    assert (repo.status()["runs_90d"], repo.status()["violations_90d"]) == (RUNS, RUNS // 10)


def test_killed_during_migration_and_ingest(reports, database):
    assert kill_until_done(["ingest", "reports"], reports.root, 1) > 3
    assert_whole(reports)


def test_three_ingests_race_on_a_new_database(reports, database):
    orders = (["reports"], ["reports/b.jsonl", "reports"], ["reports/large.jsonl", "reports"])
    racing = [subprocess.Popen([*GOVBOT, "ingest", *paths], cwd=reports.root) for paths in orders]
    assert [process.wait() for process in racing] == [0, 0, 0]
    assert_whole(reports)


def limited_to(size):
    """A limit on a file's size fails a write part of the way through, as a full disk does."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_full_disk_keeps_what_was_stored(reports):
    reports.govbot("ingest", "reports/a.jsonl")
    command = [*GOVBOT, "ingest", "reports"]
    ran = subprocess.run(
        command, cwd=reports.root, preexec_fn=limited_to(900_000), capture_output=True, text=True
    )
    assert ran.returncode == 3 and "Traceback" not in ran.stderr
    assert reports.status()["runs_90d"] == 1_000
    reports.govbot("ingest", "reports")
    assert_whole(reports)


def test_a_full_disk_leaves_the_rule_file_whole(repo):
    repo.commit_rules(rule(text="Long. " * 100_000))
    repo.status()
    command = [*GOVBOT, "keep", SLUG, "--reason", "x"]
    ran = subprocess.run(
        command, cwd=repo.root, preexec_fn=limited_to(400_000), capture_output=True, text=True
    )
    assert ran.returncode == 3 and "Traceback" not in ran.stderr
    assert repo.git("status", "--porcelain") == ""


def test_workers_end_when_govbot_alone_is_killed():
    work = "from govbot.parallel import in_parts\nfor _ in in_parts(len, range(9), 1): input('ready\\n')"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", work], **pipes) as process:
        assert process.stdout.readline() == b"ready\n"
        process.kill()
        assert process.communicate(timeout=60)[0] == b""  # the pipe stays open while any worker lives


def test_killed_during_publish(hub, tmp_path):
    hub.start(rule())
    hub.bot.write(".govbot/receipts/a.jsonl", json_lines(receipt(ago(n % 40)) for n in range(400)))
    assert kill_until_done(["publish"], hub.bot.root, 2, step=0.05) > 3
    reader = Repo(tmp_path / "reader", hub.url, environment=hub.git_env())
    reader.govbot("run")
    assert reader.status()["runs_90d"] == 400
    assert reader.git("show", "refs/govbot/origin/receipts").count('"run_id"') == 400


def test_killed_while_clearing_a_laptop_that_never_fetched(hub, tmp_path):
    hub.start(rule())
    for laptop in (hub.person, hub.bot):
        for n in range(200):
            append_receipt(laptop.root, receipt(ago(1 + n % 40), fail=[SLUG]))
    hub.person.govbot("publish")
    assert kill_until_done(["publish"], hub.bot.root, 3, step=0.08) > 3
    assert not any((hub.bot.root / ".govbot/receipts").iterdir())
    reader = Repo(tmp_path / "reader", hub.url, environment=hub.git_env())
    reader.govbot("run")
    assert reader.status()["violations_90d"] == 400


@pytest.mark.parametrize("seed", range(2))
def test_killed_during_review(hub, seed):
    owners = ["maintainer", "teammate", "writer"]
    hub.start(*(expired(f"done/{owner}", owner=f"@{owner}") for owner in owners))
    assert kill_until_done(["run"], hub.bot.root, seed, step=0.08) > 3
    for pull in hub.pulls():
        hub.comment(pull.number, "/delete")
    kill_until_done(["run"], hub.bot.root, seed, step=0.08)
    assert sorted((p.reviewers, len(hub.said(p))) for p in hub.pulls("all")) == [
        ([owner], 1) for owner in owners
    ]
    assert len(hub.issues("all")) == 1
    hub.assert_settled()


def test_postgresql_restarting_mid_cycle(hub, own_postgres, monkeypatch):
    hub.start(rule(), expired("done/a", owner="@maintainer"), quiet=[SLUG])
    build = writer.build
    with monkeypatch.context() as once:
        once.setattr(writer, "build", lambda *given: own_postgres.restart() or build(*given))
        assert "database failed" in hub.run(status=3).err
    assert hub.pulls() == []  # with its lock gone, it wrote nothing more
    hub.run()
    assert len(hub.pulls("all")) == 2 and hub.bot.statuses("--all")[SLUG]["last_observed"] == str(TODAY)
