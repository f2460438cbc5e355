"""Each agent's payloads in, and its own kind of answer out."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from govbot.guardrails import Edit, Guardrails
from tests.checks.support import SLUG, block, denial, hook, receipts, results
from tests.support.repo import GOVBOT, RULES, Repo

SHELL = {
    "claude": ("PreToolUse", "Bash"),
    "codex": ("PreToolUse", "Bash"),
    "cursor": ("preToolUse", "Shell"),
    "gemini": ("BeforeTool", "run_shell_command"),
}
STOP = {"claude": "Stop", "codex": "Stop", "cursor": "stop", "gemini": "AfterAgent"}


@pytest.fixture
def guarded(repo):
    repo.write("prod/é.toml", "a = 1\n")
    repo.write("app.py", "print(1)\nx = 1\n")
    repo.commit_rules(
        block("paths", paths="prod/"),
        block("command", "forbidden/force", pattern="^git push.*--force"),
        block("command", "forbidden/npm", pattern="^npm", severity="warn"),
        block("added_lines", "forbidden/print", pattern=r"print\(", in_="*.py"),
    )
    return repo


def shell(repo, agent, line, **more):
    event, tool = SHELL[agent]
    return hook(repo, event, agent, tool_name=tool, tool_input={"command": line}, **more)


def shape(value):
    return {key: shape(v) for key, v in value.items()} if isinstance(value, dict) else value.partition(":")[0]


NESTED = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "govbot"}


@pytest.mark.parametrize(
    ("agent", "denied"),
    [
        ("claude", {"hookSpecificOutput": NESTED}),
        ("codex", {"hookSpecificOutput": NESTED}),
        ("cursor", {"permission": "deny", "user_message": "govbot", "agent_message": "govbot"}),
        ("gemini", {"decision": "deny", "reason": "govbot"}),
    ],
)
def test_a_denial_has_the_agent_s_keys_and_a_pass_no_decision(guarded, agent, denied):
    assert shape(shell(guarded, agent, "X=hunter2 git push --force")) == denied
    assert shell(guarded, agent, "git push") == ({} if agent == "cursor" else None)
    warning = json.dumps(shell(guarded, agent, "npm i")).lower()
    assert "forbidden/npm" in warning
    assert "decision" not in warning and "permission" not in warning
    assert [one["result"] for one in receipts(guarded)] == ["fail", "pass", "fail"]
    assert all(one["checks_executed"] == ["forbidden/force", "forbidden/npm"] for one in receipts(guarded))
    assert "hunter2" not in str(receipts(guarded))


@pytest.mark.parametrize(
    "path",
    [
        "prod/é.toml",
        "{root}/prod/new",
        "docs/../prod/x",
        "../shop/prod/x",
        "link/x",
        "alias",
        "{root}//prod/x",
    ],
)
def test_a_protected_file_is_known_by_any_of_its_names(guarded, path):
    (guarded.root / "link").symlink_to("prod")
    (guarded.root / "alias").symlink_to("prod/é.toml")
    assert SLUG in denial(guarded, "Write", file_path=path.format(root=guarded.root), content="x")


def test_an_edit_elsewhere_is_no_pass(guarded):
    assert not denial(guarded, "Write", file_path="../prod/x.py", content="print(1)")
    assert {one["result"] for one in results(receipts(guarded)[0]).values()} == {"not_applicable"}


def test_an_agent_that_left_its_project_is_still_held_to_it(guarded, tmp_path):
    given = {"file_path": "shop/prod/x", "content": ""}
    assert SLUG in str(hook(guarded, "PreToolUse", cwd=str(tmp_path), tool_name="Write", tool_input=given))


def patch(*lines):
    return {"command": "\n".join(["*** Begin Patch", *lines, "*** End Patch"])}


@pytest.mark.parametrize(
    ("tool", "given", "denied"),
    [
        ("Write", {"file_path": "app.py", "content": "print(1)\nx = 2\n"}, False),
        ("write_file", {"file_path": "app.py", "content": "print(1)\nprint(1)\n"}, True),
        ("Edit", {"file_path": "app.py", "old_string": "print(1)\nx", "new_string": "print(1)\ny"}, False),
        ("Edit", {"file_path": "app.py", "old_string": "x = ", "new_string": "print("}, True),
        ("replace", {"file_path": "app.py", "old_string": "x  =  1", "new_string": "print(2)"}, True),
        ("MultiEdit", {"file_path": "app.py", "edits": [{"old_string": "(1", "new_string": "(2"}]}, True),
        ("Delete", {"path": "prod/é.toml"}, True),
        ("Read", {"file_path": "prod/é.toml"}, False),
        ("apply_patch", patch("*** Update File: app.py", "@@", " print(1)", "-x = 1", "+x = 2"), False),
        ("apply_patch", patch("*** Add File: a.txt", "+x", "*** Add File: b.py", "+print(2)"), True),
        ("apply_patch", patch("*** Update File: prod/é.toml", "*** Move to: a.toml"), True),
        ("apply_patch", patch("*** Update File: app.py", "@@", "+y", " *** Delete File: prod/é.toml"), True),
    ],
)
def test_edits_are_judged_by_what_they_would_add(guarded, tool, given, denied):
    assert bool(denial(guarded, tool, **given)) == denied


def test_an_edit_of_unknown_content_is_no_pass(guarded):
    denial(guarded, "Write", path="app.py", text="print(2)")
    assert results(receipts(guarded)[0])["forbidden/print"]["result"] == "not_evaluated"


@pytest.mark.parametrize("agent", STOP)
def test_startup_rules_are_run_and_told_at_the_start(repo, agent):
    repo.commit_rules(block("fresh_file", "startup/state", path="state.json"), block("run", run="false"))
    answer = hook(repo, "SessionStart", agent)
    context = answer.get("additional_context") or answer["hookSpecificOutput"]["additionalContext"]
    assert "state.json: missing" in context
    assert receipts(repo)[0]["checks_executed"] == ["startup/state"]


@pytest.mark.parametrize("agent", STOP)
def test_a_failing_turn_is_sent_back_a_bounded_number_of_times(repo, agent):
    repo.commit_rules(block("run", "done/tests", run="false"))
    answers = [hook(repo, STOP[agent], agent) for _ in range(5)]
    sent_back = [bool(one.get("reason") or one.get("followup_message")) for one in answers]
    assert sent_back == [True, True, True, False, True]
    assert [one["result"] for one in receipts(repo)] == ["fail"] * 5


def test_cursor_running_claude_s_hook_too_is_one_run(guarded):
    for agent in ("cursor", "claude"):
        answer = shell(guarded, agent, "git push --force", cursor_version="2", tool_use_id="t1")
        assert answer["permission"] == "deny"
    guarded.govbot("ingest", ".govbot/receipts")
    assert guarded.status(slug="forbidden/force")["violations_90d"] == 1
    guarded.write("prod/x", "")
    assert hook(guarded, "stop", cursor_version="2", loop_count=2)["followup_message"]
    assert hook(guarded, "stop", cursor_version="2", loop_count=3) == {}
    assert hook(guarded, "stop", cursor_version="2", loop_count=0, status="aborted") == {}


def test_the_end_of_a_turn_judges_the_agent_s_work_and_not_the_user_s(guarded):
    guarded.write("prod/mine", "the user's")
    hook(guarded, "SessionStart")
    assert hook(guarded, "Stop") is None
    guarded.write("prod/written-by-a-shell", "x")
    guarded.commit()
    hook(guarded, "SessionStart", source="compact")
    reason = hook(guarded, "Stop")["reason"]
    assert "prod/written-by-a-shell" in reason
    assert "prod/mine" not in reason


def test_commits_pulled_during_a_session_are_not_the_agent_s(guarded, tmp_path):
    hook(guarded, "SessionStart")
    theirs = Repo(tmp_path / "theirs", guarded.root)
    theirs.write("prod/theirs", "x")
    theirs.commit()
    guarded.git("pull", "-q", str(theirs.root))
    assert hook(guarded, "Stop") is None


@pytest.mark.parametrize(
    "stdin",
    [
        b"",
        b"[1]",
        b"{}",
        b"\xff{",
        b"[" * 100_000,
        b'{"hook_event_name": "Stop',
        b'{"hook_event_name": "PreToolUse", "to',
    ],
    ids=range(7),
)
def test_an_unreadable_payload_is_told_and_refused_only_if_it_is_a_tool_call(guarded, stdin):
    done = subprocess.run([*GOVBOT, "hook", "codex"], cwd=guarded.root, input=stdin, capture_output=True)
    answer = json.loads(done.stdout)
    assert done.returncode == 0 and answer.pop("systemMessage").startswith("govbot could not read")
    assert bool(answer) == (b"PreToolUse" in stdin)


def test_a_tool_call_that_cannot_be_read_is_denied(guarded):
    assert "command is missing" in denial(guarded, "Bash", cmd="ls")
    assert "names no file" in denial(guarded, "apply_patch", command="diff")


def test_broken_settings_deny_all_but_their_mending_and_do_not_loop(guarded):
    guarded.write("govbot.toml", "oops = 1")
    assert "oops is not a setting" in denial(guarded, "Bash", command="ls")
    assert not denial(guarded, "Write", file_path="govbot.toml", content="")
    assert hook(guarded, "Stop", stop_hook_active=False)["decision"] == "block"
    assert list(hook(guarded, "Stop", stop_hook_active=True)) == ["systemMessage"]


def test_having_no_rules_is_said(repo):
    assert "checked nothing" in shell(repo, "claude", "ls")["systemMessage"]


def test_the_compiled_rules_follow_every_source(repo):
    repo.write(RULES, block("command", pattern="^${tools.banned}"))
    steps = [
        ("policy/tools.toml", 'banned = "aa"', "aa"),
        ("policy/tools.toml", 'banned = "bb"', "bb"),
        ("docs/agent-rules.more.md", block("command", "forbidden/more", pattern="^cc"), "cc"),
        (".govbot/compiled.json", '{"govbot": ', "cc"),
        ("other.md", block("command", pattern="^dd"), "cc"),
        ("govbot.toml", 'rule_file = "other.md"', "dd"),
    ]
    for path, text, banned in steps:
        repo.write(path, text)
        assert denial(repo, "Bash", command=banned)
        assert not denial(repo, "Bash", command="ls")


WATCHED = """
import sys
from govbot.cli.hooking import run_hook
used = set()
sys.addaudithook(lambda event, _: used.add(event.partition(".")[0]))
run_hook("claude")
heavy = {"msgspec", "typer", "markdown_it", "annotationlib"}
print(*used & {"socket", "subprocess", "sqlite3"}, *sys.modules.keys() & heavy)
"""


def test_hooks_at_once_all_leave_receipts_and_stay_light(guarded):
    calls = [("Bash", {"command": "ls | wc"}), ("Write", {"file_path": "a.py", "content": "x"})]

    def call(number):
        tool, given = calls[number % 2]
        payload = json.dumps({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": given})
        command = [sys.executable, "-c", WATCHED]
        return subprocess.run(command, cwd=guarded.root, input=payload, capture_output=True, text=True).stdout

    with ThreadPoolExecutor(6) as pool:
        assert "markdown_it" in "".join(pool.map(call, range(6)))
    assert [call(0), call(1)] == ["\n", "\n"]
    assert len({one["run_id"] for one in receipts(guarded)}) == 8


def test_the_python_api_rules_alike_from_any_thread(guarded):
    guard = Guardrails(guarded.root)
    assert guard.at_start().allowed
    with ThreadPoolExecutor(1) as pool:
        assert "forbidden/force" in pool.submit(guard.before_command, "git push --force").result().reason
    assert not guard.before_edits([Edit("prod/x", content="")]).allowed
    assert guard.at_stop().allowed
