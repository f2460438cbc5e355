"""Linters' own formats, from the file to a rule's status.

`tests/samples` holds the output of ESLint 9.39.5, Biome 2.6.12, Checkstyle 8.36.1, ShellCheck 0.9.0 and
golangci-lint 2.12.2 on small files of ours, with their folder renamed to /shop. ruff is run here.
"""

import json
from pathlib import Path

import pytest

from tests.reports.test_tools import PASS, UNSEEN, figures, written_by
from tests.support.repo import Repo, ago, json_lines, rule

SAMPLES = Path(__file__).parents[1] / "samples"
ONCE, TWICE = (1, 1), (1, 2)

# For each tool, a rule that its findings break and one that stays quiet.
CLAIMS = {
    "eslint": ("eslint:no-console", "eslint:no-eval"),
    "biome": ("biome:lint/suspicious/noDebugger", "biome:lint/style/noVar"),
    "checkstyle": ("checkstyle:AvoidStarImport", "checkstyle:EmptyStatement"),
    "shellcheck": ("shellcheck:SC2086", "shellcheck:SC2046"),
    "golangci-lint": ("golangci-lint:ineffassign", "golangci-lint:errcheck"),
}
EXPECTED = {
    "eslint/findings.json": [TWICE, PASS],
    "eslint/findings.metadata.json": [TWICE, PASS],
    "eslint/findings.xml": [TWICE, PASS],
    "eslint/findings.rdjson": [TWICE, PASS],
    "eslint/findings.gitlab.json": [TWICE, UNSEEN],
    "eslint/clean.json": [PASS, PASS],
    "eslint/broken.json": [TWICE, UNSEEN],
    "eslint/broken.xml": [TWICE, UNSEEN],
    "eslint/broken.rdjson": [TWICE, UNSEEN],
    "eslint/ignored.json": [UNSEEN, UNSEEN],
    "eslint/ignored.xml": [UNSEEN, UNSEEN],
    "eslint/ignored.rdjson": [UNSEEN, UNSEEN],
    "eslint/nothing.metadata.json": [UNSEEN, UNSEEN],
    "biome/findings.rdjson": [ONCE, PASS],
    "biome/broken.rdjson": [ONCE, UNSEEN],
    "checkstyle/findings.xml": [TWICE, PASS],
    "checkstyle/clean.xml": [PASS, PASS],
    "checkstyle/broken.xml": [TWICE, UNSEEN],
    "shellcheck/findings.xml": [TWICE, PASS],
    "shellcheck/clean.xml": [UNSEEN, UNSEEN],
    "shellcheck/broken.xml": [TWICE, UNSEEN],
    "shellcheck/missing.xml": [TWICE, UNSEEN],
    "golangci-lint/findings.xml": [ONCE, UNSEEN],
    "golangci-lint/findings.gitlab.json": [ONCE, UNSEEN],
    "golangci-lint/clean.xml": [UNSEEN, UNSEEN],
}


def sample(name):
    return (SAMPLES / name).read_text()


def diagnostic(code, tool=None):
    return {"message": "m", "location": {"path": "a"}, "code": {"value": code}, "source": {"name": tool}}


@pytest.mark.parametrize("name", EXPECTED)
def test_real_output_passes_only_what_it_shows_was_checked(repo, name):
    claims = CLAIMS[name.partition("/")[0]]
    assert figures(repo, sample(name), *claims, "pylint:W0611") == [*EXPECTED[name], UNSEEN]


@pytest.mark.parametrize("name", ["json", "xml", "rdjson", "gitlab.json"])
def test_eslints_remarks_are_not_violations(repo, name):
    report = sample(f"eslint/findings.{name}")
    assert figures(repo, report, "eslint:x/gone", "eslint:*") == [UNSEEN, TWICE]
    assert "broken" in repo.status(slug="done/rule-0")["flags"]


def test_a_suppressed_message_is_counted_apart(repo):
    assert figures(repo, sample("eslint/findings.json"), "eslint:no-debugger") == [PASS]
    assert "suppressed" in repo.govbot("show", "done/rule-0").out.lower()


def test_a_tool_that_copies_eslints_json_passes_none_of_its_rules(repo):
    assert figures(repo, [{"filePath": "a.md", "messages": []}], "eslint:no-eval") == [UNSEEN]


