"""What one run is, and that no violation is lost or misdated on its way to the figures."""

import os
import shutil
from datetime import UTC, datetime, time

import pytest

from govbot.checker.edits import Edit
from govbot.guardrails import Guardrails
from tests.proof.support import (
    CASES,
    SLUG,
    ingest_daily,
    is_weakened,
    must_fail,
    passes,
    proposed,
    sarif,
    set_aside,
    with_origin,
)
from tests.support.repo import TODAY, ago, json_lines, quiet_runs, receipt, rule, self_test, span

OTHER = "done/other"


@pytest.fixture
def quiet(repo):
    repo.commit_rules(rule(pattern="print[(]"), rule(OTHER, "Other.", pattern="other"), day=ago(200))
    repo.ingest(quiet_runs())
    return repo


def test_hits_of_a_backtest_count_after_the_first_live_run(quiet, fault):
    for days in range(9, 0, -1):
        quiet.write(f"{days}.py", "print(1)\n" if fault else "pass\n")
        commit = quiet.commit(ago(days))
    quiet.ingest([receipt(TODAY, fail=[SLUG] * fault, input_identity=f"git:{commit}")])
    quiet.govbot("backtest", "--save")
    assert is_weakened(quiet) != fault
    assert quiet.status()["violations_90d"] == 9 * fault


def test_a_trial_needs_runs_and_not_only_time(repo, fault):
    repo.commit_rules(rule(), day=ago(500))
    repo.commit_rules(rule(severity="info", lowered_from="warn", reviewed_at=ago(300)), day=ago(300))
    repo.ingest([self_test(ago(400)), *passes(400, 301), *passes(0 if fault else 70)])
    assert is_weakened(repo) != fault


@pytest.mark.usefixtures("database")
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("second", [[OTHER], [SLUG, OTHER]])
def test_jobs_that_share_a_run_id_both_stand(quiet, fault, order, second):
    first = receipt(ago(3), SLUG, OTHER, fail=[SLUG] * fault, run_id="job")
    jobs = [
        first,
        receipt(ago(3), *second, reasons=[{"rule": OTHER, "result": "fail", "violations": 5}], run_id="job"),
    ]
    for one in jobs[::order]:
        quiet.ingest([one])
        quiet.status()
    assert is_weakened(quiet) != fault
    other = quiet.status(slug=OTHER)
    assert (other["violations_90d"], other["runs_90d"]) == (5, 1)


@pytest.mark.usefixtures("database")
def test_history_follows_a_renamed_repository(repo, fault):
    repo.git("remote", "add", "origin", "https://example.invalid/acme/old.git")
    repo.commit_rules(rule(), day=ago(200))
    repo.write(".govbot/receipts/local.jsonl", json_lines(quiet_runs()))
    repo.write(".govbot/.gitignore", "*\n")
    repo.ingest([receipt(ago(3), fail=[SLUG] * fault)])
    repo.git("remote", "set-url", "origin", "https://example.invalid/acme/new.git")
    assert (repo.status()["proposal"] == "lower") != fault
    assert "do not count" not in repo.ingest([receipt(ago(2), fail=[SLUG], contract_id="acme/old")]).out
    assert repo.status()["violations_90d"] == 1 + fault
    assert [one["repo"] for one in repo.govbot("status", "--all", "--json").json["rules"]] == ["acme/new"]


def test_a_check_that_mostly_times_out_is_broken(repo, fault):
    timed_out = [{"rule": SLUG, "result": "error", "detail": "timed out"}]
    repo.commit_rules(rule(), day=ago(200))
    failures = [one for _ in range(9 if fault else 1) for one in passes(69, reasons=timed_out)]
    repo.ingest([self_test(ago(69)), *passes(69), *failures])
    assert is_weakened(repo) != fault
    assert (
        "no result in 126 of its 140 runs of the last 14 days (`timed out`)" in repo.status()["reason"]
    ) == fault


def test_a_change_that_is_out_of_scope_does_not_clear_broken(repo, fault):
    repo.commit_rules(rule(), day=ago(200))
    latest = [{"rule": SLUG, "result": "not_applicable" if fault else "pass"}]
    repo.ingest(
        [self_test(ago(99)), *passes(last=2), receipt(ago(1), error=[SLUG]), receipt(TODAY, reasons=latest)]
    )
    assert is_weakened(repo) != fault
    assert ("broken" in repo.status()["flags"]) == fault


@pytest.mark.parametrize(("key", "is_broken"), [("input_identity", False), ("session", True)])
def test_a_rerun_that_passes_settles_an_error_and_a_session_s_next_call_does_not(repo, key, is_broken):
    repo.commit_rules(rule(), day=ago(200))
    for error in ([SLUG], []):
        repo.ingest([receipt(TODAY, error=error, **{key: "same"})])
    assert ("broken" in repo.status()["flags"]) == is_broken


