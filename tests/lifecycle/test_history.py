import pytest

from tests.support.repo import RULES, TODAY, Repo, ago, receipt, rule, span

SLUG = "forbidden/no-print"


@pytest.fixture
def quiet(repo):
    repo.commit_rules(rule(), rule("done/other", text="Another."), day=ago(200))
    repo.ingest([receipt(day) for day in span(ago(99), TODAY)])
    return repo


@pytest.mark.parametrize(
    ("change", "quiet_days"),
    [
        ({"text": "New words."}, 100),
        ({"owner": "@maintainer", "severity": "block", "expires_at": ago(-70)}, 100),
        ({"incident": "INC-42"}, 100),
        ({"pattern": "`print`"}, 100),
        ({"pattern": "echo"}, 10),
        ({"in": "src/**"}, 10),
        ({"check": "command"}, 10),
        ({"reported_as": "ruff:T201"}, 10),
    ],
)
def test_only_a_change_to_the_check_restarts_the_quiet_period(quiet, change, quiet_days):
    quiet.status()  # so that the next read continues from the cache
    quiet.commit_rules(rule(**change), day=ago(10))
    assert quiet.status()["quiet_days"] == quiet_days


def test_an_uncommitted_change_to_the_check_restarts_it_too(quiet):
    quiet.write(RULES, rule(pattern="echo"))
    assert quiet.status()["quiet_days"] == 0


def test_a_change_counts_from_the_day_it_is_merged(quiet):
    quiet.git("switch", "-c", "side")
    quiet.commit_rules(rule(pattern="echo"), day=ago(80))
    quiet.git("switch", "main")
    quiet.git("merge", "--no-ff", "side", "-m", "Merge", day=ago(10))
    assert quiet.status()["quiet_days"] == 10


def test_a_renamed_rule_keeps_its_history(quiet):
    quiet.commit_rules(rule("forbidden/quiet-please"), day=ago(10))
    status = quiet.status(slug="forbidden/quiet-please")
    assert (status["created_at"], status["quiet_days"]) == (str(ago(200)), 100)
    assert quiet.govbot("show", SLUG, "--json").json["slug"] == "forbidden/quiet-please"


def test_a_new_name_with_new_text_is_a_new_rule_unless_it_has_the_alias(quiet):
    quiet.commit_rules(rule("forbidden/new", text="Other."), day=ago(10))
    assert quiet.status(slug="forbidden/new")["quiet_days"] == 0
    quiet.commit_rules(rule("forbidden/new", text="Other.", aliases=SLUG), day=ago(9))
    assert quiet.status(slug="forbidden/new")["quiet_days"] == 100


def test_an_alias_added_later_does_not_hide_a_changed_check(quiet):
    quiet.commit_rules(rule("forbidden/new", pattern="echo"), day=ago(10))
    quiet.commit_rules(rule("forbidden/new", pattern="echo", aliases=SLUG), day=ago(9))
    assert quiet.status(slug="forbidden/new")["quiet_days"] == 10


def test_a_slug_written_again_starts_afresh(quiet):
    quiet.commit_rules(rule("done/other", text="Another."), day=ago(20))
    quiet.commit_rules(rule(), rule("done/other", text="Another."), day=ago(10))
    status = quiet.status()
    assert (status["created_at"], status["quiet_days"]) == (str(ago(10)), 11)


def test_a_reverted_deletion_brings_the_history_back(quiet):
    quiet.commit_rules(rule("done/other", text="Another."), day=ago(20))
    assert quiet.govbot("show", SLUG, "--json").json["deleted"] == str(ago(20))
    quiet.git("revert", "--no-edit", "HEAD", day=ago(10))
    assert (quiet.status()["created_at"], quiet.status()["quiet_days"]) == (str(ago(200)), 100)
    assert quiet.govbot("show", SLUG, "--json").json["decisions"][0]["reverted"] == str(ago(10))


def test_a_typo_that_hides_a_rule_for_a_while_does_not_delete_it(quiet):
    quiet.commit_rules(rule().replace("## ", "##"), day=ago(20))
    quiet.commit_rules(rule(), day=ago(10))
    assert quiet.status()["created_at"] == str(ago(200))


