"""Ways in which a rule could look silent when it is not. None may end in a proposal to weaken it."""

import json
import zipfile

import pytest

from tests.support.repo import RULES, Repo, ago, json_lines, receipt, rule, self_test, span

SLUG = "forbidden/no-print"
CODE = "docs/agent-rules.checks/own.py"


def passes(slug=SLUG, first=80, last=2, **more):
    proof = [] if more else [self_test(ago(first), slug)]
    return [*proof, *(receipt(day, slug, **more) for day in span(ago(first), ago(last)))]


def proposed(repo):
    reviews = repo.govbot("review", "--dry-run", "--json", status=None).json["reviews"]
    return [decision["action"] for review in reviews for decision in review["decisions"]]


@pytest.mark.parametrize(
    ("edited", "quiet_days"), [(CODE, 0), (CODE.replace("own", "helper"), 0), ("a.py", 79)]
)
def test_editing_a_check_s_code_restarts_its_quiet_period(repo, edited, quiet_days):
    repo.write(CODE, "def mine(context):\n    return True\n")
    repo.commit_rules(rule(check="mine"), day=ago(100))
    repo.ingest(passes())
    assert repo.status()["proposal"] == "lower"
    repo.write(edited, "def mine(context):\n    return False\n" if edited == CODE else "MOST = 3\n")
    repo.commit(ago(1))
    assert repo.status()["quiet_days"] == quiet_days


def test_splitting_a_rule_gives_a_new_check_none_of_the_old_passes(repo):
    repo.commit_rules(rule(), day=ago(100))
    repo.ingest(passes())
    repo.commit_rules(rule("done/a", aliases=SLUG), rule("done/b", pattern="pdb", aliases=SLUG), day=ago(1))
    assert {slug: one["quiet_days"] for slug, one in repo.statuses().items()} == {"done/a": 79, "done/b": 0}


def test_moving_the_rule_files_keeps_the_changes_to_their_checks(repo):
    for days, pattern in ((100, "print"), (10, "print|pdb")):
        repo.write("docs/agent-rules.more.md", rule(pattern=pattern))
        repo.commit_rules(rule("done/other", pattern="x"), day=ago(days))
    repo.ingest(passes(last=0))
    repo.git("mv", "docs", "agents")
    repo.write("govbot.toml", 'rule_file = "agents/agent-rules.md"\n')
    repo.commit(ago(2))
    assert (repo.status()["quiet_days"], repo.status()["created_at"]) == (10, str(ago(100)))


def test_a_slug_written_again_takes_no_pass_from_its_old_definition(repo):
    other = rule("done/other", pattern="x")
    repo.commit_rules(rule(pattern="old"), other, day=ago(120))
    version = repo.govbot("lock", "--check", "--json", status=1).json["contract_version"]
    repo.commit_rules(other, day=ago(100))
    repo.commit_rules(rule(), other, day=ago(90))
    repo.ingest(passes(contract_version=version))
    assert repo.status()["quiet_runs"] == 0


def test_a_self_test_of_another_definition_proves_nothing(repo):
    repo.write(
        f"docs/agent-rules.cases/{SLUG}.toml", '[[case]]\nkind = "must_fail"\nwrite = { a = "print" }\n'
    )
    repo.commit_rules(rule(pattern="pirnt"), day=ago(100))
    repo.write(RULES, rule())
    repo.govbot("test")
    assert repo.status()["can_fire"]
    repo.git("checkout", ".")
    assert not repo.status()["can_fire"]


def test_a_replay_counts_only_for_the_definition_that_made_it(repo):
    repo.commit_rules(rule(), day=ago(100))
    repo.write("a.py", "print(1)\n")
    repo.commit(ago(50))
    repo.write(RULES, rule(pattern="pdb"))
    repo.govbot("backtest", "--save")
    repo.git("checkout", ".")
    assert repo.status()["last_observed"] is None


def test_a_replayed_hit_counts_though_the_live_runs_missed_it_and_once_if_they_did_not(repo):
    repo.commit_rules(rule(), day=ago(100))
    repo.ingest(passes())
    repo.write("a.py", "print(1)\n")
    commit = repo.commit(ago(5))
    assert repo.status()["proposal"] == "lower"
    repo.govbot("backtest", "--save")
    assert (repo.status()["proposal"], repo.status()["violations_90d"]) == (None, 1)
    for day in (ago(5), ago(4)):
        repo.ingest([receipt(day, fail=[SLUG], input_identity=f"git:{commit}", run_id="ci")])
        assert repo.status()["violations_90d"] == 1


