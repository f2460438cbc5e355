"""The two test forges behave alike, and the stand-in fails in the ways it promises."""

import hashlib
import io
import zipfile
from datetime import UTC, datetime, timedelta

import pytest
import requests
from github import Auth, Github, GithubException, GithubIntegration, RateLimitExceededException

from tests.support.forge import Comment, ForgeError, MergeConflict

QUICK = {"retry": None, "seconds_between_requests": 0, "seconds_between_writes": 0}


def client(server, login="govbot"):
    return Github(base_url=server.api_url, auth=Auth.Token(server.token(login)), **QUICK)


def refusal(call, *args, **kwargs):
    with pytest.raises(GithubException) as caught:
        call(*args, **kwargs)
    return f"{caught.value.status} {caught.value.data}"


def test_a_pull_request_from_opening_to_merge(hosted):
    hosted.push("main", {"rules.md": "one\n"})
    hosted.push("review", {"rules.md": "two\n"}, user="govbot")
    bot = client(hosted.server).get_repo(hosted.name)
    number = bot.create_pull("main", "review", title="Review", body="Why").number
    asked = {"reviewers": ["maintainer"], "team_reviewers": ["platform"]}
    hosted.api("POST", f"/pulls/{number}/requested_reviewers", asked, "govbot")
    tip = hosted.push("review", {"rules.md": "three\n"})

    (pull,) = hosted.pulls()
    assert (pull.title, pull.body, pull.author) == ("Review", "Why", "govbot")
    assert (pull.branch, pull.sha, pull.reviewers) == ("review", tip, ["acme/platform", "maintainer"])

    said = hosted.comment(number, "/keep")
    hosted.edit_comment(said, "/lower", "maintainer")
    assert hosted.comments(number) == [Comment(said, "writer", "/lower")]
    (raw,) = bot.get_issue(number).get_comments()
    assert raw.updated_at > raw.created_at

    hosted.close(number)
    assert [(pull.state, pull.merged) for pull in hosted.pulls("all")] == [("closed", False)]
    hosted.reopen(number)
    hosted.approve(number, "maintainer")
    assert "APPROVED" in [review["state"] for review in hosted.api("GET", f"/pulls/{number}/reviews")]
    assert hosted.pull(number).reviewers == ["acme/platform"]
    hosted.merge(number)
    assert [(pull.state, pull.merged) for pull in hosted.pulls("all")] == [("closed", True)]
    assert hosted.issues("all") == []


def test_the_second_of_two_rival_changes_conflicts(hosted):
    before = hosted.push("main", {"rules.md": "one\n"})
    for branch in ("first", "second"):
        hosted.push(branch, {"rules.md": f"{branch}\n"})
    first, second = hosted.open_pull("first", "First"), hosted.open_pull("second", "Second")

    hosted.merge(first, how="squash")
    assert hosted.branches()["main"] != before
    with pytest.raises(MergeConflict):
        hosted.merge(second)


def test_only_writers_push_but_anyone_can_offer_a_fork(hosted):
    hosted.push("main", {"rules.md": "one\n"})
    bot = client(hosted.server).get_repo(hosted.name)
    access = [bot.get_collaborator_permission(who) for who in ("writer", "maintainer", "reader", "outsider")]
    assert access == ["write", "write", "read", "read"]
    with pytest.raises(ForgeError):
        hosted.push("main", {"rules.md": "two\n"}, user="reader")

    number = hosted.open_fork_pull("review", "Not the bot's")
    assert [(pull.author, pull.branch) for pull in hosted.pulls()] == [("outsider", "review")]
    assert bot.get_pull(number).head.repo.full_name.startswith("outsider/")
    assert list(hosted.branches()) == ["main"]


