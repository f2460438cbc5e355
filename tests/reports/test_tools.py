"""SARIF, JUnit and Conftest reports, from the file to a rule's status."""

import json
import os
import subprocess
import sys
import time

import pytest

from tests.support.repo import ago, rule

PASS, UNSEEN = (1, 0), (0, 0)


def figures(repo, report, *claims, status=0):
    """The runs and violations that a report gives a rule with each claim."""
    slugs = [f"done/rule-{number}" for number in range(len(claims))]
    rules = (
        rule(slug, check="external", pattern=None, reported_as=claim)
        for slug, claim in zip(slugs, claims, strict=True)
    )
    repo.commit_rules(*rules, day=ago(30))
    content = report if isinstance(report, str | bytes) else json.dumps(report)
    repo.govbot("ingest", repo.write("report", content), status=status)
    statuses = repo.statuses()
    return [(statuses[slug]["runs_90d"], statuses[slug]["violations_90d"]) for slug in slugs]


def sarif(*results, tool="Lint Pro", rules=(), **more):
    run = {"tool": {"driver": {"name": tool, "rules": list(rules)}}, "results": list(results)}
    return {"version": "2.1.0", "runs": [run | more]}


def notified(**notice):
    return {"invocations": [{"executionSuccessful": True, "toolConfigurationNotifications": [notice]}]}


def junit(*cases):
    return f'<testsuite name="suite" tests="99">{"".join(cases)}</testsuite>'


def case(name, inside=""):
    return f'<testcase classname="t" name="{name}">{inside}</testcase>'


def test_a_healthy_run_vouches_only_for_rules_that_name_its_tool(repo):
    claims = ("LINT:a1", "lint:B2", "other:B2", "*:B2", "B2")
    report = sarif({"ruleId": "A1", "occurrenceCount": 7})
    assert figures(repo, report, *claims) == [(1, 1), PASS, UNSEEN, UNSEEN, UNSEEN]
    assert "inferred" in repo.govbot("show", "done/rule-1").out


@pytest.mark.parametrize(
    ("finding", "expected"),
    [
        ({"kind": "pass"}, PASS),
        ({"kind": "notApplicable"}, UNSEEN),
        ({"kind": "review"}, UNSEEN),
        ({"level": "none"}, UNSEEN),
        ({"baselineState": "absent"}, PASS),
        ({"suppressions": [{"kind": "inSource"}]}, PASS),
        ({"suppressions": []}, (1, 1)),
        ({"suppressions": [{"status": "rejected"}]}, (1, 1)),
        ({"suppressions": [{"status": "underReview"}]}, (1, 1)),
        ({"ruleId": "A1/narrower"}, (1, 1)),
        ({"ruleId": None, "ruleIndex": 1}, (1, 1)),
        ({"ruleId": None, "rule": {"guid": "g"}}, (1, 1)),
        ({"ruleId": None, "ruleIndex": -1}, UNSEEN),
        ({"locations": "nowhere"}, (1, 1)),
    ],
)
def test_what_a_sarif_result_counts_as(repo, finding, expected):
    report = sarif({"ruleId": "A1"} | finding, rules=[{"id": "A0"}, {"id": "A1", "guid": "g"}])
    assert figures(repo, report, "lint:A1") == [expected]


@pytest.mark.parametrize(
    ("tool", "sign"),
    [
        ("lint", {"invocations": [{"executionSuccessful": False}]}),
        ("lint", notified(level="error")),
        ("lint", notified(message={"text": "a warning, by default"})),
        ("lint", {"externalPropertyFileReferences": {"results": [{"guid": "g"}]}}),
        ("ESLint", {}),
        ("Bandit", {"properties": {"metrics": {"_totals": {"nosec": 0, "loc": 0}}}}),
    ],
)
def test_a_broken_run_gives_its_findings_and_no_passes(repo, tool, sign):
    report = sarif({"ruleId": "A1"}, tool=tool, **sign)
    assert figures(repo, report, f"{tool}:A1", f"{tool}:B2") == [(1, 1), UNSEEN]


def test_a_notification_takes_its_level_from_its_descriptor(repo):
    report = sarif(**notified(descriptor={"index": 0}))
    report["runs"][0]["tool"]["driver"]["notifications"] = [{"defaultConfiguration": {"level": "note"}}]
    assert figures(repo, report, "lint:A1") == [PASS]


def test_a_run_without_results_failed(repo):
    assert figures(repo, sarif(results=None), "lint:A1") == [UNSEEN]


def test_a_rule_that_is_off_or_not_loaded_did_not_run(repo):
    rules = [{"id": "cfg.on"}, {"id": "cfg.off", "defaultConfiguration": {"enabled": False}}]
    report = sarif(tool="Semgrep OSS", rules=rules)
    report["runs"] += sarif(rules=rules)["runs"]
    claims = ("semgrep:*on", "semgrep:*off", "semgrep:*unloaded", "lint:cfg.on", "lint:cfg.off")
    assert figures(repo, report, *claims) == [PASS, UNSEEN, UNSEEN, PASS, UNSEEN]


