import subprocess

import pytest

from tests.support.repo import LOCK, RULES, TODAY, Repo, ago, quiet_runs, receipt, rule
from tests.support.world import SLUG, expired


def test_each_owner_gets_one_pull_request_and_merging_it_settles_the_rules(world):
    rules = rule(), rule("done/old", "Old.", severity="info"), expired("done/theirs", owner="@acme/platform")
    world.person.write(RULES, "".join(rules))
    world.person.govbot("lock")
    world.start(*rules, quiet=[SLUG, "done/old"], files={"docs/agent-rules.cases/done/old.toml": ""})
    world.run()

    theirs, mine = sorted(world.pulls(), key=lambda pull: pull.branch)
    assert (mine.branch, mine.reviewers, theirs.reviewers) == (
        "govbot/review/writer",
        ["writer"],
        ["acme/platform"],
    )
    assert mine.title == "Review 2 agent rules of writer: delete 1, lower 1"
    assert "> **Merging this weakens enforcement: it deletes 1 rule and lowers 1 rule.**" in mine.body
    assert "nobody will see it if an agent breaks it" in mine.body and "100 days and 100 runs" in mine.body
    assert "- lowered_from: warn" in world.on_branch(mine) and "done/old" not in world.on_branch(mine, LOCK)
    assert world.person.git("rev-list", "--count", f"main..origin/{mine.branch}") == "1"
    assert f"#{mine.number} for `@writer`" in world.issues()[0].body
    world.assert_settled()

    world.merge(mine.number)
    world.run()
    world.merge(theirs.number)
    world.run()
    assert world.pulls() == []
    main = world.main()
    main.govbot("lock", "--check")
    assert not (main.root / "docs/agent-rules.cases").exists()
    main.ingest(world.quiet)
    assert not any(status["due"] for status in main.statuses().values())
    (past,) = main.govbot("show", "done/old", "--json").json["decisions"]
    assert (past["action"], past["by"], past["own_reason"]) == ("delete", "", False)
    assert "No violation in 100 days" in past["evidence"]


def test_an_unchanged_repository_costs_no_write_no_parse_and_two_requests(hub, monkeypatch):
    hub.start(rule(), expired("done/a", owner="@maintainer"), quiet=[SLUG]).run()
    hub.run()
    monkeypatch.setattr("govbot.rules.compile.parse", lambda *_: pytest.fail("parsed"))
    hub.server.clear()
    hub.run()
    hub.run_on(ago(-1))
    assert not hub.server.writes and not hub.server.pushes
    assert [request.status for request in hub.server.requests] == [200, 304] * 2


def test_a_dry_run_prints_the_text_and_the_diff_and_writes_nothing(hub):
    hub.start(rule(), quiet=[SLUG])
    hub.server.clear()
    for arguments in (["--dry-run"], ["--as-of", TODAY]):
        printed = hub.bot.govbot("review", *arguments).out
        assert "Would open govbot/review/writer" in printed and "+- severity: info" in printed
    assert not hub.server.writes and not hub.server.pushes


def test_a_fault_in_the_rule_file_stops_weakening(hub):
    hub.start(rule(), rule("done/bad", severity="urgent"), quiet=[SLUG])
    assert "not a severity" in hub.run(status=2).err
    assert not hub.pulls() and "govbot lint" in hub.issues()[0].body


def test_a_reviewer_who_cannot_be_asked_is_replaced_and_listed(world):
    world.start(expired("done/a", owner="@nobody-here"), files={"CODEOWNERS": "* @maintainer\n"}).run()
    pull = world.the_pull()
    assert pull.reviewers == ["maintainer"] and "need an owner who can review" in pull.body
    assert "`done/a`: `@nobody-here` cannot be asked" in world.issues()[0].body
    world.assert_settled()


def test_a_forks_pull_request_from_a_branch_of_the_same_name_is_not_ours(world):
    world.start(expired("done/a")).run()
    ours = world.the_pull()
    forked = world.open_fork_pull(ours.branch, ours.title, ours.body)
    world.close(forked, "outsider")
    world.assert_settled()


def test_the_standing_issue_follows_the_rules_until_a_person_closes_it(world):
    world.start(rule(), rule("done/broken", owner=None))
    world.bot.ingest([receipt(TODAY, "done/broken", error=["done/broken"])])
    world.run()
    (issue,) = world.issues()
    assert "## Broken checks\n\n- `done/broken`" in issue.body and f"`{SLUG}`" in issue.body
    world.bot.ingest([receipt(TODAY)])
    world.run()
    assert f"`{SLUG}`" not in world.issues()[0].body
    world.close(issue.number)
    world.assert_settled()


