"""The workflows that `init --ci` writes, at work. `test_workflows.py` runs these with only loopback."""

import json
import re
import shlex

import pytest

from tests.support.act.events import Actions
from tests.support.act.runner import Runner
from tests.support.act.tools import PROJECT
from tests.support.repo import Repo, ago, rule

SLUG = "forbidden/no-edit-vendor"
REASON = "The vendored code is back next month."
KEEP = f"/keep {SLUG} {REASON}"
RECEIPTS = "refs/govbot/receipts"


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    return Runner(tmp_path_factory.mktemp("runner"))


@pytest.fixture
def actions(on_github, runner):
    return Actions(on_github, runner)


@pytest.fixture
def clone(on_github, tmp_path):
    """Only an AGENTS.md and a history, in which its first instruction was broken once, long ago."""
    clone = Repo(tmp_path / "shop", environment=on_github.git_env())
    clone.git("remote", "add", "origin", on_github.url)
    clone.write("AGENTS.md", "- Never edit `vendor/`.\n- Keep commits small.\n")
    clone.commit(ago(200))
    clone.write("vendor/lib.c", "")
    clone.commit(ago(190))
    for days in range(180, 0, -6):
        clone.write("app.py", f"version = {days}\n")
        clone.commit(ago(days))
    clone.git("push", "--set-upstream", "origin", "main")
    return clone


def follow_the_manual(clone, runner, owner="@maintainer"):
    commands = re.search(r"(?s)```sh\n(.*?)```", (PROJECT / "docs/actions.md").read_text())[1]
    for line in commands.replace("@acme/platform", owner).splitlines():
        program, *arguments = shlex.split(line)
        if arguments[0] == "init":  # the govbot under test is at no origin
            arguments += ["--package", runner.package]
        {"git": clone.git, "govbot": clone.govbot}[program](*arguments)


def first_review(on_github, actions):
    actions.pushed().expect(cycle="success")
    (review,) = on_github.pulls()
    assert SLUG in review.body
    assert review.reviewers == ["maintainer"]
    assert len(on_github.issues()) == 1
    return review


def assert_kept_and_tidied(on_github, actions, clone):
    actions.pushed().expect(cycle="success")
    assert not [branch for branch in on_github.branches() if branch.startswith("govbot/")]
    clone.git("pull", "--ff-only")
    assert "Never edit `vendor/`." in clone.read("AGENTS.md")
    shown = " ".join(clone.govbot("show", SLUG).out.split())
    assert "kept by @maintainer" in shown and REASON in shown


def test_from_an_agents_md_to_a_decision(on_github, actions, clone, runner):
    follow_the_manual(clone, runner)
    review = first_review(on_github, actions)
    on_github.comment(review.number, KEEP, "maintainer")
    actions.commented(review.number, "maintainer").expect(cycle="success")
    on_github.merge(review.number)
    assert_kept_and_tidied(on_github, actions, clone)


def test_with_a_forks_pull_request_in_between(on_github, actions, clone, runner):
    follow_the_manual(clone, runner)
    review = first_review(on_github, actions)

    # It looks as much like govbot's own as a stranger can make it.
    fork = on_github.open_fork_pull(review.branch, "Mend a typo", review.body)
    actions.opened(fork, "outsider").expect(check="success")
    actions.commented(fork, "outsider").expect()
    actions.reviewed(fork).expect()
    actions.queued(fork).expect(check="success")
    assert RECEIPTS not in actions.git.refs()

    on_github.review(review.number, KEEP, user="maintainer")
    actions.reviewed(review.number, "maintainer").expect(cycle="success")
    on_github.merge(review.number)
    assert_kept_and_tidied(on_github, actions, clone)


def test_with_a_title_only_squash_as_an_app_in_a_private_repository(on_github, actions, clone, runner):
    server = on_github.server
    on_github.configure(private=True)
    actions.vars["GOVBOT_APP_ID"], actions.secrets["GOVBOT_APP_KEY"] = server.app_id, server.app_key
    follow_the_manual(clone, runner)
    review = first_review(on_github, actions)
    assert review.author == server.app_login

    on_github.review(review.number, on_line=KEEP, user="maintainer")
    actions.commented_inline(review.number, "maintainer").expect(cycle="success")
    actions.commented(review.number, server.app_login).expect()  # its own reply
    server.repo(on_github.name).squashes_to_title = True
    on_github.merge(review.number, how="squash")
    assert actions.git.run("log", "-1", "--format=%b", "main").stdout.strip() == ""
    assert_kept_and_tidied(on_github, actions, clone)


def test_a_program_that_is_not_installed_is_an_error_and_no_violation(on_github, actions, clone, runner):
    clone.commit_rules(rule("done/tests-pass", check="run", run="no-such-tool test", pattern=None))
    follow_the_manual(clone, runner)
    actions.opened(on_github.open_pull("feature", "Add a feature")).expect(check="success", publish="success")
    actions.scheduled().expect(cycle="success")

    (path,) = actions.git.run("ls-tree", "-r", "--name-only", RECEIPTS).stdout.splitlines()
    receipt = json.loads(actions.git.run("show", f"{RECEIPTS}:{path}").stdout)
    results = {reason["rule"]: reason["result"] for reason in receipt["reasons"]}
    assert results["done/tests-pass"] == "error" and "fail" not in results.values()


def test_other_pushes_and_comments_start_no_cycle(on_github, actions, clone, runner):
    follow_the_manual(clone, runner)
    on_github.push("main", {"app.py": "version = 0\n"})
    actions.pushed().expect()
    on_github.push("feature", {"web/AGENTS.md": "- Use tabs.\n"})
    actions.pushed("feature").expect()
    pull = on_github.open_pull("feature", "Use tabs")
    actions.commented(pull).expect()
    actions.commented_inline(pull).expect()