def test_history_follows_a_rule_into_a_split_file_and_a_moved_file(quiet):
    quiet.commit_rules(rule(pattern="echo"), rule("done/other", text="Another."), day=ago(30))
    quiet.git("mv", RULES, "RULES.md")
    quiet.write("govbot.toml", 'rule_file = "RULES.md"')
    quiet.commit(ago(20))
    quiet.write("RULES.md", rule("done/other", text="Another."))
    quiet.write("RULES.python.md", rule(pattern="echo"))
    quiet.commit(ago(10))
    assert (quiet.status()["created_at"], quiet.status()["quiet_days"]) == (str(ago(200)), 30)


def test_rewritten_history_is_read_again(quiet):
    quiet.commit_rules(rule(pattern="echo"), day=ago(10))
    assert quiet.status()["quiet_days"] == 10
    quiet.git("reset", "--hard", "HEAD~")
    quiet.commit_rules(rule(text="Reworded."), day=ago(5))
    assert quiet.status()["quiet_days"] == 100


def test_each_commit_is_read_once(quiet, monkeypatch):
    quiet.status()
    monkeypatch.setattr("govbot.rules.compile.parse", lambda *_: pytest.fail("parsed again"))
    quiet.write("README.md", "Unrelated")
    quiet.commit()
    assert quiet.status()["quiet_days"] == 100


@pytest.fixture
def shallow(repo, tmp_path):
    repo.commit_rules(rule(expires_at=None), day=ago(200))
    repo.commit(ago(150))
    return Repo(tmp_path / "clone" / "shop", f"file://{repo.root}", "--depth=1")


@pytest.mark.parametrize("command", ["check", "status", "lint"])
def test_only_a_cycle_deepens_a_shallow_clone(shallow, command):
    assert shallow.status()["created_at"] is None
    shallow.govbot(command)
    assert shallow.git("rev-parse", "--is-shallow-repository") == "true"
    shallow.govbot("review")
    assert shallow.status()["created_at"] == str(ago(200))


def test_only_the_default_branch_speaks_for_a_repository(repo):
    repo.commit_rules(rule(), day=ago(9))
    repo.git("checkout", "-qb", "idea")
    repo.commit_rules(rule("forbidden/no-idea"))
    repo.govbot("check")
    assert [*repo.statuses()] == ["forbidden/no-idea"]
    assert [*repo.statuses("--all")] == ["forbidden/no-print"]


def test_a_clone_of_one_branch_does_not_speak_for_its_repository(repo, tmp_path):
    repo.commit_rules(rule(), day=ago(9))
    repo.git("checkout", "-qb", "idea")
    repo.commit_rules(rule("forbidden/no-idea"))
    repo.git("checkout", "-q", "main")
    clone = Repo(tmp_path / "clone", repo.root, "--single-branch", "--branch=idea")
    assert [*clone.statuses()] == ["forbidden/no-idea"] and clone.statuses("--all") == {}


def test_check_and_status_agree_on_an_expiry_that_is_not_written_down(repo):
    repo.commit_rules(rule(expires_at=None), day=ago(200))
    warning = repo.govbot("check").err
    assert f"expired on {repo.status()['expires_at']}" in warning


def test_a_shallow_clone_that_cannot_be_deepened_neither_dates_nor_weakens_a_rule(shallow):
    shallow.git("remote", "remove", "origin")
    assert shallow.status()["created_at"] is None
    shallow.ingest([receipt(day) for day in span(ago(99), TODAY)])
    assert shallow.status()["proposal"] == "keep"
    assert "git fetch --unshallow" in shallow.govbot("status").err


def test_an_uncommitted_rule_dates_from_the_day_it_was_first_seen(repo, monkeypatch):
    repo.write(RULES, rule())
    with monkeypatch.context() as earlier:
        earlier.setattr("govbot.lifecycle.tracking.today", lambda: ago(7))
        repo.status()
    assert repo.status()["created_at"] == str(ago(7))