def test_a_rule_that_eslint_could_not_load_is_broken_and_not_violated(repo):
    missing = {"ruleId": "x/gone", "message": {"text": "Definition for rule 'x/gone' was not found."}}
    report = sarif(missing, tool="ESLint", artifacts=[{}])
    assert figures(repo, report, "eslint:x/gone", "eslint:semi") == [UNSEEN, PASS]
    assert "broken" in repo.status(slug="done/rule-0")["flags"]


def test_only_a_test_that_ran_can_pass(repo):
    report = junit(
        case("good"),
        case("skipped", "<skipped/>"),
        case("erred", "<error/>"),
        case("each[1]", "<failure/><failure/>"),
        case("each[2]", "<failure/>"),
        case("*"),
    )
    claims = (f"junit:t::{name}" for name in ("good", "skipped", "erred", "each", "absent"))
    assert figures(repo, report, *claims) == [PASS, UNSEEN, UNSEEN, (1, 2), UNSEEN]


def test_conftest_vouches_only_for_the_namespaces_that_it_evaluated(repo):
    report = [
        {"filename": "a.yml", "namespace": "main", "successes": 2},
        {"filename": "a.yml", "namespace": "typo", "successes": 0},
    ]
    ids = ("data.main.deny_root", "data.main.*", "data.main.inner.deny", "data.typo.deny", "main/deny")
    assert figures(repo, report, *(f"conftest:{one}" for one in ids)) == [PASS, PASS, UNSEEN, UNSEEN, UNSEEN]


def test_a_conftest_failure_that_names_no_rule_could_be_any(repo):
    report = [{"filename": "a.yml", "namespace": "main", "successes": 2, "failures": [{"msg": "root"}]}]
    assert figures(repo, report, "conftest:data.main.deny_root") == [UNSEEN]


def test_identical_clean_runs_are_told_apart_by_their_time(repo):
    figures(repo, sarif(), "lint:A1")
    repo.govbot("ingest", "report")
    yesterday = time.time() - 86_400
    os.utime(repo.root / "report", (yesterday, yesterday))
    repo.govbot("ingest", "report")
    repo.govbot("ingest", "report", "--at", ago(2))
    assert repo.status(slug="done/rule-0")["runs_90d"] == 3


def test_the_time_inside_a_report_stands(repo):
    figures(repo, sarif(invocations=[{"endTimeUtc": f"{ago(9)}T10:00:00Z"}]), "lint:A1")
    assert repo.status(slug="done/rule-0")["last_observed"] == str(ago(9))


def test_a_report_that_powershell_redirected_reads_the_same(repo):
    report = ('<?xml version="1.0" encoding="UTF-16"?>\r\n' + junit(case("café"))).encode("utf-16")
    assert figures(repo, report, "junit:t::café") == [PASS]


def written_by(repo, *command):
    subprocess.run([sys.executable, "-m", *command], cwd=repo.root, capture_output=True, check=False)
    return (repo.root / "out").read_bytes()


@pytest.mark.parametrize(
    ("code", "options", "expected"),
    [
        ("import os\nimport re\n", [], [(1, 2), PASS, UNSEEN]),
        ("import os\n", ["--preview"], [UNSEEN, UNSEEN, (1, 1)]),
        ("def (\n", [], [UNSEEN] * 3),
    ],
)
def test_the_real_ruff(repo, code, options, expected):
    repo.write("app.py", code)
    command = ("ruff", "check", "--isolated", "--select=F401,T201", "--output-format=sarif", "-o", "out")
    report = written_by(repo, *command, *options)
    assert figures(repo, report, "ruff:F401", "ruff:T201", "ruff:unused-import") == expected


def test_the_made_up_test_in_ruffs_junit_passes_no_test(repo):
    repo.write("app.py", "")
    report = written_by(repo, "ruff", "check", "--isolated", "--output-format=junit", "-o", "out")
    assert figures(repo, report, "junit:*", "junit:org.ruff.F401") == [UNSEEN, PASS]


def test_the_real_pytest(repo):
    repo.write(
        "test_api.py",
        "import pytest\n"
        "def test_good(): pass\n"
        "def test_skipped(): pytest.skip()\n"
        "@pytest.mark.parametrize('word', ['hunter2', 'x'])\n"
        "def test_bad(word): assert not word\n",
    )
    report = written_by(repo, "pytest", "--disable-plugin-autoload", "--junitxml=out")
    claims = (f"junit:test_api::test_{name}" for name in ("good", "skipped", "bad"))
    assert figures(repo, report, *claims) == [PASS, UNSEEN, (1, 2)]
    assert b"hunter2" in report
    assert not any(b"hunter2" in file.read_bytes() for file in (repo.root / ".govbot").glob("*.*"))
