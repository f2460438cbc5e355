"""What is remembered or skipped to save time never changes an answer."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from govbot.instructions.document import Document
from tests.instructions.support import SLUG, WORDS, edit, start
from tests.support.repo import ago, rule

_LINES = ["# a", "## b | c", "--|--", "- item", "  - more", "1. step", "```", "  ```", "<!--", "-->", ""]


def afresh(repo):
    shutil.rmtree(repo.root / ".govbot")
    return repo.statuses()


@given(st.lists(st.sampled_from([*_LINES, "Never:", "> quoted", "<p>x", "==="]), max_size=14))
def test_a_file_reads_the_same_a_section_at_a_time(lines):
    text = "\n".join(lines)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("govbot.instructions.document.split_at_headings", lambda whole, _: [whole])
        at_once = Document(text).blocks
    assert Document(text).blocks == at_once


def test_words_that_left_and_returned_between_two_looks_are_withheld_from_the_later_day(repo):
    start(repo, quiet=False)
    edit(repo, f"- {WORDS}\n", "- x\n", ago(100))
    assert repo.status()["withheld_since"] == str(ago(100))
    edit(repo, "- x\n", f"- {WORDS}\n", ago(50))
    edit(repo, f"- {WORDS}\n", "- x\n", ago(40))
    assert repo.status()["withheld_since"] == str(ago(40))


@pytest.mark.parametrize("left_behind", ["code", "instruction", "entry", "script"])
def test_another_branch_is_read_as_if_for_the_first_time(repo, left_behind):
    repo.write("check.sh", "true\n")
    start(repo, quiet=False, depends_on="check.sh")
    repo.git("switch", "-q", "-c", "other")
    edit(repo, f"- {WORDS}\n", "", ago(30))
    repo.git("switch", "-q", "main")
    path, old, new = {
        "code": ("a.py", "", ""),
        "instruction": ("AGENTS.md", f"- {WORDS}\n", ""),
        "entry": ("docs/agent-rules.md", "pattern: print", "pattern: echo"),
        "script": ("check.sh", "true", "false"),
    }[left_behind]
    repo.write(path, repo.read(path).replace(old, new) if old else "total = 1\n")
    repo.commit(ago(60))
    repo.statuses()
    repo.git("switch", "-q", "other")
    shown = repo.govbot("show", SLUG, "--json").json
    assert repo.statuses() == afresh(repo)
    assert shown == repo.govbot("show", SLUG, "--json").json
    assert repo.status()["withheld_since"] == str(ago(30))


def test_adopt_dates_instructions_alike_with_and_without_a_database(repo):
    start(repo, quiet=False).statuses()
    for age, words in ((90, "Never round a price twice."), (40, "Always name the currency.")):
        repo.write("AGENTS.md", f"{repo.read('AGENTS.md')}- {words}\n")
        repo.commit(ago(age))
        remembered = repo.govbot("adopt").out
    shutil.rmtree(repo.root / ".govbot")
    assert f"created_at: {ago(40)}" in remembered and remembered == repo.govbot("adopt").out
    assert not (repo.root / ".govbot").exists()


def test_of_several_globs_that_match_nothing_only_the_one_whose_files_moved_is_broken(repo):
    guards = [rule(f"forbidden/{n}", check="paths", pattern=None, paths=f"{n}/") for n in ("a", "b", "c")]
    repo.commit_rules(*guards, day=ago(50))
    assert not any("broken" in one["flags"] for one in repo.statuses().values())
    repo.write("b/release.py", "total = 1\n")
    repo.commit(ago(20))
    repo.git("mv", "b", "moved")
    repo.commit(ago(10))
    statuses = repo.statuses()
    assert [slug for slug, one in statuses.items() if "broken" in one["flags"]] == ["forbidden/b"]
    assert statuses == afresh(repo)