def test_a_session_is_one_run(repo, fault, tmp_path):
    repo.commit_rules(rule(), day=ago(200))
    new_clone = with_origin(repo, tmp_path)
    repo.ingest([self_test(ago(80)), *(receipt(day) for day in span(ago(80), ago(1), 10))])
    for number in range(20):
        guard = Guardrails(repo.root, "secret name" if fault else f"session {number}", "claude", "m-1")
        guard.before_edits([Edit("a.py", f"x = {number}\n")])
    assert is_weakened(repo) != fault
    assert (
        repo.govbot("publish", "--json").json["records"]
        == repo.status()["agent_runs"]
        == (1 if fault else 20)
    )
    clone = new_clone()
    proposed(clone)
    assert clone.status()["agent_runs"] == (1 if fault else 20)
    assert "secret" not in clone.git("log", "-p", "refs/govbot/origin/receipts")


def test_a_session_that_goes_on_after_a_push_is_still_one_run_with_its_largest_count(repo, tmp_path):
    repo.commit_rules(rule(), rule(OTHER, "Other.", check="command", pattern="npm"), day=ago(200))
    new_clone, guard = with_origin(repo, tmp_path), Guardrails(repo.root, "one")
    for text in ("pass\n", "print\nprint\n", "print\n"):
        guard.before_edits([Edit("a.py", text)])
        repo.govbot("publish")
        guard.before_command("ls")
    repo.govbot("publish")
    for place in (repo, new_clone()):
        proposed(place)
        figures = {slug: (one["runs_90d"], one["violations_90d"]) for slug, one in place.statuses().items()}
        assert figures == {SLUG: (1, 2), OTHER: (1, 0)}


def test_one_commit_that_is_checked_thirty_times_is_one_run(quiet, fault):
    waived = [{"rule": SLUG, "result": "fail", "waived": 1}]
    quiet.ingest(
        [receipt(ago(1), reasons=waived, input_identity=f"git:{0 if fault else n}") for n in range(30)]
    )
    status = quiet.status()
    assert (status["violations_90d"], "noisy" in status["flags"]) == ((1, False) if fault else (30, True))


@pytest.mark.parametrize(
    ("author", "message", "is_agents"),
    [
        ("Tester <t@example.com>", "Fix\n\nCo-Authored-By: Claude Opus 4 <noreply@anthropic.com>", True),
        ("Copilot <198982749+Copilot@users.noreply.github.com>", "Fix", True),
        ("Tester <t@example.com>", "Fix\n\nCo-authored-by: Cursor <cursoragent@cursor.com>", True),
        ("Claude <claude@example.com>", "Fix what Codex wrote", False),
    ],
)
def test_a_commit_is_an_agent_s_by_its_author_or_a_trailer(repo, author, message, is_agents):
    repo.commit_rules(rule(), day=ago(200))
    repo.write("a.py", "pass\n")
    repo.git("add", "a.py")
    repo.git("commit", "-qm", message, f"--author={author}", day=ago(1))
    repo.govbot("backtest", "--save")
    repo.govbot("check", "--base", "HEAD^")
    assert (repo.status()["quiet_runs"], repo.status()["agent_runs"]) == (2, 2 * is_agents)


def test_the_review_names_who_published_its_evidence_and_what_came_late(repo, tmp_path):
    repo.write(CASES, must_fail("a.py"))
    repo.commit_rules(rule(), day=ago(200))
    new_clone = with_origin(repo, tmp_path)
    rows = "".join(f"{day},{SLUG},0,5\n" for day in span(ago(72), ago(2), 14))
    repo.govbot("publish", repo.write("counts.csv", "date,rule,violations,runs\n" + rows))
    printed = new_clone().govbot("review", "--dry-run").out
    assert f"tables: 30 runs, published by Tester; 30 of them were reported late, on {TODAY}" in printed


@pytest.mark.parametrize("arrives_first", [True, False])
def test_a_violation_counts_from_the_commit_that_it_judged(quiet, fault, arrives_first):
    quiet.git("checkout", "-qb", "work")
    commit = quiet.commit(ago(3 if fault else 150))
    quiet.git("checkout", "-q", "main")
    loose = quiet.root / ".git/objects" / commit[:2] / commit[2:]
    if arrives_first:  # as when the commit is fetched later
        quiet.git("branch", "-D", "work")
        shutil.move(loose, quiet.root.parent / "away")
    quiet.ingest([receipt(ago(120), fail=[SLUG], input_identity=f"git:{commit}")])
    if arrives_first:
        assert is_weakened(quiet)
        shutil.move(quiet.root.parent / "away", loose)
    assert is_weakened(quiet) != fault
    assert quiet.status()["last_fired"] == str(ago(3 if fault else 120))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_a_forbidden_line_is_found_in_utf_16(quiet, fault, encoding):
    for days, last in ((150, ""), (3, "print(1)\r\n" if fault else "pass\r\n")):
        quiet.write("a.ps1", f"# caf\xe9\r\n{last}".encode(encoding))
        quiet.commit(ago(days))
    assert is_weakened(quiet) != fault


def test_a_pattern_that_is_not_ascii_abstains_on_utf_16(repo):
    repo.commit_rules(rule(pattern="caf\xe9"))
    repo.write("a.ps1", "# a caf\xe9\r\n".encode("utf-16"))
    assert repo.govbot("check", "--json").json["result"] == "abstain"


