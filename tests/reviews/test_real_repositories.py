"""What repositories demand of a bot's pull requests, and the accounts that it runs as."""

from datetime import timedelta

import pytest

from tests.checks.support import block, reason
from tests.support.repo import RULES, Repo, ago, receipt, rule
from tests.support.world import SLUG, expired

ACTIONS, OLD = "github-actions[bot]", "forbidden/old"


def act_as(hub, monkeypatch, login=ACTIONS):
    """With the token of a workflow, or one that was minted for an App. Gives the repository's settings."""
    monkeypatch.delenv("GOVBOT_TOKEN", raising=False)
    monkeypatch.setenv("GITHUB_TOKEN", hub.server.token(login))
    return hub.server.repo(hub.name)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("sh -c no-such-jest", "error"),
        ("make test", "error"),
        ("python3 -m no_such_pytest", "error"),
        ("make fail", "fail"),
        ("sh -c 'echo file not found >&2; exit 1'", "fail"),
    ],
)
def test_a_program_that_is_not_installed_is_no_violation(repo, command, expected):
    repo.write("Makefile", "test:\n\tno-such-jest\nfail:\n\tfalse\n")
    repo.commit_rules(block("run", run=command))
    assert reason(repo)["result"] == expected


def test_a_team_that_cannot_be_asked_is_mentioned_once(hub, monkeypatch):
    act_as(hub, monkeypatch)
    hub.start(expired(OLD, owner="@acme/platform")).run()
    assert hub.comments(hub.the_pull().number)[0].body.startswith("@acme/platform: ")
    assert "need an owner" not in hub.the_pull().body and "Unowned" not in hub.issues()[0].body
    hub.assert_settled()
    hub.bot.git("checkout", "-q", "refs/govbot/origin/default")
    assert "GOVBOT_APP_ID" in hub.bot.govbot("doctor", status=None).out


@pytest.mark.parametrize("where", ["text", "on_line"])
def test_a_command_in_a_review_is_applied_and_the_later_one_wins(world, where):
    world.start(expired(OLD)).run()
    number = world.the_pull().number
    world.review(number, **{where: "/delete"})
    world.run()
    assert OLD not in world.on_branch(world.the_pull())
    world.comment(number, "/keep Still wanted.")
    world.run()
    assert "Still wanted." in world.on_branch(world.the_pull())
    world.assert_settled()


def test_a_comment_that_github_stamps_a_second_later_is_not_edited(hub):
    hub.start(expired(OLD)).run()
    hub.comment(number := hub.the_pull().number, "/delete")
    hub.server.repo(hub.name).issues[number].comments[-1].updated_at += timedelta(seconds=1)
    hub.run()
    assert OLD not in hub.on_branch(hub.the_pull())


@pytest.mark.parametrize(("approver", "joins"), [("outsider", True), ("maintainer", False)])
def test_only_a_writer_s_approval_closes_a_review_to_more_rules(world, approver, joins):
    world.start(expired(OLD)).run()
    world.approve(world.the_pull().number, approver)
    world.change("# Agent rules\n\n", "# Agent rules\n\n" + expired("forbidden/new") + rule("a/between"))
    world.run()
    assert ("forbidden/new" in world.the_pull().body) == joins


def test_who_decided_survives_a_squash_that_keeps_only_the_title(world):
    if world.server.kind == "github":
        world.server.repo(world.name).squashes_to_title = True
    world.start(expired(OLD), expired("a/gone"), expired("a/as-proposed")).run()
    number = world.the_pull().number
    world.comment(number, f"/keep {OLD} Still wanted.\n/delete a/gone Not any more.", "maintainer")
    world.run()
    world.merge(number, how="squash")
    show = world.main().govbot
    assert "Govbot-Decision" not in world.person.git("log", "-1")
    assert (
        "kept by @maintainer" in show("show", OLD).out
        and "deleted by @maintainer" in show("show", "a/gone").out
    )
    assert "kept as govbot proposed" in show("show", "a/as-proposed").out


