import json
from datetime import UTC, datetime, time, timedelta
from shutil import rmtree

import pytest

from govbot.git.remote import RECEIPTS_REF
from tests.support.repo import TODAY, ago, json_lines, receipt, rule
from tests.support.world import SLUG, expired


@pytest.fixture
def hub(hub):
    hub.start(rule(), quiet=[SLUG], files={"govbot.toml": '[artifacts]\nworkflows = ["ci.yml"]\n'})
    hub.main()
    return hub


def upload(hub, name="govbot-receipts", **about):
    failing = json_lines([receipt(TODAY, fail=[SLUG], contract_id="acme/elsewhere")])
    return hub.server.add_artifact(hub.name, name, {"runs.jsonl": failing}, **about)


def violations(hub):
    return hub.bot.statuses("--all")[SLUG]["violations_90d"]


def test_only_trusted_artifacts_are_evidence_and_storage_never_sees_the_token(hub):
    upload(hub)
    upload(hub, fork=True, event="pull_request")
    upload(hub, workflow=".github/workflows/other.yml")
    upload(hub, event="workflow_run")
    upload(hub, expired=True)
    upload(hub, "coverage")
    hub.run()
    assert violations(hub) == 1 == len(hub.server.storage.downloads)
    assert not hub.server.storage.leaks


def test_listing_is_paged_and_then_incremental(hub):
    hub.server.now = datetime.combine(ago(3), time(), UTC)
    upload(hub)
    for _ in range(120):
        hub.server.add_artifact(hub.name, "coverage", {"a": "b"})
    hub.server.now = datetime.now(UTC)
    upload(hub)
    hub.run()
    hub.run()
    hub.server.clear()
    hub.run()
    assert violations(hub) == 2 and len(hub.server.requests) == 3


def test_a_report_with_no_time_takes_its_artifacts(hub):
    hub.server.now = datetime.combine(ago(3), time(), UTC)
    hub.server.add_artifact(
        hub.name, "govbot", {"rule_report.json": json.dumps([{"slug": SLUG, "passed": False}])}
    )
    hub.run()
    assert hub.bot.statuses("--all")[SLUG]["last_fired"] == str(ago(3))


@pytest.mark.parametrize("trouble", ["listing", "download", "digest"])
def test_an_artifact_that_cannot_be_had_holds_back_lowering_until_it_can(hub, trouble):
    hub.server.now = datetime.combine(ago(3), time(), UTC)
    artifact = upload(hub)
    digest, hub.server.now = artifact.digest, datetime.now(UTC)
    upload_passes(hub, 1)
    if trouble == "digest":
        artifact.digest = "sha256:0"
    else:
        hub.server.fail_path("/zip" if trouble == "download" else "/actions/artifacts", 403)
    assert "Waiting" in hub.run(status=None).out
    hub.server.heal()
    artifact.digest = digest
    hub.lose_database()
    hub.run()
    assert violations(hub) == 1 and hub.pulls("all") == []
    assert not [path for path in published(hub) if path.startswith("doubts/")]


@pytest.mark.parametrize("trouble", ["size", "content", "expiry"])
def test_a_faulty_artifact_is_a_doubt_that_outlives_the_database_and_is_not_fetched_again(
    hub, monkeypatch, trouble
):
    files = {"runs.jsonl": '{"run_id": "x", "checks_executed": "SECRET"}\n'}
    hub.server.add_artifact(hub.name, "govbot", files, expired=trouble == "expiry")
    if trouble == "size":
        monkeypatch.setattr("govbot.forge.artifacts.MAX_BYTES", 10)
    assert "Waiting" in hub.run().out
    assert "Waiting" in next_hour(hub).out and hub.pulls("all") == []
    assert len(asked_of_actions(hub)) == 1


def upload_passes(hub, count, apart=timedelta()):
    for _ in range(count):
        passing = json_lines([receipt(hub.server.now.date(), SLUG)])
        hub.server.add_artifact(hub.name, "govbot-receipts", {"runs.jsonl": passing})
        hub.server.now += apart


def next_hour(hub):
    """A cycle as Actions runs it, with nothing left of the last."""
    hub.lose_database()
    hub.server.now += timedelta(hours=1)
    hub.server.clear()
    return hub.run()


