"""Lowering takes the words out and keeps the check. Restoring puts them back."""

import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from tests.checks.support import hook
from tests.instructions.support import AGENTS, KIND, SLUG, WITHOUT, WORDS, edit, start, stated
from tests.support.repo import RULES, TODAY, ago, quiet_runs, receipt, span


def test_lowering_withholds_the_words_and_the_printed_command_commits_it_all(repo):
    printed = start(repo).govbot("lower", SLUG).out
    assert repo.read("AGENTS.md") == WITHOUT and "- severity: info" in repo.read()
    subprocess.run(printed.splitlines()[-1], shell=True, cwd=repo.root, check=True)
    assert repo.git("status", "--porcelain") == ""
    assert (repo.status()["withheld_since"], repo.status()["stated_in"]) == (str(TODAY), ["AGENTS.md"])
    repo.write("a.py", "print(1)\n")
    assert WORDS in repo.govbot("check").out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("commits", [False, True])
def test_restoring_gives_the_same_bytes(repo, encoding, commits):
    saved = AGENTS.replace("\n", "\r\n").rstrip().encode(encoding)
    start(repo, saved).govbot("lower", SLUG)
    if commits:
        repo.commit()
    repo.govbot("restore", SLUG)
    assert (repo.root / "AGENTS.md").read_bytes() == saved
    assert "- severity: warn" in repo.read() and "withheld" not in repo.status()["flags"]


def test_it_is_restored_in_the_checkout_s_line_endings(repo):
    repo.git("config", "core.autocrlf", "true")
    start(repo, AGENTS.replace("\n", "\r\n")).govbot("lower", SLUG)
    repo.commit()
    repo.govbot("restore", SLUG)
    assert repo.read("AGENTS.md") == AGENTS.replace("\n", "\r\n")


def test_it_is_restored_into_a_file_that_was_renamed_and_linked(repo):
    start(repo).govbot("lower", SLUG)
    repo.commit()
    repo.git("mv", "AGENTS.md", "CLAUDE.md")
    (repo.root / "AGENTS.md").symlink_to("CLAUDE.md")
    repo.commit()
    repo.govbot("restore", SLUG)
    assert repo.read("CLAUDE.md") == AGENTS and (repo.root / "AGENTS.md").is_symlink()


def test_every_copy_goes_and_returns(repo):
    repo.write("GEMINI.md", f"Be brief.\n\n{WORDS}\n")
    start(repo).govbot("lower", SLUG)
    assert (repo.read("AGENTS.md"), repo.read("GEMINI.md")) == (WITHOUT, "Be brief.\n")
    repo.commit()
    repo.govbot("restore", SLUG)
    assert repo.git("diff", "HEAD~", "AGENTS.md", "GEMINI.md") == ""


def test_words_that_git_never_had_are_added_under_their_section(repo):
    start(repo, WITHOUT, section="Output").govbot("restore", SLUG)
    assert repo.read("AGENTS.md") == f"{WITHOUT}\n## Output\n\n- {WORDS}\n"


def test_words_only_leaves_the_severity_and_cannot_relapse(repo):
    start(repo, severity="block").govbot("lower", SLUG, "--words-only")
    repo.git("commit", "-aF", ".govbot/DECISION_MSG")
    repo.ingest([receipt(TODAY, fail=[SLUG], evaluated_at=datetime.now(UTC).isoformat())])
    assert (repo.status()["severity"], repo.status()["flags"]) == ("block", ["withheld"])
    assert "withheld by Tester" in repo.govbot("show", SLUG).out
    repo.govbot("restore", SLUG)
    assert repo.read("AGENTS.md") == AGENTS


def test_lowering_to_warn_leaves_the_words(repo):
    start(repo, severity="block").govbot("lower", SLUG, "--to", "warn")
    assert repo.read("AGENTS.md") == AGENTS


@pytest.mark.parametrize("how", [[], ["--words-only"]])
def test_a_rule_with_no_check_is_not_lowered(repo, how):
    assert "nothing would watch it" in start(repo).govbot("lower", KIND, *how, status=2).err


def test_a_rule_that_was_lowered_while_it_fired_can_be_restored_but_does_not_relapse(repo):
    start(repo, quiet=False).govbot("lower", SLUG)
    repo.commit(ago(1))
    repo.ingest([receipt(TODAY, fail=[SLUG])])
    assert "relapsed" not in repo.status()["flags"]
    repo.govbot("restore", SLUG)
    assert (repo.status()["severity"], repo.read("AGENTS.md")) == ("warn", AGENTS)


