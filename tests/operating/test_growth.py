"""A laptop keeps and downloads little, however long its team has published."""

import os
import subprocess
import time
from contextlib import closing

import pytest

from govbot.checker.state import append_receipt
from govbot.evidence.ingest import ingest
from govbot.evidence.sources import local_receipts
from govbot.store.database import Store
from govbot.work_tree import WorkTree
from tests.support.repo import GOVBOT, TODAY, Repo, ago, json_lines, quiet_runs, receipt, rule

SLUG = "forbidden/no-print"
REF = "refs/govbot/receipts"


@pytest.fixture
def clone(repo, tmp_path):
    """Clones of an origin to which a teammate has published one violation."""
    repo.commit_rules(rule(), day=ago(200))
    repo.git("clone", "-q", "--bare", ".", str(tmp_path / "origin.git"))
    repo.git("-C", str(tmp_path / "origin.git"), "config", "uploadpack.allowFilter", "true")

    def make(name):
        return Repo(tmp_path / name / "shop", f"file://{tmp_path}/origin.git")

    teammate = make("teammate")
    record(teammate, receipt(ago(5), fail=[SLUG], run_id="the-teammates"))
    teammate.govbot("publish")
    return make


def record(laptop, *receipts):
    for one in receipts:
        append_receipt(laptop.root, one)


def kept(laptop):
    return sorted(file.name for file in (laptop.root / ".govbot/receipts").iterdir())


def on_origin(clone):
    reader = clone(f"reader-{receipt(TODAY)['run_id']}")
    reader.govbot("run")
    return reader.status()["runs_90d"], reader.status()["violations_90d"]


def test_published_receipts_of_earlier_days_are_cleared_and_still_count(clone):
    laptop = clone("laptop")
    record(laptop, receipt(ago(2), fail=[SLUG]), receipt(ago(1)), receipt(TODAY))
    laptop.write(".govbot/receipts/mine.jsonl", json_lines([receipt(ago(3))]))
    laptop.govbot("publish")
    assert kept(laptop) == [f"{TODAY}.jsonl", "mine.jsonl"]
    assert (laptop.status()["runs_90d"], laptop.status()["violations_90d"]) == (4, 1)
    assert on_origin(clone) == (5, 2)
    laptop.govbot("run")
    assert (laptop.status()["runs_90d"], laptop.status()["violations_90d"]) == (5, 2)


def test_nothing_is_cleared_unless_origin_took_it(clone, tmp_path):
    laptop = clone("laptop")
    record(laptop, receipt(ago(2), fail=[SLUG]))
    hook = tmp_path / "origin.git/hooks/pre-receive"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    laptop.govbot("publish", status=3)
    assert kept(laptop) == [f"{ago(2)}.jsonl"]
    hook.unlink()
    laptop.govbot("publish")
    assert (kept(laptop), on_origin(clone)) == ([], (2, 2))


def test_a_file_with_a_torn_line_is_kept_so_that_it_can_be_mended(clone):
    laptop = clone("laptop")
    laptop.write(f".govbot/receipts/{ago(2)}.jsonl", json_lines([receipt(ago(2))]) + '{"run_id"')
    laptop.govbot("publish", status=2)
    laptop.govbot("publish")
    assert kept(laptop) == [f"{ago(2)}.jsonl"]


def test_receipts_that_hooks_write_during_clearing_are_not_lost(clone):
    laptop, written = clone("laptop"), 0
    for _ in range(3):
        with subprocess.Popen([*GOVBOT, "publish", "--quiet"], cwd=laptop.root) as publishing:
            while publishing.poll() is None and written < 3_000:
                record(laptop, receipt(ago(1), fail=[SLUG]))
                written += 1
                time.sleep(0.001)
    laptop.govbot("publish")
    assert on_origin(clone) == (written + 1, written + 1)


def test_a_file_cleared_between_listing_and_reading_is_no_doubt(clone, tmp_path):
    laptop = clone("laptop")
    record(laptop, receipt(ago(1)))
    listed = local_receipts(WorkTree(laptop.root))
    laptop.govbot("publish")
    with closing(Store(f"sqlite:///{tmp_path}/other.db")) as store:
        assert listed and not ingest(store, listed, "shop", repo_is_fixed=True).doubts