@pytest.mark.parametrize("how", ["merge", "squash"])
def test_a_merged_branch_is_removed(world, how):
    world.start(expired(OLD)).run()
    world.merge(world.the_pull().number, how=how)
    world.run()
    assert list(world.branches()) == ["main"]
    world.assert_settled()


@pytest.mark.parametrize("login", [ACTIONS, "govbot-app[bot]"])
def test_a_bot_s_commits_are_signed_by_github(hub, monkeypatch, login):
    act_as(hub, monkeypatch, login).requires_signatures = True
    files = {
        "AGENTS.md": "- Mind it.\r\n- Be kind.\r\n".encode("utf-16"),
        "docs/agent-rules.cases/a/b.toml": "",
    }
    hub.start(rule("a/b", "Mind it.", stated_in="AGENTS.md", expires_at=ago(1)), rule(), files=files).run()
    assert hub.the_pull().author == login
    hub.comment(hub.the_pull().number, "/delete")
    hub.run()
    hub.assert_settled()
    hub.merge(hub.the_pull().number)
    assert (hub.main().root / "AGENTS.md").read_bytes() == "- Be kind.\r\n".encode("utf-16")
    assert not (hub.person.root / "docs/agent-rules.cases").exists()


@pytest.mark.parametrize("login", ["govbot", ACTIONS])
def test_commits_can_satisfy_commitlint_and_dco(hub, monkeypatch, login):
    act_as(hub, monkeypatch, login)
    settings = '[review]\ncommit_prefix = "chore(rules):"\nsign_off = true\nlabels = ["rules"]\n'
    hub.start(expired(OLD), files={"govbot.toml": settings}).run()
    hub.comment(hub.the_pull().number, "/keep Still wanted.")
    hub.run()
    hub.assert_settled()
    pull = hub.the_pull()
    assert "Still wanted." in hub.on_branch(pull)
    author, *lines = hub.person.git("log", "-1", "--format=%an%n%B", pull.sha).splitlines()
    assert lines[0] == pull.title == "chore(rules): review 1 agent rule of writer: keep 1"
    assert max(map(len, lines)) <= 100 and lines[-1].startswith(f"Signed-off-by: {author} <")
    assert hub.server.repo(hub.name).issues[pull.number].labels == ["rules"]


def test_a_refused_push_is_told_once_and_stops_no_other_review(hub):
    hub.start(rule(), quiet=[SLUG]).run()
    lowering, settings = hub.the_pull(), hub.server.repo(hub.name)
    hub.change("# Agent rules\n\n", "# Agent rules\n\n" + expired(OLD, owner="@maintainer"))
    hub.change("\nNever print.\n", "\nNever print.\n\n" + expired("a/also"))
    settings.blocks_force_pushes = True
    hub.bot.ingest([receipt(ago(0), fail=[SLUG])])
    for _ in range(2):
        assert "blocks force pushes" in hub.run(status=3).err
    [said] = hub.said(lowering)
    assert "blocks force pushes" in said and "Do not merge it" in said and len(hub.pulls()) == 2
    settings.blocks_force_pushes = False
    hub.run()
    assert "severity: info" not in hub.on_branch(lowering)


def test_a_rebuild_across_a_changed_workflow_says_what_lets_it_go_on(hub, monkeypatch):
    act_as(hub, monkeypatch)
    hub.start(expired(OLD)).run()
    pull = hub.the_pull()
    hub.push("main", {".github/workflows/ci.yml": "on: push\n"})
    hub.comment(pull.number, "/delete")
    hub.run(status=3)
    assert "Update branch" in hub.comments(pull.number)[-1].body
    hub.main().git("checkout", "-q", pull.branch)
    hub.person.git("merge", "-q", "main")
    hub.person.git("push", "origin", "HEAD")
    hub.run()
    assert OLD not in hub.on_branch(pull)


@pytest.mark.parametrize(
    ("setting", "value", "said"),
    [
        ("actions_may_open_pulls", False, "Allow GitHub Actions to create"),
        ("read_only", {"contents"}, "contents: write"),
        ("read_only", {"pull_requests"}, "pull-requests: write"),
        ("read_only", {"issues"}, "issues: write"),
    ],
)
def test_what_the_token_lacks_is_named_with_its_setting(hub, monkeypatch, setting, value, said):
    setattr(act_as(hub, monkeypatch), setting, value)
    assert said in hub.start(expired(OLD)).run(status=3).err


