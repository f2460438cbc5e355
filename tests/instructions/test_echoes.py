"""A trial needs agents not to have been told, in whatever words or file."""

import pytest

from tests.instructions.support import AGENTS, KIND, SLUG, WITHOUT, WORDS, edit, start
from tests.support.repo import ago


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": WITHOUT + "- Keep functions short, and never call `print` in library code.\n"},
        {"AGENTS.md": WITHOUT + "\n| a | b |\n|---|---|\n| x | Never call `print` in library code here |\n"},
        {"CLAUDE.md": "- Do not call `print` in library code.\n"},
        {".claude/rules/a.md": f"---\npaths: ['lib/**']\n---\n- {WORDS}\n"},
        {"AGENTS.md": "Read handbook/guide.md before any work.\n", "handbook/guide.md": AGENTS},
    ],
)
def test_words_that_agents_can_still_read_are_not_withheld(repo, files):
    start(repo, severity="info")
    for path, text in files.items():
        repo.write(path, text)
    repo.commit(ago(151))
    repo.write("AGENTS.md", files.get("AGENTS.md", WITHOUT))
    repo.commit(ago(150))
    statuses = repo.statuses()
    assert "withheld" not in statuses[SLUG]["flags"]
    assert statuses[SLUG]["proposal"] == "keep" and statuses[KIND]["proposal"] != "delete"


def test_a_likeness_stops_the_proposal_but_not_the_owner(repo):
    start(repo).write("CLAUDE.md", "- Do not call `print` in library code.\n")
    repo.commit(ago(5))
    assert repo.status()["proposal"] == "keep"
    assert "CLAUDE.md:1" in repo.govbot("lower", SLUG).err
    repo.commit()
    repo.govbot("restore", SLUG)
    assert repo.read("AGENTS.md") == AGENTS


def test_an_order_about_the_same_code_is_no_likeness(repo):
    start(repo).write("CLAUDE.md", "- Use `print` in scripts.\n- Never mock `print` in tests.\n")
    assert repo.status()["proposal"] == "lower"


@pytest.mark.parametrize("path", ["CLAUDE.md", "notes/style.md"])
def test_a_trial_starts_when_the_last_copy_goes(repo, path):
    edit(start(repo, severity="info"), AGENTS, WITHOUT, ago(150))
    repo.write("CLAUDE.md", "@notes/style.md\n")
    repo.write(path, f"- {WORDS}\n")
    repo.commit(ago(90))
    repo.git("rm", "-q", "CLAUDE.md", path)
    repo.commit(ago(2))
    assert (repo.status()["withheld_since"], repo.status()["proposal"]) == (str(ago(2)), "keep")


def test_a_violation_dated_before_its_parent_is_still_a_relapse(repo):
    start(repo).govbot("lower", SLUG)
    repo.commit()
    repo.write("a.py", "print(1)\n")
    repo.commit(ago(300))
    repo.govbot("backtest", "--save")
    assert repo.status()["proposal"] == "restore"
