"""`govbot check` as a whole, and the linting of checks."""

import json
import shlex
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

from govbot.builtin_checks import BUILT_IN_CHECKS, find_check
from govbot.builtin_checks.arguments import read_pattern
from govbot.builtin_checks.base import GLOBS
from govbot.evidence.reports.receipts import receipt_schema
from govbot.rules.values import list_reader
from tests.checks.support import SLUG, block, denial, reason, receipts, result, trace
from tests.support.repo import GOVBOT, RULES, Repo, ago, govbot, receipt, span

ROOT = Path(__file__).parents[2]
GUARD = block("paths", paths="secret*")


def test_the_receipt_is_printed_appended_valid_and_ingested(repo):
    repo.commit_rules(GUARD)
    repo.write("secret", "x")
    printed = govbot(repo.root / "docs", "check", "--json", status=1).json
    assert receipts(repo) == [printed]
    jsonschema.validate(printed, receipt_schema())
    assert printed["contract_version"] == repo.govbot("lock", "--json").json["contract_version"]
    repo.govbot("ingest", ".govbot/receipts")
    assert repo.status(slug=SLUG)["violations_90d"] == 1


@pytest.mark.parametrize(("severity", "plain", "strict"), [("block", 1, 1), ("warn", 0, 1), ("info", 0, 0)])
def test_every_severity_is_reported_but_not_all_refuse(repo, severity, plain, strict):
    repo.commit_rules(block("paths", paths="secret", severity=severity))
    repo.write("secret", "x")
    assert f"{severity} {SLUG}" in repo.govbot("check", status=plain).out
    repo.govbot("check", "--strict", status=strict)


@pytest.mark.parametrize(
    "weaken",
    [
        lambda repo: repo.write(RULES, block("paths", paths="other")),
        lambda repo: (repo.root / RULES).unlink(),
        lambda repo: repo.write("govbot.toml", 'rule_file = "other.md"'),
    ],
)
def test_a_change_is_judged_by_the_rules_of_its_base(repo, weaken):
    repo.commit_rules(GUARD)
    repo.git("checkout", "-qb", "work")
    weaken(repo)
    repo.write("secret", "x")
    repo.commit()
    assert result(repo, "--base", "main") == "fail"


def test_the_base_s_later_commits_give_rules_but_no_changes(repo):
    repo.commit_rules(block("paths", paths="other"))
    repo.git("branch", "work")
    repo.write("secret1", "x")
    repo.commit_rules(GUARD)
    repo.git("checkout", "-q", "work")
    repo.write("secret2", "x")
    found = reason(repo, "--base", "main")
    assert (found["violations"], found["detail"]) == (1, "secret2")


def test_the_change_that_first_adds_rules_passes(repo):
    base = repo.commit()
    repo.write("secret", "x")
    repo.commit_rules(GUARD)
    assert "no rule to judge by yet" in repo.govbot("check", "--base", base).err


@pytest.mark.parametrize(
    ("path", "broken", "mended", "status"),
    [
        (RULES, block("added_lines", pattern="("), GUARD, 1),
        (RULES, block("paths", paths="x", expires_at="soon"), GUARD, 2),
        (RULES, "# Nothing\n", GUARD, 2),
        ("govbot.toml", "oops = 1", "", 2),
    ],
    ids=range(4),
)
def test_a_broken_base_refuses_all_but_the_mending(repo, path, broken, mended, status):
    repo.write(RULES, GUARD)
    repo.write(path, broken)
    base = repo.commit()
    repo.write(path, mended)
    repo.govbot("check", "--base", base)
    repo.write("code.py", "x")
    repo.govbot("check", "--base", base, status=status)


def test_staged_ignores_the_rest_of_the_work_tree(repo):
    repo.write(RULES, block("added_lines", pattern="TODO"))
    repo.write("a", "fine\n")
    repo.git("add", "a")
    repo.write("a", "TODO\n")
    assert (result(repo, "--staged"), result(repo)) == ("pass", "fail")


