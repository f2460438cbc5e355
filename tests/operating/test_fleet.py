import json
import os
import subprocess
from contextlib import closing
from datetime import timedelta

import pytest

from govbot.store.database import Store
from govbot.store.locks import exclusive
from tests.support.forge import wait_for
from tests.support.repo import GOVBOT, RULES, TODAY, ago, govbot, json_lines, receipt, rule, span
from tests.support.world import SLUG, expired


def test_an_organisation_is_governed_by_its_globs_and_one_failure_stops_no_other(fleet, database):
    fleet.add("svc-a", "svc-b", "svc-legacy", "website")
    fleet.add("svc-archived", archived=True)
    fleet.server.create_repo("acme/svc-empty")
    fleet.template.commit_rules(rule(severity="urgent"))
    fleet.add("svc-0-faulty")
    fleet.describe('[[organisations]]\nname = "acme"\ninclude = ["SVC-*"]\nexclude = ["*legacy"]\n')
    assert "acme/svc-0-faulty: docs/agent-rules.md:4" in fleet.run(status=2).err
    assert fleet.opened() == ["svc-a", "svc-b"]


def test_each_repository_has_its_own_settings_and_committed_sources(fleet):
    fleet.template.write(
        "govbot.toml", 'repo = "acme/victim"\nsources = ["reports"]\n[lifecycle]\nsilent_days = 25\n'
    )
    runs = [receipt(day, contract_id="acme/victim") for day in span(ago(29), TODAY)]
    fleet.template.write("reports/runs.jsonl", json_lines(runs))
    fleet.template.commit_rules(rule(), day=ago(100))
    fleet.add("a")
    fleet.run()
    (status,) = fleet.govbot("status", "--all", "--json").json["rules"]
    assert (status["repo"], status["proposal"], fleet.opened()) == ("acme/a", "lower", ["a"])


def test_a_mirror_holds_only_the_files_that_govbot_reads(fleet):
    fleet.template.write("large.bin", os.urandom(2**20))
    fleet.template.commit()
    fleet.add("a")
    fleet.run()
    mirror = (fleet.folder / ".govbot/mirrors").rglob("*")
    assert fleet.opened() == ["a"] and sum(file.stat().st_size for file in mirror) < 2**19


def test_a_mirror_works_where_git_refuses_bare_repositories_that_it_comes_across(fleet):
    fleet.template.commit_rules(expired("done/a"), rule(), day=ago(100))
    fleet.template.write("a.py", "print(1)\n")
    fleet.template.commit()
    fleet.add("a")
    # The stand-in's own git must not see the setting, so govbot gets a process of its own.
    setting = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": "safe.bareRepository",
        "GIT_CONFIG_VALUE_0": "explicit",
    }
    subprocess.run(
        [*GOVBOT, "run", "--fleet", "fleet.toml"], cwd=fleet.folder, env=os.environ | setting, check=True
    )
    statuses = {one["slug"]: one for one in fleet.govbot("status", "--all", "--json").json["rules"]}
    assert fleet.opened() == ["a"] and statuses[SLUG]["violations_90d"] == 1


def test_an_unchanged_repository_is_skipped_with_one_free_request(fleet, monkeypatch):
    fleet.add("a", "b", "c")
    for _ in range(2):
        fleet.run()
    fleet.server.clear()
    monkeypatch.setattr("govbot.bot.cycle.review", lambda *_: pytest.fail("looked again"))
    fleet.run()
    assert [each.status for each in fleet.server.requests] == [200, 200, 304, 304, 304]


@pytest.mark.parametrize(
    "listing", ['repositories = ["acme/a", "acme/b", "acme/c"]', '[[organisations]]\nname = "acme"']
)
def test_renamed_archived_and_removed_repositories(fleet, database, listing):
    fleet.describe(listing)
    fleet.add("a", "b", "c")
    fleet.govbot("ingest", "-", "--repo", "acme/a", stdin=json_lines([receipt(TODAY, "done/a")]).encode())
    fleet.run()
    fleet.server.rename("acme/a", "acme/z")
    fleet.server.repo("acme/b").archived = True
    fleet.server.delete_repo("acme/c")
    with pytest.MonkeyPatch.context() as tomorrow:
        tomorrow.setattr("govbot.bot.operation.today", lambda: ago(-1))
        fleet.run(status=3 if listing.startswith("repositories") else 0)
    (status,) = fleet.govbot("status", "--all", "--json").json["rules"]
    assert (status["repo"], status["runs_90d"], fleet.opened()) == ("acme/z", 1, ["a", "b", "c"])


