import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from govbot.lifecycle.decisions import apply_decisions
from govbot.rules.compile import compile_rules
from govbot.rules.history import RuleDecision
from govbot.settings.keys import Settings
from govbot.text import one_line
from tests.support.repo import LOCK, RULES, TODAY, ago, receipt, rule, span

SLUG = "forbidden/no-print"
STYLES = ["- {}: {}", "* **{}:** {}", "{}: {}  ", "+ **{}**: `{}`", "  1. {} : {}"]


@st.composite
def sections(draw, number):
    style, ending = draw(st.sampled_from(STYLES)), draw(st.sampled_from(["\n", "\r\n"]))
    optional = [("Severity", "warn"), ("expires", "1 May 2027"), ("Review reason", "old"), ("ticket", "T-1")]
    pairs = [("check", "judgement"), *draw(st.lists(st.sampled_from(optional), unique=True))]
    fields = [style.format(*pair) for pair in draw(st.permutations(pairs))]
    prose = draw(
        st.sampled_from([["Words\u2028é."], ["", "Words.", ""], ["```", "## done/no", "- check: x", "```"]])
    )
    body = fields + prose if draw(st.booleans()) else prose + fields
    return ending.join([f"{draw(st.sampled_from(['##', '###']))} done/r{number}", *body, ""])


@given(
    parts=st.tuples(sections(0), sections(1), sections(2)),
    start=st.sampled_from(["", "\ufeff", "# Rules\r\n\r\n"]),
    target=st.integers(0, 2),
    action=st.sampled_from(["keep", "lower", "delete"]),
    reason=st.text(min_size=1).map(one_line).filter(bool)
    | st.sampled_from(
        ["a\n- severity: info", "x\n## done/new", "a <!-- b", "`a` and `b`", "**x", "//x", "`"]
    ),
)
def test_an_edit_changes_no_byte_outside_its_rule(parts, start, target, action, reason):
    files = {RULES: (start + "".join(parts)).encode()}
    severity = "info" if action == "lower" else None
    decision = RuleDecision(
        slug=f"done/r{target}", action=action, day=TODAY, reason=reason, severity=severity
    )
    edited = apply_decisions(files, [decision], Settings())
    head, tail = (start + "".join(parts[:target])).encode(), "".join(parts[target + 1 :]).encode()
    assert edited[RULES].startswith(head) and edited[RULES].endswith(tail)
    before, after = (list(compile_rules(side, Settings()).rules) for side in (files, edited))
    old = before.pop(target)
    if action == "delete":
        assert edited[RULES] == head + tail
    else:
        new = after.pop(target)
        assert (new.review_reason, new.reviewed_at, new.severity) == (
            one_line(reason),
            TODAY,
            severity or "warn",
        )
        assert (new.description, new.notes) == (old.description, old.notes)
    assert before == after


def test_keep_writes_in_the_style_the_rule_uses(repo):
    repo.write(
        RULES, "### Done/Tests\r\n* **Check:** mine\r\n* **Review By:** 1 May 2026 <!-- x -->\r\nRun them."
    )
    repo.govbot("keep", "done/tests", "--reason", "still\n useful", "--as-of", "2026-12-01")
    assert repo.read() == (
        "### Done/Tests\r\n* **Check:** mine\r\n* **Review By:** 2027-03-01 <!-- x -->\r\n"
        "* **Reviewed At:** 2026-12-01\r\n* **Review Reason:** still useful\r\nRun them."
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["keep", SLUG, "--reason", " "], "needs a reason"),
        (["lower", SLUG, "--to", "warn"], "cannot be lowered"),
        (["restore", SLUG], "nothing to restore"),
        (["delete", SLUG, "done/absent"], "There is no rule"),
    ],
)
def test_a_decision_that_makes_no_sense_changes_nothing(repo, arguments, cause):
    repo.write(RULES, rule())
    assert cause in repo.govbot(*arguments, status=2).err
    assert repo.read() == rule()


def test_lowering_a_silent_rule_can_be_undone_by_restore(repo):
    repo.commit_rules(rule(severity="block", deterrent="no"), day=ago(200))
    repo.ingest([receipt(day) for day in span(ago(99), TODAY)])
    repo.govbot("lower", SLUG)
    assert "- severity: info\n" in repo.read() and "- lowered_from: block\n" in repo.read()
    repo.govbot("restore", SLUG)
    assert "- severity: block\n" in repo.read() and "lowered_from" not in repo.read()


