import json
import subprocess
import threading
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import pytest

from govbot.bot.operation import Operation
from govbot.bot.schedule import first_run, schedule
from govbot.bot.serving import serve
from govbot.store.database import Store
from govbot.store.locks import exclusive
from tests.support.repo import GOVBOT, json_lines, quiet_runs, rule
from tests.support.world import SLUG


@contextmanager
def serving(folder, *arguments):
    """Yields a function that reads the log up to the end of the next cycle."""
    command = [*GOVBOT, "serve", "--every", "1s", *map(str, arguments)]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:

        def next_cycle():
            events = [json.loads(process.stderr.readline())]
            while not events[-1]["event"].startswith("cycle"):
                events.append(json.loads(process.stderr.readline()))
            return events

        try:
            yield next_cycle
        finally:
            process.terminate()
            rest = process.stderr.read()
    assert process.returncode == 0 and json.loads(rest.splitlines()[-1])["event"] == "stopped"


def test_serve_opens_the_review_then_rests_and_sees_the_merge(world, tmp_path):
    world.start(rule())
    (tmp_path / "reports").mkdir()
    (tmp_path / "reports/runs.jsonl").write_text(json_lines(quiet_runs()))
    with serving(world.bot.root, "--reports", tmp_path / "reports") as next_cycle:
        next_cycle()
        pull, state = world.the_pull(), world.state()
        assert pull.title.endswith("lower 1") and pull.reviewers == ["writer"]
        next_cycle()
        assert world.state() == state
        world.merge(pull.number)
        assert any("0 reviews" in next_cycle()[-2]["summary"] for _ in range(30))
    assert not world.bot.statuses("--all")[SLUG]["due"]


def test_it_survives_a_failed_cycle_and_health_follows(hub):
    hub.start(rule())
    assert "No cycle has succeeded" in hub.bot.govbot("health", status=1).out
    hub.server.fail_path("/repos/", 401)
    with serving(hub.bot.root) as next_cycle:
        assert next_cycle()[-2]["exit_status"] == 3
        assert "401" in hub.bot.govbot("health", "--json", status=1).json["last_failure"]
        hub.server.heal()
        assert any(next_cycle()[-1]["failed"] == 0 for _ in range(5))
    hub.bot.govbot("health")
    assert "last successful cycle" in hub.bot.govbot("status", "--all").out
    hub.bot.govbot("health", "--max-age", "0.001s", status=1)


def test_a_slow_cycle_is_never_overlapped(repo, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    running, overlaps = threading.Lock(), []

    class Slow(Operation):
        def cycle(self, store):
            overlaps.append(not running.acquire(blocking=False))
            time.sleep(0.2)
            running.release()
            if len(overlaps) == 3:
                self.stop.set()
            return iter(())

    serve(Slow(repo.root), schedule(timedelta(seconds=0.03), None, "UTC"))
    assert len(overlaps) >= 3 and not any(overlaps)


def test_two_processes_never_work_on_one_repository(repo, database):
    repo.commit_rules(rule())
    with closing(Store(database)) as store, exclusive(store, "shop"):
        assert "Another govbot is working" in repo.govbot("run", status=3).err
    repo.govbot("run")


SATURDAY = datetime(2027, 1, 2, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("line", "zone", "following"),
    [
        ("0 7 * * 1", "UTC", "2027-01-04 07:00"),
        ("0 7 * * 0", "UTC", "2027-01-03 07:00"),
        ("0 7 * * 7", "UTC", "2027-01-03 07:00"),
        ("0 7 15 * sun-thu", "UTC", "2027-01-03 07:00"),
        ("0 7 3 * fri", "UTC", "2027-01-03 07:00"),
        ("@daily", "America/New_York", "2027-01-03 05:00"),
    ],
)
def test_a_cron_line_means_what_it_means_to_cron(line, zone, following):
    assert f"{schedule(None, line, zone).get_next_fire_time(None, SATURDAY):%F %R}" == following


def test_a_missed_time_is_made_up_at_once_and_a_restart_adds_no_cycle():
    daily = schedule(None, "0 7 * * *", "UTC")
    assert first_run(daily, SATURDAY - timedelta(hours=6), SATURDAY) == SATURDAY
    assert first_run(daily, SATURDAY - timedelta(hours=4), SATURDAY) == SATURDAY + timedelta(hours=19)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--cron", "often"], "not a cron line"),
        (["--cron", "@daily", "--timezone", "Mars/Base"], "not a time zone"),
        (["--every", "soon"], "not a length of time"),
    ],
)
def test_a_bad_schedule_is_refused(repo, arguments, cause):
    assert cause in repo.govbot("serve", *arguments, status=2).err