def asked_of_actions(hub):
    return [each for each in hub.server.requests if "/actions/" in each.path]


def published(hub):
    hub.person.git("fetch", "-q", "origin", RECEIPTS_REF)
    return hub.person.git("ls-tree", "-r", "--name-only", "FETCH_HEAD").split()


def test_520_artifacts_fit_in_an_hour_of_a_workflows_token_and_are_read_once(hub):
    hub.server.rate_limit, hub.server.now = 1_000, datetime.combine(ago(30), time(), UTC)
    upload_passes(hub, 519, timedelta(hours=1))
    hub.server.now = datetime.now(UTC)
    upload(hub)
    hub.run()
    assert len(asked_of_actions(hub)) < 540
    before = hub.bot.statuses("--all")[SLUG]
    next_hour(hub)
    assert len(asked_of_actions(hub)) == 1 and len(hub.server.storage.downloads) == 520
    assert hub.bot.statuses("--all")[SLUG] == before and before["violations_90d"] == 1
    assert before["runs_90d"] > 520 and all(path.endswith(".jsonl") for path in published(hub))


@pytest.mark.parametrize("last_fails", [True, False])
def test_while_it_catches_up_it_tends_reviews_and_weakens_nothing(hub, last_fails):
    hub.change("## forbidden", expired("done/a") + "\n## forbidden")
    upload_passes(hub, 100)
    if last_fails:
        upload(hub)
    hub.server.rate_limit = 100
    assert "more artifacts" in hub.run().err
    assert SLUG not in hub.the_pull().body and "done/a" in hub.the_pull().body
    hub.merge(hub.the_pull().number)
    assert "Waiting" not in next_hour(hub).out
    assert len(hub.server.storage.downloads) == 100 + last_fails
    assert [SLUG in pull.body for pull in hub.pulls()] == ([] if last_fails else [True])


def test_a_listing_that_would_use_up_the_requests_is_left_for_later(hub):
    upload(hub)
    for _ in range(30):
        hub.server.add_artifact(hub.name, "coverage", {"a": "b"})
    hub.server.max_page_size, hub.server.rate_limit = 1, 30
    assert "Waiting" in hub.run().out
    hub.server.max_page_size = 100
    next_hour(hub)
    assert violations(hub) == 1


def test_a_dry_run_counts_artifacts_and_publishes_nothing(hub):
    upload(hub)
    hub.bot.govbot("review", "--dry-run")
    assert violations(hub) == 1 and not hub.person.git("ls-remote", "origin", RECEIPTS_REF)


def test_no_text_of_an_artifact_is_published(hub):
    leaky = receipt(
        TODAY, SLUG, result="fail", reasons=[{"rule": SLUG, "result": "fail", "detail": "SECRET"}]
    )
    hub.server.add_artifact(hub.name, "govbot", {"a.jsonl": json_lines([leaky]), "b.csv": "SECRET"})
    hub.run()
    assert len(published(hub)) == 2 and "SECRET" not in hub.person.git("log", "-p", "FETCH_HEAD")


def test_trusting_another_workflow_reads_what_was_passed_over(hub):
    upload(hub, workflow=".github/workflows/other.yml")
    hub.run()
    hub.person.write("govbot.toml", '[artifacts]\nworkflows = ["ci.yml", "other.yml"]\n')
    hub.person.commit()
    hub.person.git("push", "origin", "main")
    next_hour(hub)
    assert violations(hub) == 1


def test_a_fleets_mirror_publishes_them_too(fleet):
    fleet.template.write("govbot.toml", '[artifacts]\nworkflows = ["ci.yml"]\n')
    fleet.template.commit()
    fleet.add("a")
    for _ in range(2):
        fleet.server.add_artifact("acme/a", "govbot", {"a.jsonl": json_lines([receipt(TODAY, "done/a")])})
        fleet.run()
        (status,) = fleet.govbot("status", "--all", "--json").json["rules"]
        rmtree(fleet.folder / ".govbot")
    assert status["runs_90d"] == 2 == len(fleet.server.storage.downloads)