def test_what_cannot_be_judged_is_bad_input(repo, tmp_path):
    assert "govbot init" in repo.govbot("check", status=2).err
    repo.commit_rules("No rules.\n")
    assert "holds no rules" in repo.govbot("check", status=2).err
    repo.commit_rules(GUARD)
    assert "does not know" in repo.govbot("check", "--base", "--help", status=2).err
    assert "trace.jsonl:2" in repo.govbot("check", *trace(repo, "ls", {"what": 1}), status=2).err
    assert receipts(repo) == []


def test_a_shallow_clone_says_what_to_fetch(repo, tmp_path):
    repo.commit_rules(GUARD)
    repo.git("branch", "old")
    repo.commit()
    clone = Repo(tmp_path / "clone", f"file://{repo.root}", "--depth=1", "--no-single-branch")
    assert "--unshallow" in clone.govbot("check", "--base", "origin/old", status=2).err


def test_a_trace_shows_an_edit_that_was_undone(repo):
    repo.commit_rules(GUARD)
    step = {"tool_name": "Write", "tool_input": {"file_path": "docs/../secret", "content": "x"}}
    assert result(repo, *trace(repo, step)) == "fail"


def test_expired_and_silent_rules_are_warnings(repo):
    repo.commit_rules(block("paths", paths="secret", expires_at=ago(1)), day=ago(100))
    repo.ingest(receipt(day, SLUG) for day in span(ago(70), ago(0)))
    warnings = repo.govbot("check", "--strict").err
    assert f"{SLUG} expired" in warnings
    assert f"{SLUG} is silent" in warnings


