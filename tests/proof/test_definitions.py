"""Silence counts only for a check that, as it now stands, can fire."""

import pytest

from govbot.guardrails import Guardrails
from tests.proof.support import (
    CASES,
    SLUG,
    ingest_daily,
    is_weakened,
    must_fail,
    own_receipt,
    passes,
    proposed,
    sarif,
    with_origin,
)
from tests.support.repo import RULES, TODAY, ago, quiet_runs, receipt, rule, self_test, span


def protecting(paths):
    return rule(check="paths", pattern=None, paths=paths)


def test_a_renamed_folder_breaks_the_rule_and_the_review_follows_it(repo, fault):
    repo.write("scripts/release.sh", "echo release\n")
    repo.write(CASES, must_fail("scripts/release.sh"))
    repo.commit_rules(protecting("scripts/release.sh"), day=ago(200))
    repo.ingest(passes())
    if fault:
        repo.git("mv", "scripts", "tools")
        repo.commit(ago(120))
        repo.write("tools/release.sh", "echo edited\n")
        repo.commit(ago(3))
    assert is_weakened(repo) != fault
    if fault:
        assert "broken" in repo.status()["flags"] and "`tools/release.sh`" in repo.status()["held"]
        assert "`scripts/release.sh` becomes `tools/release.sh`" in repo.govbot("review").out
        repo.git("merge", "-q", "govbot/review/writer")
        assert proposed(repo) == {} and "broken" not in repo.status()["flags"]
        assert (repo.status()["last_fired"], repo.status()["can_fire"]) == (str(ago(3)), True)


@pytest.mark.parametrize(
    ("glob", "moves", "mended"),
    [
        ("src/**/*.py", ["src lib"], "lib/**/*.py"),
        ("src/", ["src app", "app web"], "web/"),
        ("/src/a/*", ["src/a src/b"], "/src/b/*"),
        ("one.py", ["src/a/one.py src/a/two.py"], "two.py"),
        ("src/a/", ["src/a/one.py docs/one.py"], None),
        ("*.py", ["src/a/one.py src/a/one.ts"], None),
    ],
)
def test_a_rename_is_followed_only_where_the_new_glob_means_the_same_files(repo, glob, moves, mended):
    repo.write("src/a/one.py", "x = 1\n")
    repo.commit_rules(rule(**{"in": f"`{glob}`"}), day=ago(200))
    for move in moves:
        repo.git("mv", *move.split())
        repo.commit(ago(9))
    status = repo.status()
    assert "broken" in status["flags"] and status["due"] == bool(mended)
    assert (f"must become `{mended}`" if mended else "write their new place") in status["held"]


def test_a_removed_folder_breaks_the_rule_unless_a_case_shows_that_it_is_meant(repo, fault):
    repo.write("legacy/old.py", "x = 1\n")
    repo.commit_rules(protecting("legacy/"), day=ago(200))
    repo.git("rm", "-qr", "legacy")
    if not fault:
        repo.write(CASES, must_fail("legacy/new.py"))
    repo.commit(ago(150))
    repo.ingest(passes())
    assert is_weakened(repo) != fault
    assert ("broken" in repo.status()["flags"]) == fault


@pytest.mark.parametrize(
    ("typed", "path"),
    [
        ('"a.sh"', "a.sh"),
        ("a.sh; b/**", "b/c"),
        ("[a.sh, b/**]", "a.sh"),
        ("['a.sh']", "a.sh"),
        ("[a.sh]", "a.sh"),
        ("a.{sh,py}", "a.sh"),
        ("`a.{sh,py}`, `b/**`", "a.py"),
        ("app/[id]/page.tsx", "app/[id]/page.tsx"),
        ("[id]/[tab]", "[id]/[tab]/page.tsx"),
        ("b/\\*\\*", "b/c"),
    ],
)
def test_a_glob_matches_what_was_meant_however_it_is_typed(repo, fault, typed, path):
    for name in ("a.sh", "b/c", path):
        repo.write(name, "")
    repo.commit_rules(protecting(typed), day=ago(200))
    repo.ingest(passes())
    repo.write(path if fault else "elsewhere", "edited\n")
    repo.commit(ago(3))
    assert is_weakened(repo) != fault


