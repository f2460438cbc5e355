"""The checks on what changed: paths, added_lines, changed_together and message."""

import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from govbot.builtin_checks.arguments import read_globs, read_pattern
from govbot.builtin_checks.base import matches
from tests.checks.support import block, reason, result

LONG = "".join(f"line {n}\n" for n in range(30))


@pytest.fixture
def guarded(repo):
    repo.write("config/prod/db.toml", LONG)
    repo.write("src/app.py", "print(1)\n" + LONG)
    repo.commit_rules(block("paths", paths="config/prod/**, /café.txt", except_="*.md"))
    return repo


def test_paths_passes_only_when_something_changed(guarded):
    assert result(guarded) == "not_applicable"
    guarded.write("config/prod/README.md", "hello")
    assert result(guarded) == "pass"


@pytest.mark.parametrize(
    "act",
    [
        "echo x >> config/prod/db.toml",
        "rm config/prod/db.toml",
        "chmod +x config/prod/db.toml",
        "mv config/prod/db.toml db.toml",
        "git mv config/prod/db.toml config/prod/db.md",
        "git mv src/app.py config/prod/app.py",
        "rm config/prod/db.toml && ln -s ../../src/app.py config/prod/db.toml",
        "ln -s config/prod here && echo x >> here/db.toml",
        "touch café.txt",
        "touch 'cafe\u0301.txt'",
        "touch 'config/prod/a \"b\"\nc'",
        "touch \"$(printf 'config/prod/\\377')\"",
    ],
)
def test_paths_sees_every_way_to_touch_a_file(guarded, act):
    subprocess.run(act, shell=True, cwd=guarded.root, check=True)
    before = guarded.git("status", "--porcelain")
    assert reason(guarded)["violations"] == 1
    assert "Refused by 1 rule" in guarded.govbot("check", status=1).out
    assert guarded.git("status", "--porcelain") == before


@pytest.fixture
def lines(repo):
    repo.write("src/old.py", "print(1)\n" + LONG)
    repo.write("tools/old.py", "print(2)\n" + LONG.upper())
    repo.commit_rules(block("added_lines", pattern=r"print\(\d\)$", in_="src/", except_="*.txt"))
    return repo


def test_each_added_line_is_one_violation_at_its_place(lines):
    lines.write("src/old.py", "print(1)\n" + LONG + "x\nprint(2)\r\nprint(3)")
    found = reason(lines)
    assert (found["violations"], found["detail"]) == (2, "src/old.py:33")


def test_lines_elsewhere_or_removed_are_out_of_scope(lines):
    lines.write("tools/new.py", "print(1)\n")
    lines.write("src/notes.txt", "print(1)\n")
    lines.write("src/picture.png", b"\x89PNG\0\xff\nprint(1)\n")
    lines.write("src/old.py", LONG)
    assert result(lines) == "not_applicable"
    lines.write("src/new.py", "log(1)\n")
    assert result(lines) == "pass"


def test_a_rename_adds_lines_only_when_it_enters_the_scope(lines):
    (lines.root / "src/old.py").rename(lines.root / "src/new.py")
    assert result(lines) == "not_applicable"
    (lines.root / "tools/old.py").rename(lines.root / "src/moved.py")
    assert reason(lines)["detail"] == "src/moved.py:1"


@pytest.mark.parametrize("text", ["++ print(1)\n", "\0\nprint(1)\n", "diff --git a b\n@@ x\nprint(1)\n"])
def test_neither_content_nor_diff_settings_hide_a_line(lines, text):
    lines.write(".gitattributes", "*.py -diff\n")
    for name, value in {"diff.external": "true", "color.ui": "always", "diff.mnemonicPrefix": "true"}.items():
        lines.git("config", name, value)
    lines.write("src/é b.py", text)
    assert reason(lines)["detail"] == f"src/é b.py:{text.count(chr(10))}"


def test_a_rule_does_not_fire_on_its_own_text(repo):
    repo.commit()
    repo.write("docs/agent-rules.md", block("added_lines", pattern="TODO"))
    repo.govbot("lock")
    assert result(repo) == "not_applicable"


def test_a_pattern_that_never_ends_is_an_error_and_the_others_run(repo):
    repo.write("govbot.toml", "[check]\npattern_seconds = 0.1\n")
    repo.commit_rules(block("added_lines", pattern="(a+)+$"), block("paths", "forbidden/b", paths="b"))
    repo.write("b", "a" * 60 + "!\n")
    assert reason(repo) | {"rule": ""} == {"rule": "", "result": "error", "detail": "timed out"}
    assert result(repo, slug="forbidden/b") == "fail"


def test_changed_together(repo):
    repo.write("src/a.py", LONG)
    repo.commit_rules(block("changed_together", when="src/", then="CHANGELOG.md"))
    repo.write("README.md", "x")
    assert result(repo) == "not_applicable"
    repo.git("mv", "src/a.py", "a.py")
    assert result(repo) == "fail"
    repo.write("CHANGELOG.md", "x")
    assert result(repo) == "pass"


def test_message_judges_each_new_commit_but_no_merge(repo):
    base = repo.commit_rules(block("message", require="^(feat|fix): ", forbid="^Skip-Checks:"))
    assert result(repo) is None
    assert result(repo, "--base", base) == "not_applicable"
    repo.git("checkout", "-qb", "side")
    repo.commit(message="fix: é")
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--no-ff", "-m", "Merge side", "side")
    assert result(repo, "--base", base) == "pass"
    repo.commit(message="wip hunter2")
    repo.commit(message="feat: x\n\nSkip-Checks: yes")
    repo.commit(message="feat: y")
    found = reason(repo, "--base", base)
    assert found["violations"] == 2
    assert "hunter2" not in str(found)


@pytest.mark.parametrize(
    "glob", ["a", "/a", "a/", "a/*", "a/**", "**/b", "a/**/b", "*.py", "?", "[ab]/b", "é"]
)
def test_globs_mean_what_git_says(repo, glob):
    paths = ["a", "a/b", "b/a", "a/c/b", "b/a/c", "x.py", "a/x.py", "x.pyc", "ab", "b/b", "c/é"]
    repo.write(".gitignore", glob)
    ignored = repo.git("-c", "core.quotePath=false", "check-ignore", *paths).split()
    assert [path for path in paths if matches(read_globs((glob,)), path)] == ignored


PIECES = ["a", "b", "A", "ab", "a?", "b*", "|", "(a|b)", "(?i:a)", "(?!b)", "[ab]", "^", "$", r"\b", "a{0}"]
PIECES += ["(ab|ba)", "(?:ab|)", "(?-i:A)", "(ab)?", "s"]


@given(
    st.sampled_from(["", "(?i)"]), st.lists(st.sampled_from(PIECES), max_size=5), st.text("abAſ ", max_size=6)
)
@settings(max_examples=500)
def test_the_shortcut_never_changes_a_search(flags, pieces, text):
    source = flags + "".join(pieces)
    assert read_pattern(source).search(text) == bool(re.search(source, text))