def test_sarif_and_annotations_keep_a_name_as_text(repo):
    repo.commit_rules(GUARD)
    repo.write("secret,\n::stop-commands::x\x1b[2J", "x")
    [found] = repo.govbot("check", "--format", "sarif", status=1).json["runs"][0]["results"]
    assert (found["ruleId"], found["level"]) == (SLUG, "error")
    assert found["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].startswith("secret%2C%0A")
    out = repo.govbot("check", "--format", "github", status=1).out
    [line] = [line for line in out.splitlines() if line.lstrip().startswith("::")]
    assert line.startswith("::error file=secret%2C%0A%3A%3Astop-commands")
    assert "\x1b" not in out


def test_a_command_s_output_is_not_taken_for_an_annotation(repo):
    repo.commit_rules(block("run", run="sh -c 'echo ::stop-commands::x; false'"))
    out = repo.govbot("check", status=1).out
    assert not any(line.lstrip().startswith("::") for line in out.splitlines())


@pytest.mark.parametrize(
    ("rule", "level", "words"),
    [
        (block("paths"), "error", "needs `paths`"),
        (block("message"), "error", "`require` or `forbid`"),
        (block("command", pattern="a("), "error", "not a regular expression"),
        (block("paths", paths="./src"), "error", "can match no file"),
        (block("run", run="a && b"), "error", "needs a shell"),
        (block("fresh_file", path="../x"), "error", "outside the repository"),
        (block("fresh_file", path="x", max_age="soon"), "error", "no length of time"),
        (block("policy", policy="none", decisions="d"), "error", "does not exist"),
        (block("added_lines", pattern="x", in_="*.md, scr/"), "warning", "`in: scr/`, which matches no"),
        (block("run", run="true", when="*.rs"), "warning", "matches no tracked file"),
        (block("added_lines", pattern="x", paths="src"), "warning", "does not read"),
        (block("added_line"), "error", "Did you mean added_lines?"),
    ],
    ids=range(12),
)
def test_lint_names_what_would_keep_a_check_from_working(repo, rule, level, words):
    repo.commit_rules(rule)
    [problem] = repo.govbot("lint", "--json", status=int(level == "error")).json["problems"]
    assert (problem["level"], problem["line"]) == (level, 3)
    assert words in f"{problem['cause']} {problem['fix']}"


def test_from_hook_payloads_to_a_review_that_passes_its_own_check(repo):
    repo.commit_rules(
        block("command", "forbidden/no-npm", pattern="^npm", severity="warn", expires_at=ago(-3)),
        block("message", "done/conventional", require="^feat: "),
        block("added_lines", "forbidden/no-dates", pattern=r"\d{4}-\d\d"),
        block("changed_together", "done/changelog", when="docs/", then="CHANGELOG.md"),
        day=ago(30),
    )
    repo.govbot("lock")
    repo.commit(ago(30))
    for line in ("ls", "npm install", "cd web && npm test"):
        denial(repo, "Bash", command=line)
    repo.govbot("ingest", ".govbot/receipts")
    assert repo.status(slug="forbidden/no-npm")["runs_90d"] == 1  # they were one session
    assert "1 violation in 1" in repo.govbot("review").out
    repo.git("checkout", "-q", repo.git("branch", "--list", "--format=%(refname)", "govbot/review/*"))
    assert "reviewed_at" in repo.read()
    assert len(repo.govbot("check", "--base", "main", "--strict", "--json").json["checks_executed"]) == 3


def test_the_pre_commit_hooks_are_commands_that_run(repo):
    repo.commit_rules(GUARD)
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    for hook in hooks:
        repo.govbot(*hook["entry"].split()[1:])
    assert json.loads(repo.read("docs/agent-rules.lock.json"))["rules"]
    assert len(receipts(repo)) == 1


@pytest.mark.parametrize("name", sorted(BUILT_IN_CHECKS))
def test_each_check_has_a_page_whose_example_is_valid(repo, name):
    example = (ROOT / f"docs/checks/{name}.md").read_text().split("```markdown\n")[1].split("```")[0]
    repo.write("policy/refunds.toml", 'version = "1"\nowner = "@writer"\n')
    repo.commit_rules(example)
    assert f"- check: {name}\n" in example
    repo.govbot("lint")


@pytest.mark.parametrize("linked", [False, True])
def test_a_git_hook_s_variables_reach_no_command_that_a_rule_runs(repo, tmp_path, linked):
    script = 'cd "$(mktemp -d -p "$1")" && git init -q && echo x > stray && git add stray'
    repo.write("tests.sh", script)
    repo.write("a", "fine\n")
    tests = block("run", "done/tests", run=f"sh tests.sh {tmp_path}")
    repo.commit_rules(tests, block("added_lines", pattern="TODO"))
    repo.write(".git/hooks/pre-commit", f"#!/bin/sh\nexec {shlex.join(GOVBOT)} check --staged\n").chmod(0o755)
    folder = tmp_path / "linked" if linked else repo.root
    if linked:
        repo.git("worktree", "add", "-q", folder)
    (folder / "a").write_text("better\n")
    repo.git("-C", folder, "commit", "-am", "Improve a")
    assert repo.git("-C", folder, "show", "--name-only", "--format=") == "a"
    assert repo.git("config", "core.bare") == "false"
    (folder / "a").write_text("TODO\n")
    with pytest.raises(AssertionError, match="Refused by 1 rule"):
        repo.git("-C", folder, "commit", "-am", "Spoil a")


def test_an_argument_is_a_list_for_every_check_or_for_none():
    declared = [pair for name in BUILT_IN_CHECKS for pair in find_check(name).arguments.items()]
    assert all(
        (argument.kind in (*GLOBS, "commands")) == bool(list_reader(name)) for name, argument in declared
    )


def test_a_pattern_still_matches_where_the_parser_of_re_is_gone(monkeypatch):
    assert read_pattern("print|echo").literals == ("print", "echo")
    monkeypatch.setitem(sys.modules, "re._parser", None)
    assert read_pattern("print|echo").search("echo 1") and not read_pattern("print|echo").search("say")