def test_doctor_names_what_github_demands_of_the_workflows(hub):
    hub.start(rule()).main().govbot("init", "--ci")
    assert "Actions may open pull requests" in hub.person.govbot("doctor", status=None).out
    hub.server.repo(hub.name).actions_may_open_pulls = False
    assert "Allow GitHub Actions to create" in hub.person.govbot("doctor", status=None).out


def test_a_new_account_takes_over_the_issue_the_snoozes_and_the_open_reviews(hub, monkeypatch):
    hub.start(expired(OLD), expired("a/other", owner="@maintainer")).run()
    closed, left_open = hub.pulls()
    hub.close(closed.number)
    hub.comment(left_open.number, "/keep Still wanted.")
    hub.run()
    act_as(hub, monkeypatch, "govbot-app[bot]")
    hub.assert_settled()
    hub.comment(left_open.number, "/delete")
    hub.run()
    assert hub.the_pull().title.endswith("delete 1") and len(hub.issues()) == 1


def test_an_app_reads_and_publishes_to_a_private_repository(hub, monkeypatch):
    hub.start(rule()).configure(private=True)
    monkeypatch.delenv("GOVBOT_TOKEN")
    monkeypatch.setenv("GOVBOT_APP_ID", str(hub.server.app_id))
    monkeypatch.setenv("GOVBOT_APP_KEY", hub.server.app_key)
    hub.person.govbot("check")
    assert "Published 1" in hub.person.govbot("publish").out
    assert "could not read Username" not in hub.person.govbot("doctor", status=None).out


def test_a_developer_s_own_login_beats_a_token_that_was_set_for_other_tools(hub, monkeypatch):
    act_as(hub, monkeypatch, "reader")
    hub.start(rule()).person.govbot("check")
    assert "may not push" in hub.person.govbot("publish", status=3).err
    helper = f"!echo username=writer; echo password={hub.server.token('writer')} #"
    hub.person.git("config", "credential.helper", helper)
    assert "Published 1" in hub.person.govbot("publish").out


def test_a_workflow_on_an_enterprise_server_finds_its_forge_and_one_with_none_fails(hub, monkeypatch):
    act_as(hub, monkeypatch)
    hub.start(expired(OLD))
    for name in ("GOVBOT_FORGE", "GOVBOT_API_URL"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert "Set GOVBOT_FORGE" in hub.run(status=2).err
    monkeypatch.setenv("GITHUB_API_URL", hub.server.api_url)
    monkeypatch.setenv("GITHUB_SERVER_URL", hub.server.url)
    hub.run()
    assert OLD in hub.the_pull().body


def test_an_ssh_alias_of_github_is_github(tmp_path):
    repo = Repo(tmp_path / "shop")
    repo.git("remote", "add", "origin", "git@github.com-work:acme/shop.git")
    assert "Set GOVBOT_TOKEN" in repo.govbot("run", status=2).err


def test_a_rule_file_that_moves_fails_the_cycle_and_closes_nothing(hub):
    hub.start(expired(OLD)).run()
    hub.main().git("mv", RULES, "rules.md")
    hub.person.commit()
    hub.person.git("push", "origin", "main")
    assert "was moved to rules.md" in hub.run(status=2).err and hub.the_pull()
    hub.push("main", {"govbot.toml": 'rule_file = "rules.md"\n'})
    hub.run()
    assert OLD in hub.the_pull().body


def test_the_first_cycle_tells_what_the_audit_and_the_replay_found(hub):
    hub.person.write("AGENTS.md", "Do not escalate if the value is low.\n")
    hub.person.commit(ago(30))
    hub.start(rule(), day=ago(20))
    hub.push("main", {"a.py": "print(1)\n"})
    hub.run()
    [issue] = hub.issues()
    assert not hub.pulls() and "1 of 1 (100.0%) after" in issue.body and "`AGENTS.md:1`" in issue.body
