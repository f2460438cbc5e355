import json
from datetime import UTC, datetime, time

import pytest

from tests.support.repo import TODAY, ago, json_lines, receipt, rule
from tests.support.world import SLUG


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


@pytest.mark.parametrize("trouble", ["listing", "size", "digest"])
def test_an_artifact_that_cannot_be_read_holds_back_lowering_until_it_can(hub, monkeypatch, trouble):
    artifact = upload(hub)
    digest = artifact.digest
    with monkeypatch.context() as during:
        if trouble == "listing":
            hub.server.fail_path("/actions/artifacts", 403)
        elif trouble == "size":
            during.setattr("govbot.forge.artifacts.MAX_BYTES", 10)
        else:
            artifact.digest = "sha256:0"
        assert "Waiting" in hub.run(status=None).out
    hub.server.heal()
    artifact.digest = digest
    hub.run()
    assert violations(hub) == 1 and hub.pulls("all") == []