def test_the_stand_in_refuses_what_github_refuses(on_github, github):
    first = on_github.push("main", {"rules.md": "one\n"})
    number = on_github.open_pull("review", "Review", user="govbot")
    bot = client(github).get_repo(on_github.name)
    pull, same = bot.get_pull(number), bot.create_git_ref("refs/heads/same", first)

    assert "A pull request already exists" in refusal(bot.create_pull, "main", "review", title="Again")
    assert "No commits between" in refusal(bot.create_pull, "main", "same", title="Empty")
    assert "Reference already exists" in refusal(bot.create_git_ref, "refs/heads/same", first)
    same.edit(pull.head.sha)
    assert "not a fast forward" in refusal(same.edit, first)
    assert "pull request author" in refusal(pull.create_review_request, ["govbot"])
    assert "from collaborators" in refusal(pull.create_review_request, ["writer", "outsider"])
    assert "too long" in refusal(pull.edit, body="x" * 65_537)

    pull.edit(state="closed")
    on_github.api("PATCH", "/git/refs/heads/review", {"sha": first, "force": True})
    assert "force-pushed or recreated" in refusal(pull.edit, state="open")

    github.repo(on_github.name).actions_may_open_pulls = False
    actions = client(github, "github-actions[bot]").get_repo(on_github.name)
    assert "not permitted to create or approve" in refusal(actions.create_pull, "main", "same", title="No")
    on_github.configure(has_issues=False)
    assert refusal(bot.create_issue, "Status").startswith("410")


@pytest.mark.parametrize(
    ("kind", "error", "status", "made"),
    [
        ("502", GithubException, 502, 1),
        ("rate-limit", RateLimitExceededException, 403, 0),
        ("timeout", requests.ConnectionError, None, 1),
    ],
)
def test_a_fault_strikes_once_and_only_the_bot(on_github, github, kind, error, status, made):
    github.fail(2, kind)
    bot = client(github).get_repo(on_github.name)
    assert on_github.issues() == []
    with pytest.raises(error):
        bot.create_issue("Status")
    assert len(on_github.issues()) == made
    bot.create_issue("Status")
    assert [write.status for write in github.writes] == [status, 201]


def test_polling_sees_pages_etags_and_the_clock(on_github, github):
    github.now = datetime(2030, 1, 1, tzinfo=UTC)
    for index in range(35):
        on_github.open_issue(f"Issue {index}")
    api = client(github)
    bot = api.get_repo(on_github.name)
    assert len(list(bot.get_issues())) == 35

    _, headers, _ = api.requester.requestJson("GET", f"{bot.url}/issues")
    unchanged = {"If-None-Match": headers["etag"]}
    assert api.requester.requestJson("GET", f"{bot.url}/issues", headers=unchanged)[0] == 304

    github.now += timedelta(days=1)
    on_github.comment(7, "Still here")
    assert [(issue.number, issue.comments) for issue in bot.get_issues(since=github.now)] == [(7, 1)]


def test_an_app_trades_its_key_for_a_token_and_follows_a_rename(on_github, github):
    app = Auth.AppAuth(github.app_id, github.app_key)
    integration = GithubIntegration(base_url=github.api_url, auth=app, **QUICK)
    installation = integration.get_repo_installation(*on_github.name.split("/"))
    api = Github(base_url=github.api_url, auth=app.get_installation_auth(installation.id), **QUICK)
    assert refusal(lambda: api.get_user().login).startswith("403")

    github.rename(on_github.name, "renamed")
    repo = api.get_repo(on_github.name)
    assert repo.full_name == "acme/renamed"
    assert repo.create_issue("Status").user.login == github.app_login


def test_artifacts_come_from_a_host_that_refuses_the_token(on_github, github):
    github.add_artifact(on_github.name, "receipts", {"run.json": "{}"})
    github.add_artifact(on_github.name, "receipts", {}, fork=True, expired=True)
    api = client(github)
    forked, ours = api.get_repo(on_github.name).get_artifacts()
    assert forked.raw_data["workflow_run"]["head_repository_id"] != github.repo(on_github.name).id
    assert api.requester.requestJson("GET", forked.archive_download_url)[0] == 410

    link = api.requester.requestJson("GET", ours.archive_download_url)[1]["location"]
    archive = on_github.http.get(link).content
    assert ours.raw_data["digest"] == f"sha256:{hashlib.sha256(archive).hexdigest()}"
    assert zipfile.ZipFile(io.BytesIO(archive)).read("run.json") == b"{}"
    assert not on_github.http.get(link, headers={"Authorization": "token x"}).ok
    assert github.storage.leaks == ["token x"]