@pytest.mark.parametrize(
    ("shape", "quiet"),
    [("json", PASS), ("json-lines", PASS), ("rdjson", PASS), ("junit", PASS), ("gitlab", UNSEEN)],
)
@pytest.mark.parametrize("is_broken", [False, True])
def test_one_claim_serves_all_of_ruffs_formats(repo, shape, quiet, is_broken):
    repo.write("app.py", "import os\nimport re  # noqa: F401\nimport sys\n")
    repo.write("other.py", "def (\n" if is_broken else "")
    command = ("ruff", "check", "--isolated", "--select=F401,T201", f"--output-format={shape}", "-o", "out")
    found = figures(repo, written_by(repo, *command), "ruff:F401", "ruff:F4", "ruff:T201")
    assert found == [TWICE, TWICE, UNSEEN if is_broken else quiet]


@pytest.mark.parametrize("shape", ["json", "rdjson"])
@pytest.mark.parametrize("options", [[], ["--preview"]])
def test_a_ruff_rule_that_fired_does_not_pass_by_its_other_name(repo, shape, options):
    repo.write("app.py", "import os\n")
    command = ("ruff", "check", "--isolated", "--select=F401", f"--output-format={shape}", "-o", "out")
    found = figures(repo, written_by(repo, *command, *options), "ruff:F401", "ruff:unused-import")
    assert sorted(found) == [UNSEEN, ONCE]


@pytest.mark.parametrize(
    "report", ["[]\n", {"source": {"name": "ruff"}, "diagnostics": []}, {"source": {"name": "ruff"}}]
)
def test_an_empty_list_is_no_pass_and_no_fault(repo, report):
    assert figures(repo, report, "ruff:F401", "unnamed:*") == [UNSEEN, UNSEEN]


def test_a_finding_with_no_tool_counts_for_any_linter_but_no_test(repo):
    claims = ("golangci-lint:unused", "other:unused", "junit:*", "conftest:*")
    assert figures(repo, sample("golangci-lint/findings.xml"), *claims) == [ONCE, ONCE, UNSEEN, UNSEEN]


def test_a_checkstyle_check_goes_by_its_class_or_its_id(repo):
    check = "com.puppycrawl.tools.checkstyle.checks.imports.AvoidStarImportCheck"
    report = sample("checkstyle/findings.xml").replace(check, f"{check}#noStars", 1)
    claims = (f"checkstyle:{name}" for name in (check, "AvoidStarImportCheck", "noStars", "noPrint"))
    assert figures(repo, report, *claims) == [TWICE, TWICE, ONCE, ONCE]


def test_an_exception_in_checkstyle_leaves_no_passes(repo):
    report = sample("checkstyle/clean.xml").replace("</file>", "<exception>at x</exception></file>")
    assert figures(repo, report, "checkstyle:EmptyStatement") == [UNSEEN]


def test_rdjsonl_holds_a_run_for_each_tool(repo):
    report = json_lines([diagnostic("A1", "Lint Pro"), diagnostic("B2", "semgrep"), diagnostic("C3")])
    claims = ("lint:A1", "lint:B2", "semgrep:B2", "semgrep:A1", "other:C3")
    assert figures(repo, report, *claims) == [ONCE, PASS, ONCE, UNSEEN, ONCE]


def test_a_line_that_is_cut_short_keeps_the_findings_and_no_passes(repo):
    report = json_lines([diagnostic("A1", "lint")]) + json.dumps(diagnostic("B2", "lint"))[:40]
    assert figures(repo, report, "lint:A1", "lint:B2", status=2) == [ONCE, UNSEEN]


def test_reports_arrive_by_publish_and_by_sources_without_their_text(repo, tmp_path):
    claims = (*CLAIMS["eslint"], *CLAIMS["shellcheck"], *CLAIMS["golangci-lint"])
    rules = [rule(f"done/r{n}", check="external", pattern=None, reported_as=c) for n, c in enumerate(claims)]
    repo.write("govbot.toml", 'sources = ["reports"]\n')
    repo.commit_rules(*rules, day=ago(30))
    repo.write("reports/shell.xml", sample("shellcheck/findings.xml"))
    repo.write("src/app.js", "")
    repo.commit(ago(1))
    repo.git("clone", "--bare", ".", str(tmp_path / "origin.git"))
    laptop, server = (Repo(tmp_path / name, str(tmp_path / "origin.git")) for name in ("laptop", "server"))
    laptop.write("lint.json", sample("eslint/findings.json").replace("/shop", str(laptop.root)))
    laptop.write("quality.json", sample("golangci-lint/findings.gitlab.json"))
    commit = laptop.govbot("publish", "lint.json", "quality.json", "--json").json["commit"]
    published = laptop.git("show", commit)
    assert "app.js:1" in published and "console.log" not in published and "Unexpected" not in published
    server.govbot("run")
    found = [(one["runs_90d"], one["violations_90d"]) for _, one in sorted(server.statuses().items())]
    assert found == [TWICE, PASS, TWICE, PASS, ONCE, UNSEEN]