@pytest.mark.parametrize(("typed", "advice"), [("src/_/gen/_.ts", "formatter"), ("a.sh b/**", "commas")])
def test_a_glob_that_matches_nothing_is_unproven_and_lint_names_it(repo, fault, typed, advice):
    for name in ("src/a/gen/b.ts", "a.sh"):
        repo.write(name, "")
    repo.write(CASES, must_fail("a.sh"))
    repo.commit_rules(protecting(f"a.sh, {typed if fault else 'src/*/gen/*.ts'}"), day=ago(200))
    repo.ingest(passes())
    assert is_weakened(repo) != fault
    assert (advice in repo.govbot("lint").out) == fault


def test_a_mistyped_folder_beside_a_real_one_is_unproven(repo, fault):
    for name in ("src/a.py", "lib/b.py"):
        repo.write(name, "")
    repo.commit_rules(rule(**{"in": f"src/, *.pyi, {'libb/' if fault else 'lib/'}"}), day=ago(200))
    repo.ingest(quiet_runs())
    assert is_weakened(repo) != fault


def test_a_firing_does_not_vouch_for_the_pattern_that_came_after_it(repo, fault):
    repo.commit_rules(rule(), day=ago(200))
    repo.commit_rules(rule(pattern="pirnt" if fault else "print", text="Do not print."), day=ago(120))
    repo.ingest([receipt(ago(130), fail=[SLUG]), *passes()])
    assert is_weakened(repo) != fault
    assert ("unproven" in repo.status()["reason"]) == fault


def test_passes_made_with_a_pattern_that_was_never_merged_do_not_count(repo, fault):
    repo.write(CASES, must_fail("a.py"))
    repo.commit_rules(rule(), day=ago(200))
    repo.git("checkout", "-qb", "try")
    repo.commit_rules(rule(pattern="pirnt" if fault else "print", text="Do not print."), day=ago(100))
    made_with = own_receipt(repo)
    repo.git("checkout", "-q", "main")
    repo.ingest(passes(**made_with))
    assert is_weakened(repo) != fault


def test_a_wider_pattern_that_was_tried_and_undone_is_no_relapse(repo, fault):
    lowered = {"severity": "info", "lowered_from": "warn", "reviewed_at": ago(9)}
    repo.commit_rules(rule(**lowered), day=ago(9))
    repo.write(RULES, rule(pattern="print|echo" if fault else "print", **lowered))
    repo.write("a.py", "echo print\n")
    repo.govbot("check")
    assert "relapsed" in repo.status()["flags"]
    repo.git("checkout", RULES)
    assert ("relapsed" in repo.status()["flags"]) != fault
    assert bool(repo.govbot("show", SLUG, "--json").json["violations"]) != fault


def test_a_violation_under_an_earlier_definition_counts_if_that_was_merged(repo, fault):
    repo.commit_rules(rule(), day=ago(200))
    if fault:
        repo.git("checkout", "-qb", "try")
    repo.commit_rules(rule(pattern="print|echo"), day=ago(20))
    repo.ingest([receipt(ago(15), fail=[SLUG], **own_receipt(repo))])
    repo.commit_rules(rule(pattern="print|pdb"), day=ago(10))
    assert repo.status()["violations_90d"] == (not fault)


def test_published_hits_go_with_their_definition(repo, fault, tmp_path):
    repo.write(CASES, must_fail("a.py"))
    repo.commit_rules(rule(pattern="print|echo"), day=ago(200))
    for day in span(ago(90), ago(1), 3):
        repo.write("a.py", f"echo {day}\n")
        repo.commit(day)
    new_clone = with_origin(repo, tmp_path)
    repo.govbot("backtest", "--save")
    repo.govbot("publish")
    if not fault:
        repo.commit_rules(rule())
        repo.git("push", "-q", "origin", "main")
    assert is_weakened(new_clone()) != fault