def test_no_issue_is_attempted_where_issues_are_off(world):
    world.configure(has_issues=False)
    world.start(expired("done/a")).run()
    world.assert_settled()
    world.configure(has_issues=True)
    assert world.issues("all") == []


@pytest.mark.parametrize("account", ["app", "workflow"])
def test_it_works_as_an_app_and_with_a_workflows_token(hub, monkeypatch, account):
    monkeypatch.delenv("GOVBOT_TOKEN")
    monkeypatch.setenv("GITHUB_TOKEN", hub.server.token("github-actions[bot]"))
    if account == "app":
        monkeypatch.setenv("GOVBOT_APP_ID", str(hub.server.app_id))
        monkeypatch.setenv("GOVBOT_APP_KEY", hub.server.app_key)
    hub.start(expired("done/a")).run()
    assert hub.the_pull().author == (hub.server.app_login if account == "app" else "github-actions[bot]")
    hub.assert_settled()


def test_writes_to_github_are_a_second_apart(hub, monkeypatch):
    monkeypatch.delenv("GOVBOT_WRITE_PAUSE")
    hub.start(expired("done/a"))
    pauses = []
    monkeypatch.setattr("github.Requester.time", type("Clock", (), {"sleep": pauses.append}))
    hub.run()
    assert sum(pause > 0.3 for pause in pauses) >= len(hub.server.writes) - 1 > 0


def test_githubs_own_token_is_not_sent_to_gitea(hub, monkeypatch):
    monkeypatch.setenv("GOVBOT_FORGE", "gitea")
    monkeypatch.delenv("GOVBOT_TOKEN")
    monkeypatch.setenv("GITHUB_TOKEN", "secret")
    assert "Set GOVBOT_TOKEN" in hub.run(status=2).err
    assert not hub.server.requests


def test_a_decision_can_be_sent_as_its_own_pull_request(world):
    world.start(rule())
    main = world.main()
    assert "Sent as http" in main.govbot("keep", SLUG, "--reason", "It matters", "--pr").out
    assert "review_reason: It matters" in world.on_branch(world.the_pull())
    assert main.git("status", "--porcelain") == ""


@pytest.fixture
def local(repo):
    repo.commit_rules(rule(), day=ago(200))
    repo.ingest(quiet_runs())
    return repo


def test_with_no_forge_reviews_are_local_branches_made_away_from_the_work_tree(local):
    local.git("switch", "-c", "feature")
    local.commit_rules(rule("done/only-here"))
    local.write("staged.txt", "x")
    local.git("add", "staged.txt")
    assert "Merging this weakens enforcement" in local.govbot("review").out
    assert local.git("status", "--porcelain") == "A  staged.txt"
    assert local.git("diff", "--name-only", "main", "govbot/review/writer") == RULES
    assert "Unchanged govbot/review/writer" in local.govbot("review").out
    local.ingest([receipt(TODAY, fail=[SLUG])])
    local.govbot("review")
    assert local.git("branch", "--list", "govbot/*") == ""


def test_a_local_branch_that_is_checked_out_is_left_alone(local):
    local.govbot("review")
    local.git("switch", "govbot/review/writer")
    local.ingest([receipt(TODAY, fail=[SLUG])])
    local.govbot("review")
    assert local.git("status", "--porcelain", "--branch") == "## govbot/review/writer"


def test_rules_are_read_from_the_remotes_default_branch(local, tmp_path):
    clone = Repo(tmp_path / "clone" / "shop", local.root)
    local.commit_rules(rule(), expired("done/new"))
    (review,) = clone.govbot("review", "--json").json["reviews"]
    assert [decision["slug"] for decision in review["decisions"]] == ["done/new"]


def test_rules_that_are_not_committed_yet_can_only_be_previewed(repo):
    repo.commit()
    repo.write(RULES, expired("done/a"))
    assert "Commit and push them first" in repo.govbot("review", status=2).err
    assert "## 1 rule to renew" in repo.govbot("review", "--dry-run").out


def test_commits_are_signed_where_git_is_set_to_sign(local, tmp_path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    for setting in (("gpg.format", "ssh"), ("user.signingKey", tmp_path / "key"), ("commit.gpgSign", "true")):
        local.git("config", *setting)
    local.govbot("review")
    assert "BEGIN SSH SIGNATURE" in local.git("cat-file", "commit", "govbot/review/writer")


def test_reviews_past_their_last_reminder_make_room(hub):
    hub.start(
        expired("done/a"), expired("done/b", owner="@b"), files={"govbot.toml": "[review]\nmax_open = 1\n"}
    )
    assert "Waiting: done/" in hub.run().out and "the most review pull requests" in hub.issues()[0].body
    for days in (14, 28, 42, 43):
        hub.run_on(ago(-days))
    assert len(hub.pulls()) == 2