def test_runs_with_nothing_in_scope_do_not_hide_a_check_that_only_errors(repo):
    repo.commit_rules(rule(), day=ago(100))
    idle = passes(first=69, reasons=[{"rule": SLUG, "result": "not_applicable"}])
    repo.ingest([*passes(first=95, last=70), *idle, *passes(first=69, error=[SLUG])])
    assert repo.status()["proposal"] == "keep"
    assert "68 errors" in repo.govbot("show", SLUG).out


def test_one_healthy_tool_does_not_vouch_for_another(repo):
    repo.commit_rules(rule(check="external", pattern=None, reported_as="ruff:E7, semgrep:x"), day=ago(100))
    fired = [{"rule": "e711", "result": "fail"}]
    inferred = {"govbot_origin": "inferred", "govbot_tool": "ruff"}
    repo.ingest([receipt(ago(90), "*", reasons=fired, **inferred), *passes("*", **inferred)])
    assert (repo.status()["last_fired"], repo.status()["proposal"]) == (str(ago(90)), "keep")
    repo.ingest([receipt(ago(1), "x", govbot_origin="inferred", govbot_tool="semgrep")])
    assert repo.status()["proposal"] == "lower"


def test_a_run_that_failed_for_no_named_rule_is_no_pass(repo):
    idle = [{"rule": "done/b", "result": "not_applicable"}]
    ran = repo.ingest([receipt(ago(1), SLUG, "done/b", reasons=idle, result="error")], status=2)
    assert "no reason says for which rule" in ran.err


def test_like_reports_in_one_archive_are_separate_runs(repo):
    with zipfile.ZipFile(repo.root / "days.zip", "w") as archive:
        for name in "abc":
            archive.writestr(f"{name}/rule_report.json", json.dumps([{"slug": SLUG, "passed": False}]))
    assert repo.govbot("ingest", "days.zip", "--json").json["new"] == 3


@pytest.fixture
def reporting(repo):
    """A quiet rule, and a report that is committed again after each run."""
    repo.write("govbot.toml", 'sources = ["reports"]\n')
    repo.write("reports/runs.jsonl", json_lines(passes()))
    repo.commit_rules(rule(pattern="echo"), day=ago(100))

    def report(days, passed):
        repo.write("reports/rule_report.json", json.dumps([{"slug": SLUG, "passed": passed}]))
        repo.commit(ago(days))

    return report


def test_a_clone_that_lags_behind_sees_the_default_branch_s_reports(repo, reporting, tmp_path):
    clone = Repo(tmp_path / "clone", repo.root)
    assert proposed(clone) == ["lower"]
    reporting(1, passed=False)
    assert proposed(clone) == []
    clone.git("pull", "-q")
    assert clone.status()["violations_90d"] == 1


def test_a_committed_report_that_was_overwritten_keeps_its_violation(repo, reporting):
    reporting(3, passed=False)
    reporting(2, passed=True)
    assert proposed(repo) == []
    assert (repo.status()["violations_90d"], repo.status()["runs_90d"]) == (1, 81)


def test_a_report_that_fails_again_in_the_same_words_is_another_violation(repo, reporting):
    for days, passed in ((5, False), (4, True), (3, False)):
        reporting(days, passed)
    assert proposed(repo) == []
    assert repo.status()["violations_90d"] == 2


def test_a_shallow_clone_does_not_make_an_old_report_new(repo, reporting, tmp_path):
    reporting(90, passed=False)
    repo.commit(ago(1))
    deepened, cut_off = (Repo(tmp_path / name, f"file://{repo.root}", "--depth=1") for name in "ab")
    deepened.govbot("ingest", "reports/rule_report.json")
    assert deepened.status()["last_fired"] == str(ago(90))
    cut_off.git("remote", "remove", "origin")
    assert "shallow" in cut_off.govbot("ingest", "reports/rule_report.json", status=2).err


def test_an_unread_source_is_said_wherever_a_lowering_is(repo, reporting):
    repo.write("reports/torn.json", "{")
    assert "torn.json" in repo.govbot("status", "--json").json["doubts"][0]
    assert "torn.json" in repo.govbot("show", SLUG).err
    assert "torn.json" in repo.govbot("lower", SLUG, "--dry-run").err