@pytest.mark.parametrize("unread", ["fs/cantRead", "parse", "internalError/fs", "Lint/Syntax", "typecheck"])
def test_a_linter_that_could_not_read_the_code_gives_no_passes(repo, fault, unread):
    repo.commit_rules(rule(check="external", pattern=None, reported_as="biome:lint/noConsole"), day=ago(200))
    repo.govbot("ingest", "-", "--at", ago(130), stdin=sarif("lint/noConsole", tool="Biome").encode())
    ingest_daily(repo, sarif(unread if fault else "lint/no-restricted-syntax", tool="Biome"), 75)
    assert is_weakened(repo) != fault


def test_a_case_with_a_blank_name_takes_no_pass_from_the_others(repo, fault):
    repo.commit_rules(rule(check="external", pattern=None, reported_as="junit:a::one"), day=ago(200))
    last = '<testcase time="0"/>' if fault else '<testcase classname="a" name=" "/>'
    ingest_daily(repo, f'<testsuite><testcase classname="a" name="one"/>{last}</testsuite>', 75)
    assert is_weakened(repo) != fault


def test_a_copied_report_counts_once_and_may_also_be_the_same_findings_again(repo, fault):
    def saved(name, content, days):
        moment = datetime.combine(ago(days), time(), UTC).timestamp()
        os.utime(path := repo.write(f"../{name}.sarif", content), (moment, moment))
        return path.resolve()

    repo.commit_rules(rule(check="external", pattern=None, reported_as="ruff:T201"), day=ago(200))
    repo.govbot("ingest", saved("first", sarif("T201"), 80), *(saved(n, sarif(), n) for n in range(0, 80, 2)))
    repo.govbot("ingest", copy := saved("copy", sarif("T201"), 0 if fault else 80))
    status = repo.status()
    assert (status["violations_90d"], status["last_fired"], status["quiet_runs"]) == (1, str(ago(80)), 40)
    assert is_weakened(repo) != fault
    repo.govbot("ingest", copy, "--at", TODAY)
    assert repo.status()["violations_90d"] == 2 and not repo.govbot("status", "--json").json["doubts"]


@pytest.mark.usefixtures("database")
@pytest.mark.parametrize("kind", ["receipt", "session", "table"])
def test_a_wrong_run_can_be_retracted(quiet, kind):
    report = {
        "receipt": json_lines([receipt(ago(3), fail=[SLUG])]),
        "session": json_lines([receipt(ago(3), session="s"), receipt(ago(3), fail=[SLUG], session="s")]),
        "table": f"date,rule,violations\n{ago(3)},{SLUG},1\n",
    }[kind]
    quiet.govbot("ingest", "-", stdin=report.encode())
    assert not is_weakened(quiet)
    [violation] = quiet.govbot("show", SLUG, "--json").json["violations"]
    set_aside(quiet, violation["run"])
    assert is_weakened(quiet) and quiet.status("--all")["proposal"] == "lower"
    quiet.git("revert", "--no-edit", "HEAD")
    assert not is_weakened(quiet)


@pytest.mark.parametrize("field", ["reviewed_at", "expires_at", "created_at"])
def test_a_date_far_ahead_is_a_lint_error_and_is_read_as_absent(repo, fault, field):
    near = ago(-80 if field == "expires_at" else 1)
    repo.commit_rules(rule(**{"expires_at": None, field: "2072-01-04" if fault else near}), day=ago(200))
    assert repo.status()["due"] == fault
    assert (field in repo.govbot("lint", status=int(fault)).out) == fault
    assert ("expired on" in repo.govbot("check").err) == fault


def test_status_and_check_agree_on_a_rule_with_no_dates(repo, fault):
    repo.commit_rules(rule(expires_at=None), day=ago(200 if fault else 20))
    assert ("expired on" in repo.govbot("check").err) == ("expired" in repo.status()["flags"]) == fault


def test_a_violation_that_was_undone_before_its_merge_counts(quiet, fault):
    quiet.git("checkout", "-qb", "work")
    for days, line in ((12, "print(1)" if fault else "one"), (10, "pass")):
        quiet.write("a.py", f"{line}\n")
        quiet.commit(ago(days))
    quiet.git("checkout", "-q", "main")
    quiet.git("merge", "-q", "--no-ff", "--no-edit", "work", day=ago(9))
    assert is_weakened(quiet) != fault


def test_publish_takes_a_former_name_and_doubts_an_unknown_one(quiet, fault, tmp_path):
    quiet.write("govbot.toml", 'repo = "acme/old"\n')
    quiet.status()
    quiet.write("govbot.toml", 'repo = "acme/new"\n')
    quiet.commit()
    with_origin(quiet, tmp_path)
    report = json_lines([receipt(ago(3), fail=[SLUG], contract_id="acme/other" if fault else "acme/old")])
    quiet.govbot("publish", quiet.write("../runs.jsonl", report).resolve(), status=2 * fault)
    status = quiet.status()
    assert (status["violations_90d"], bool(status["held"])) == ((0, True) if fault else (1, False))