@pytest.mark.parametrize(("seconds", "proposal"), [(-60, None), (0, "restore")])
def test_a_relapse_comes_after_the_lowering_s_commit(repo, seconds, proposal):
    start(repo).govbot("lower", SLUG, "--as-of", ago(2))
    repo.commit(ago(1))
    at = datetime.fromisoformat(f"{ago(1)}T00:00Z") + timedelta(seconds=seconds)
    repo.ingest([receipt(TODAY, fail=[SLUG], evaluated_at=at.isoformat())])
    assert repo.status()["proposal"] == proposal


@pytest.mark.parametrize(("restored", "proposal"), [(364, "keep"), (365, "lower")])
def test_a_restored_rule_is_not_lowered_again_for_a_year(repo, restored, proposal):
    repo.write("AGENTS.md", AGENTS)
    repo.commit_rules(stated(), day=ago(500))
    for action, days in (("lower", 400), ("restore", restored)):
        repo.govbot(action, SLUG, "--as-of", ago(days))
        repo.commit(ago(days))
    repo.ingest(quiet_runs())
    assert repo.status()["proposal"] == proposal


@pytest.mark.parametrize(("withheld", "proposal"), [(None, "lower"), (59, "keep"), (60, "delete")])
def test_delete_takes_a_whole_trial_without_the_words(repo, withheld, proposal):
    start(repo, severity="info")
    if withheld:
        edit(repo, AGENTS, WITHOUT, ago(withheld))
    assert repo.status()["proposal"] == proposal
    assert ("is known to be an agent's" in repo.govbot("review", "--dry-run").out) == (proposal == "delete")
    repo.ingest([receipt(day, session="s", agent="codex", model="m-1") for day in span(ago(99), TODAY)])
    printed = repo.govbot("review", "--dry-run").out
    assert ("under 4.9%" in printed and "Models: m-1" in printed) == (proposal == "delete")


def test_a_trial_does_not_count_while_agents_are_sent_to_the_rule_file(repo):
    edit(start(repo, severity="info"), AGENTS, f"{WITHOUT}\n@{RULES}\n", ago(100))
    assert repo.status()["proposal"] == "keep"
    assert "sends agents to" in repo.govbot("lint").out


def test_an_info_rule_that_is_withheld_while_silent_can_relapse(repo):
    start(repo, severity="info").govbot("lower", SLUG, "--as-of", ago(2))
    repo.commit(ago(2))
    repo.govbot("lint")
    repo.ingest([receipt(ago(1), fail=[SLUG])])
    assert repo.status()["proposal"] == "restore"
    repo.govbot("restore", SLUG)
    assert repo.read("AGENTS.md") == AGENTS


def test_one_deleted_rule_comes_back_with_its_words_cases_and_history(repo):
    cases = repo.write(f"docs/agent-rules.cases/{SLUG}.toml", "# mine\n")
    start(repo).govbot("lock")
    repo.commit(ago(30))
    repo.govbot("lower", SLUG)
    repo.commit(ago(20))
    repo.govbot("delete", SLUG, KIND)
    repo.commit(ago(10))
    assert repo.read("AGENTS.md") == "# Shop\n"
    repo.govbot("restore", SLUG)
    repo.commit(message="Tidy")
    assert (
        repo.read("AGENTS.md") == AGENTS[: AGENTS.index("\n## Manners")] and cases.read_text() == "# mine\n"
    )
    shown = repo.govbot("show", SLUG, "--json").json
    assert (shown["severity"], shown["created_at"], shown["quiet_days"]) == ("warn", str(ago(200)), 151)
    assert [one["action"] for one in shown["decisions"]] == ["lower", "delete", "restore"]
    assert list(repo.statuses()) == [SLUG]
    repo.govbot("lock", "--check")
    repo.govbot("restore", KIND)
    assert repo.read("AGENTS.md") == AGENTS


def test_a_session_is_told_neither_withheld_words_nor_where_they_are_kept(repo):
    start(repo, WITHOUT, category="startup")
    told = str(hook(repo, "SessionStart"))
    assert "govbot checks" in told and "print" not in told and RULES not in told


def test_the_review_of_a_rule_with_no_stated_in_says_that_agents_may_still_read_it(repo):
    assert "Agents may still read it" in start(repo, stated_in=None).govbot("review", "--dry-run").out


def test_a_rule_lowered_by_hand_goes_by_replays_and_so_can_relapse(repo):
    start(repo, quiet=False)
    for days in range(70, -1, -10):
        repo.write("a.py", f"x = {days}\n")
        repo.commit(ago(days))
    repo.govbot("lower", SLUG, "--reason", "Nobody does this.")
    assert "lowered_from: warn" in repo.read()