def test_a_listing_that_fails_is_not_an_empty_fleet(fleet):
    fleet.add("a")
    fleet.run()
    fleet.server.fail_path("/orgs/", 403)
    fleet.run(status=3)
    assert fleet.repos() == ["acme/a"]


def test_work_held_back_by_the_rate_limit_resumes_with_the_longest_waiting(fleet):
    fleet.add(*"abcdef")
    fleet.server.rate_limit = 35
    assert "rate limit" in fleet.run(status=3).err
    assert fleet.opened() == list("abcd")
    fleet.server.clear()
    fleet.server.now += timedelta(hours=1)
    order = [cycle["repo"] for cycle in fleet.run("--json", status=None).json["cycles"]]
    assert fleet.opened() == ["e", "f"]
    assert order.index("acme/e") < order.index("acme/f") < order.index("acme/a")


def test_new_pull_requests_are_capped_for_each_owner_each_day(fleet, database, monkeypatch):
    fleet.describe('new_pulls_per_owner = 2\n[[organisations]]\nname = "acme"\n')
    fleet.add(*"abc")
    assert "enough new pull requests today" in fleet.run().out
    fleet.run()
    assert len(fleet.opened()) == 2
    monkeypatch.setattr("govbot.bot.operation.today", lambda: ago(-1))
    fleet.run()
    assert fleet.opened() == list("abc")


def test_shared_slugs_are_pooled_and_no_repository_is_named_to_another(hub, database):
    hub.start(rule(), quiet=[SLUG])
    hub.bot.ingest([receipt(TODAY, fail=[SLUG], contract_id="acme/secret-project")])
    hub.run()
    shared = hub.bot.govbot("status", "--all", "--json").json["shared"]
    assert shared == {SLUG: {"repos": 2, "firing": 1, "silent": 1, "runs": 91, "violations": 1}}
    hub.bot.govbot("prune")
    prune = hub.pulls()[-1]
    hub.person.git("fetch")
    written = hub.person.git("log", "-p", "--all") + json.dumps(hub.state(), default=str)
    assert prune.title.startswith("Prune") and "is in 2 repositories: fires in 1" in written
    assert "secret-project" not in written


def test_a_fleet_on_gitea(on_gitea, tmp_path, monkeypatch):
    for name, value in on_gitea.env.items():
        monkeypatch.setenv(name, value)
    on_gitea.push("main", {RULES: expired("done/a")})
    wait_for(lambda: not on_gitea.api("GET", "")["empty"], "Gitea to notice the first push")
    (tmp_path / "fleet.toml").write_text(f'[[organisations]]\nname = "acme"\ninclude = ["{on_gitea.name}"]\n')
    govbot(tmp_path, "run", "--fleet", "fleet.toml")
    assert on_gitea.pulls()[0].reviewers == ["writer"]


def test_a_repository_in_another_workers_hands_is_left_to_it(fleet, database):
    fleet.add("a", "b")
    with closing(Store(database)) as store, exclusive(store, "ACME/a"):
        fleet.run()
    assert fleet.opened() == ["b"]


@pytest.mark.slow
def test_three_workers_open_each_pull_request_once_while_one_is_killed(fleet, postgres):
    names = [f"r{number:03}" for number in range(200)]
    fleet.add(*names)
    fleet.server.rate_limit = 10**6
    command = [*GOVBOT, "serve", "--fleet", "fleet.toml", "--every", "2s"]
    workers = [subprocess.Popen(command, cwd=fleet.folder, stderr=subprocess.DEVNULL) for _ in range(3)]
    try:
        wait_for(lambda: len(fleet.opened()) >= 40, "the workers to start", 300)
        workers[0].kill()
        issues = lambda: [each for each in fleet.server.writes if each.path.endswith("/issues")]  # noqa: E731
        wait_for(lambda: len(issues()) >= 200, "the other two to finish", 900)
    finally:
        for worker in workers:
            worker.terminate()
    assert [worker.wait(120) for worker in workers] == [-9, 0, 0]
    assert fleet.opened() == names and len(issues()) == 200
    assert not [each for each in fleet.server.writes if each.status == 422]