def test_a_first_publish_downloads_no_receipts_and_leaves_the_clone_as_it_was(clone):
    laptop = clone("laptop")

    def contents():
        return laptop.read(".git/config"), laptop.git("count-objects", "-v"), laptop.git("for-each-ref")

    before = contents()
    for day in (ago(5), TODAY):
        record(laptop, receipt(day))
        assert "Published 1 record" in laptop.govbot("publish").out
    assert before == (
        laptop.read(".git/config"),
        laptop.git("count-objects", "-v"),
        laptop.git("for-each-ref"),
    )
    held = laptop.git("--git-dir=.git/govbot-outbox", "cat-file", "--batch-all-objects", "--batch-check")
    assert held.count(" blob ") == 2
    assert on_origin(clone) == (3, 1)


@pytest.mark.parametrize("has_published", [True, False])
@pytest.mark.parametrize(
    ("path", "text"),
    [("govbot.toml", "publish = true\n"), (".github/workflows/ci.yml", "run: govbot publish\n")],
)
def test_a_new_clone_of_a_team_that_publishes_proposes_no_lowering_until_it_has_asked(
    clone, path, text, has_published
):
    first = clone("first")
    record(first, *quiet_runs(SLUG))
    first.write(path, text)
    first.commit()
    assert first.status()["proposal"] == "lower"
    first.git("push", "-q", "origin", "HEAD", *[f":{REF}"] * (not has_published))
    laptop = clone("laptop")
    record(laptop, *quiet_runs(SLUG))
    assert laptop.status()["proposal"] == "keep"
    laptop.govbot("review", "--dry-run")
    assert laptop.govbot("status", "--json").json["doubts"] == []
    assert laptop.status()["proposal"] == (None if has_published else "lower")


def test_a_saved_replay_brings_the_violations_that_the_team_published_by_hand(clone):
    laptop = clone("laptop")
    laptop.govbot("backtest", "--save")
    assert laptop.status()["last_fired"] == str(ago(5))
    laptop.git("remote", "set-url", "origin", "../gone.git")
    assert "could not be fetched" in laptop.govbot("backtest", "--save").err


def test_a_clone_that_lacks_its_teams_receipts_proposes_no_lowering(clone):
    laptop = clone("laptop")
    record(laptop, *quiet_runs(SLUG))
    assert laptop.status()["proposal"] == "lower"
    laptop.govbot("publish")
    assert laptop.status()["proposal"] == "keep"
    assert "govbot review --dry-run" in laptop.govbot("status").err
    laptop.govbot("review", "--dry-run")
    assert laptop.govbot("status", "--json").json["doubts"] == []
    assert laptop.status()["last_fired"] == str(ago(5))
    laptop.govbot("publish")
    assert not (laptop.root / ".git/govbot-outbox").exists()


def test_origin_is_reached_with_settings_that_only_the_clone_includes(clone, tmp_path):
    """As `actions/checkout` leaves its login."""
    laptop = clone("laptop")
    (tmp_path / "login").write_text('[url "../../origin.git"]\ninsteadOf = nowhere\n')
    laptop.git("config", f"includeIf.gitdir:{laptop.root}/.git.path", str(tmp_path / "login"))
    laptop.git("remote", "set-url", "origin", "nowhere")
    record(laptop, receipt(TODAY))
    laptop.govbot("publish")
    assert on_origin(clone) == (2, 1)


def test_an_old_outbox_is_made_anew(clone):
    laptop = clone("laptop")
    for _ in range(2):
        record(laptop, receipt(TODAY))
        laptop.govbot("publish")
        os.utime(laptop.root / ".git/govbot-outbox/HEAD", (0, 0))
    assert laptop.git("--git-dir=.git/govbot-outbox", "rev-list", "--all", "--count") == "2"
    assert on_origin(clone) == (3, 1)


def test_a_session_is_sent_again_only_when_its_results_change(clone):
    laptop = clone("laptop")
    said = []
    for hour, fail in enumerate([[], [], [SLUG], []], 1):
        record(laptop, receipt(ago(1), fail=fail, session="s") | {"evaluated_at": f"{TODAY}T00:00:0{hour}Z"})
        said.append(laptop.govbot("publish", "--json").json["records"])
    assert (said, on_origin(clone)) == ([1, 0, 1, 0], (2, 2))
