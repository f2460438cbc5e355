"""govbot's own readers, given valid input that has been cut, doubled and spliced.

`GOVBOT_TEST_EXAMPLES=20000` makes a longer hunt of it.
"""

import io
import json
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from govbot.builtin_checks.shell.programs import simple_commands
from govbot.checker.hooks.answer import answer
from govbot.checker.rulebook import rulebook
from govbot.errors import BadInput, Problem, Unreadable
from govbot.evidence.reports.context import ReportContext
from govbot.evidence.reports.read import read_report
from govbot.evidence.runs import Count, Run
from govbot.reviews.commands import read_commands, read_request
from govbot.rules.compile import compile_rules
from govbot.rules.lock import render_lock
from govbot.settings.keys import Settings
from tests.support.repo import RULES, rule

fuzz = settings(
    max_examples=int(os.environ.get("GOVBOT_TEST_EXAMPLES", 100)), suppress_health_check=list(HealthCheck)
)
PIECES = [
    *"\n\r\t\0\x1b\x85\u2028\ufeff²٣é漢 #`*_-:,;/\\\"'()[]{}<>|&$!.09",
    *("```", "<!--", "-->", "---\n", "${a.b}", "## ", "- ", "$(", "<<E\n", "9" * 5_000, "1e999", "nan"),
    *("0001-01-01", "9999-12-31", "2026-02-30", "+99:99", "T24:00", "\n- timeout: ", "\n- in: ", "**/"),
]


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(text)))
        end = start + draw(st.integers(0, 12))
        text = text[:start] + draw(st.sampled_from(["", text[start:end] * 2, *PIECES])) + text[end:]
    return text


@fuzz
@given(
    damaged(rule(created_at="3 May 2026", **{"in": "src/**, `a,b`"}) + rule("done/b", check="run", run="a"))
)
def test_a_rule_file_gives_rules_or_placed_problems(text):
    rules = compile_rules({RULES: text.encode()}, Settings())
    assert all(problem.path == RULES and problem.cause for problem in rules.problems)
    assert len(json.loads(render_lock(rules.rules))["rules"]) == len(rulebook(rules, Settings()).rules)


@fuzz
@given(damaged('Counts\ndate,rule,violations,runs\n2026-05-13,a/b,3.0,2\n"14/05/2026 10:00",a/c,0,1\n'))
@example("date,rule,violations\n14/05/2026-02-3026 10:00,a/c,0\n")
def test_a_table_gives_counts_or_problems(text):
    now = datetime(2026, 12, 1, tzinfo=UTC)
    with suppress(Unreadable):
        stream = io.BufferedReader(io.BytesIO(text.encode()))
        for item in read_report(stream, ReportContext("t.csv", "shop", now, lambda: now, None, False)):
            assert isinstance(item, Problem | Count)
            assert isinstance(item, Problem) or (item.rule and 0 <= item.violations < 2**63)


SAMPLES = [path.read_text() for path in sorted(Path(__file__).parents[1].glob("samples/*/broken.*"))]


@fuzz
@given(st.sampled_from(SAMPLES).flatmap(damaged))
def test_a_linters_report_gives_runs_or_problems(text):
    now = datetime(2026, 12, 1, tzinfo=UTC)
    with suppress(Unreadable):
        stream = io.BufferedReader(io.BytesIO(text.encode()))
        for item in read_report(stream, ReportContext("report", "shop", now, lambda: now)):
            assert isinstance(item, Problem) or (isinstance(item, Run) and item.checklist.tool)


@fuzz
@given(damaged("Thanks.\n/lower a/b to warn: noisy\n\n> /delete a/b\n\n```\n/delete a/b\n```\n/keep why\n"))
def test_a_comment_decides_only_what_it_may(text):
    for command in read_commands(text):
        assert f"/{command.action}" in text.lower()
        with suppress(BadInput):
            assert read_request(command, ["a/b"], ["a/b", "a/c"], "a/b").slugs == ["a/b"]


@fuzz
@given(
    damaged("X=$(a `b`) sudo -u c bash -c \"d $'\\x41' ${e:-f}\" | g <<-E 2>&1 && case h in i) j;; esac\nE")
)
def test_a_shell_line_gives_commands_and_any_doubt(line):
    commands, _ = simple_commands(line)
    assert all(words for spellings in commands for words in spellings)


VALUES = st.recursive(
    st.sampled_from([None, True, -1, 1.5, "", "a", "../a", "~x/a", "\0", "\ud800", "a" * 5_000]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("old_string"), inner),
    max_leaves=3,
)
INPUT = ("file_path", "content", "command", "old_string", "new_string", "edits")
OTHERS = ("cwd", "session_id", "tool_use_id", "loop_count", "workspace_roots", "generation_id")


@fuzz
@given(
    st.sampled_from(["PreToolUse", "Stop", "SessionStart"]),
    st.sampled_from(["Bash", "Write", "Edit", "apply_patch"]),
    st.dictionaries(st.sampled_from(INPUT), VALUES),
    st.dictionaries(st.sampled_from(OTHERS), VALUES, max_size=2),
)
@example(event="Stop", tool="Bash", tool_input={}, others={"cwd": "\0", "loop_count": None})
@example(
    event="PreToolUse", tool="Edit", tool_input={"file_path": "a", "edits": 1, "new_string": ""}, others={}
)
def test_a_hook_answers_any_payload_and_never_allows(repo, monkeypatch, event, tool, tool_input, others):
    repo.write(RULES, rule(severity="block"))
    monkeypatch.chdir(repo.root)
    payload = {"hook_event_name": event, "tool_name": tool, "tool_input": tool_input} | others
    reply = json.loads(answer("claude", json.dumps(payload).encode()) or "{}")
    assert reply.get("hookSpecificOutput", {}).get("permissionDecision") in (None, "deny")