RUFF = (
    '[project]\nversion = "{version}"\n[tool.ruff]\nline-length = '
    "{width}\n[tool.ruff.lint]\nselect = {select}\n"
)


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace('"T201", ', ""),
        lambda text: text + 'ignore = ["T20"]\n',
        lambda text: text + '[tool.ruff.lint.per-file-ignores]\n"src/*" = ["T201"]\n',
        lambda text: text.replace("[tool.ruff]\n", '[tool.ruff]\nextend-exclude = ["src"]\n'),
    ],
)
def test_a_linter_s_settings_are_part_of_the_definition_where_they_bear_on_the_rule(repo, fault, edit):
    repo.write("pyproject.toml", RUFF.format(version=1, width=88, select='["T201", "F"]'))
    repo.commit_rules(rule(check="external", pattern=None, reported_as="ruff:T201"), day=ago(200))
    repo.govbot("ingest", "-", "--at", ago(130), stdin=sarif("T201").encode())
    unrelated = RUFF.format(version=2, width=100, select='["T201", "F", "B"]')
    repo.write("pyproject.toml", edit(unrelated) if fault else unrelated)
    repo.commit(ago(120))
    ingest_daily(repo, sarif())
    assert is_weakened(repo) != fault
    assert ("unproven" in repo.status()["reason"]) == fault


@pytest.mark.parametrize(
    ("fields", "rests_on"),
    [
        ({"run": "./check.sh src/a.py"}, "check.sh"),
        ({"run": "uv run python -u tools/check.py src/a.py"}, "tools/check.py"),
        ({"run": "python -m tools.check"}, "tools/check.py"),
        ({"run": "sh -c 'echo go && bash check.sh'"}, "check.sh"),
        ({"run": "timeout 60 bash -euo pipefail tools/check.sh src/a.py"}, "tools/check.sh"),
        ({"run": "uv run --with pyyaml --python 3.12 tools/check.py"}, "tools/check.py"),
        ({"run": "sh -c 'cd web && ./check.sh'"}, "web/check.sh"),
        ({"run": "uvx ruff@0.6.0 check src/a.py"}, "ruff.toml"),
        ({"run": "make -C web check"}, "web/Makefile"),
        ({"run": "make check"}, "Makefile"),
        ({"run": "npm run lint"}, "package.json"),
        ({"run": "pytest src/", "depends_on": "tools/*.py, `*.sh`"}, "tools/check.py"),
        ({"check": "external", "reported_as": "eslint:no-console"}, "web/eslint.config.js"),
        ({"check": "external", "reported_as": "golangci-lint:errcheck"}, ".golangci.yml"),
    ],
)
def test_editing_what_a_check_rests_on_restarts_its_quiet_period(repo, fault, fields, rests_on):
    for name in (rests_on, "src/a.py"):
        repo.write(name, '{"scripts": {"lint": "one"}}')
    repo.commit_rules(rule(**{"check": "run", "pattern": None} | fields), day=ago(200))
    repo.ingest(passes())
    assert repo.status()["proposal"] == "lower"
    repo.write(rests_on if fault else "src/a.py", '{"scripts": {"lint": "two"}}')
    assert repo.status()["quiet_days"] == (0 if fault else 100)
    repo.commit(ago(10))
    assert repo.status()["quiet_days"] == (10 if fault else 100)
    assert is_weakened(repo) != fault


def test_the_checker_and_the_hook_name_the_definition_that_history_finds(repo):
    for day, status in ((200, 0), (100, 1), (50, 2)):
        repo.write("check.sh", f"exit {status}\n")
        repo.commit_rules(rule(check="run", pattern=None, run="sh check.sh"), day=ago(day))
        Guardrails(repo.root, f"session {day}").at_stop()
    repo.govbot("check")
    repo.commit_rules(rule(check="run", pattern=None, run="sh check.sh now"))
    assert repo.status()["violations_90d"] == 3


def test_a_rule_that_hooks_run_needs_a_quiet_run_from_one(repo, fault):
    repo.govbot("install", "claude")
    repo.commit_rules(rule(), day=ago(200))
    repo.ingest([*quiet_runs(), receipt(ago(5), **{} if fault else {"session": "one"})])
    assert is_weakened(repo) != fault
    assert repo.status()["agent_runs"] == (not fault)


def test_a_check_that_sees_only_part_is_not_weakened(repo, fault):
    repo.commit_rules(rule(covers="part" if fault else None), day=ago(200))
    repo.ingest(quiet_runs())
    assert is_weakened(repo) != fault