def test_lowering_a_rule_that_fires_is_not_watched_for_a_relapse_and_is_questioned(repo):
    repo.write(RULES, rule())
    repo.ingest([receipt(TODAY, fail=[SLUG])])
    assert "evidence does not support this" in repo.govbot("lower", SLUG).err
    assert "lowered_from" not in repo.read()


@pytest.mark.parametrize(("failed", "stays"), [([SLUG], False), ([], True)])
def test_keep_drops_lowered_from_only_after_a_relapse(repo, failed, stays):
    repo.write(RULES, rule(severity="info", lowered_from="warn", reviewed_at=ago(9)))
    repo.ingest([receipt(TODAY, fail=failed)])
    repo.govbot("keep", SLUG, "--reason", "info is enough")
    assert ("lowered_from" in repo.read()) == stays


def test_delete_takes_the_section_and_its_cases_but_not_what_follows(repo):
    rest = "<!-- end of part one -->\n\n[link]: https://example.com\n\n### Group\n\n##" + rule("done/nested")
    repo.write(RULES, rule() + "### Why\nBecause.\n\n" + rest)
    cases = repo.write(f"docs/agent-rules.cases/{SLUG}.toml", "")
    repo.govbot("delete", SLUG)
    assert repo.read() == rest
    assert not cases.exists()


def test_decisions_update_the_lock_and_are_recorded_by_the_suggested_commit(repo):
    repo.commit_rules(rule(), rule("done/other", text="Other."), day=ago(9))
    repo.govbot("lock")
    repo.commit()
    repo.govbot("delete", SLUG, "--reason", "ask @someone, fixes #1")
    assert "git commit -F .govbot/DECISION_MSG" in repo.govbot("keep", "done/other", "--reason", "good").out
    repo.git("commit", "-a", "-F", ".govbot/DECISION_MSG")
    repo.govbot("lock", "--check")
    assert [one["slug"] for one in json.loads(repo.read(LOCK))["rules"]] == ["done/other"]
    assert not {"@", "#"} & set(repo.git("log", "-1", "--format=%B"))
    (past,) = repo.govbot("show", SLUG, "--json").json["decisions"]
    assert (past["action"], past["by"], past["reason"]) == ("delete", "Tester", "ask @someone, fixes #1")


def test_a_file_with_a_fault_is_not_edited(repo):
    text = rule() + rule("done/bad", expires_at="soon")
    repo.write(RULES, text)
    repo.govbot("keep", SLUG, "--reason", "x", status=2)
    repo.govbot("lint", "--fix", status=2)
    repo.govbot("lock", status=2)
    assert repo.read() == text


def test_the_lock_goes_stale_with_meaning_and_not_with_layout(repo):
    repo.write(RULES, rule() + rule("done/other"))
    repo.govbot("lock", "--check", status=1)
    repo.govbot("lock")
    repo.write(RULES, ("# Title\n" + rule("done/other") + rule()).replace("- ", "* ").replace("\n", "\r\n"))
    repo.govbot("lock", "--check")
    repo.write(RULES, rule(severity="info") + rule("done/other"))
    repo.govbot("lock", "--check", status=1)
    assert "the lock is stale" in repo.govbot("lint", status=1).out


def test_lint_fix_writes_down_the_defaults_and_changes_no_status(repo):
    repo.write("CODEOWNERS", "* @acme/platform\n")
    repo.commit_rules("## done/tests\n- check: judgement\nRun the tests.\n", day="2026-01-01")
    before = repo.statuses()
    assert "has no severity" in repo.govbot("lint").out
    assert "0 errors, 0 warnings" in repo.govbot("lint", "--fix").out
    added = "- severity: warn\n- owner: @acme/platform\n- created_at: 2026-01-01\n- expires_at: 2026-04-01\n"
    assert repo.read().endswith(f"- check: judgement\n{added}Run the tests.\n")
    assert repo.statuses() == before


@pytest.mark.parametrize(
    ("fields", "status", "words"),
    [
        ({"check": None}, 1, "has no check"),
        ({"category": "forbiden"}, 1, "Did you mean forbidden?"),
        ({"expires_at": None, "expirs_at": "2027-01-01"}, 1, "Did you mean expires_at?"),
        ({"lowered_from": "info"}, 1, "is not below info"),
    ],
)
def test_lint_names_the_problem(repo, fields, status, words):
    repo.write(RULES, rule(**fields))
    assert words in repo.govbot("lint", status=status).out


def test_fixing_never_buries_a_misspelt_field(repo):
    repo.commit_rules(rule(severity=None, severty="block", exept="vendor/"))
    said = repo.govbot("lint", "--fix", status=1).out
    assert "Did you mean severity?" in said and "Did you mean except?" in said
    assert "severity" not in repo.read()