def test_a_blocking_rule_needs_live_runs(repo, fault):
    repo.commit_rules(rule(severity="block", deterrent="no"), day=ago(200))
    repo.ingest([self_test(TODAY), *passes(govbot_origin="replayed" if fault else "live")])
    assert is_weakened(repo) != fault


@pytest.mark.parametrize("is_tidied", [True, False])
def test_a_move_that_leaves_a_file_behind_breaks_the_rule(repo, fault, is_tidied):
    for name in ("README.md", "a.sh", "b.sh", "c.sh"):
        repo.write(f"deploy/{name}", f"{name}\n")
    repo.write(CASES, must_fail("deploy/a.sh"))
    repo.commit_rules(protecting("deploy/"), day=ago(200))
    repo.ingest(passes())
    proposed(repo)
    for name in "abc" if fault else "a":
        repo.write(f"ops/{name}.sh", repo.read(f"deploy/{name}.sh"))
        repo.git("rm", "-q", f"deploy/{name}.sh")
    repo.commit(ago(150))
    if is_tidied:
        repo.git("rm", "-q", "deploy/README.md")
        repo.commit(ago(140))
    assert is_weakened(repo) != fault
    if fault:
        repo.govbot("keep", SLUG, "--reason", "It moved.")
        assert f"- paths: {'' if is_tidied else 'deploy/, '}ops/\n" in repo.read()
        assert "broken" not in repo.status()["flags"]


def test_a_rule_with_nothing_in_scope_for_months_has_not_had_its_chances(repo, fault):
    repo.commit_rules(rule(), day=ago(300))
    idle = passes(95, reasons=[{"rule": SLUG, "result": "not_applicable"}])
    repo.ingest([self_test(ago(200)), *passes(200, 96 if fault else 80), *idle])
    assert is_weakened(repo) != fault


def test_an_untracked_file_or_a_report_is_no_part_of_a_definition(repo):
    repo.write("tools/check.sh", "exit 1\n")
    repo.commit_rules(
        rule(check="run", pattern=None, run="sh tools/check.sh", depends_on="tools/", reported_as="ruff:T201")
    )
    repo.write("tools/notes.txt", "mine")
    repo.write("ruff.json", "[]")
    repo.git("add", "ruff.json")
    repo.govbot("check")
    repo.git("reset", "-q")
    repo.git("clean", "-qf")
    assert repo.status()["violations_90d"] == 1


def test_a_self_test_goes_with_its_cases(repo, fault):
    repo.write(CASES, must_fail("a.py", "harmless"))
    repo.commit_rules(rule(), day=ago(200))
    repo.ingest([*passes(), receipt(ago(120), fail=[SLUG])])
    assert not is_weakened(repo)
    if not fault:
        repo.git("rm", "-q", CASES)
        repo.commit()
    assert is_weakened(repo) != fault


def test_settings_that_ruff_s_own_extend_are_part_of_the_definition(repo, fault):
    repo.write("ruff.toml", 'extend = "config/base.toml"\n')
    repo.write("config/base.toml", '[lint]\nselect = ["T201"]\n')
    repo.commit_rules(rule(check="external", pattern=None, reported_as="ruff:T201"), day=ago(200))
    repo.ingest(passes())
    repo.write(
        "config/base.toml" if fault else "config/app.toml", '[lint]\nselect = ["F"]\n' if fault else "a = 1\n"
    )
    repo.commit(ago(3))
    assert is_weakened(repo) != fault


@pytest.mark.parametrize(("new_name", "is_broken"), [("ci.yml", False), ("ci.json", True)])
def test_a_rename_within_a_rule_s_scope_does_not_break_it(repo, new_name, is_broken):
    repo.write("ci.yaml", "on: push\n")
    repo.write("other.yml", "on: schedule\n")
    repo.commit(ago(220))
    repo.git("mv", "ci.yaml", new_name)
    repo.commit(ago(210))
    repo.write(CASES, must_fail("new.yaml"))
    repo.commit_rules(protecting("`*.yaml`, `*.yml`"), day=ago(200))
    assert ("broken" in repo.status()["flags"]) == is_broken
