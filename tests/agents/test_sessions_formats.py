"""The shapes of transcript that the installed agents do not write in a short run, such as older ones."""

import json
from compression import zstd
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

import pytest

from govbot.checker.sessions.codex_scripts import Script, read_script
from tests.checks.support import block
from tests.support.repo import ago, json_lines

AT = f"{ago(1)}T10:00:00Z"
PATCH = "*** Begin Patch\n*** Update File: a.js\n@@\n-let a\n+console.log(1)\n*** End Patch\n"
DONE = json.dumps({"output": "Success. Updated the following files:", "metadata": {"exit_code": 0}})


@pytest.fixture
def shop(repo):
    repo.write("web/index.html", "")
    repo.commit_rules(
        block("command", "forbidden/push", commands="git push"),
        block("added_lines", "forbidden/log", pattern="console.log"),
        block("ran", "done/tested", when="*.js", commands="npm test"),
    )
    return repo


def replay(repo):
    """The violations of each rule that was judged, the sessions, and the lines that could not be read."""
    done = repo.govbot("backtest", "--sessions", "--json").json
    judged = {one["slug"].partition("/")[2]: one["violations"] for one in done["rules"] if one["in_scope"]}
    return judged, done["sessions"], [one["line"] for one in done["unread"]]


def write(name, text):
    file = Path.home() / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def rollout(repo, *records, **about):
    about = {"id": str(uuid4()), "cwd": str(repo.root)} | about
    lines = (
        {"timestamp": AT, "type": kind, "payload": one} for kind, one in [("session_meta", about), *records]
    )
    return write(f".codex/sessions/2026/01/02/rollout-{about['id']}.jsonl", json_lines(lines))


def codex_call(name, given, output=DONE):
    call = {"name": name, "call_id": str(uuid4())}
    if isinstance(given, str):
        call |= {"type": "custom_tool_call", "input": given}
    else:
        call |= {"type": "function_call", "arguments": json.dumps(given)}
    answer = {"type": f"{call['type']}_output", "call_id": call["call_id"], "output": output}
    return ("response_item", call), ("response_item", answer)


@pytest.mark.parametrize(
    ("push", "patch"),
    [
        (("shell", {"command": ["bash", "-lc", "git push"]}), ("shell", {"command": ["apply_patch", PATCH]})),
        (("shell", {"command": ["git", "push"], "workdir": "web"}), ("apply_patch", {"input": PATCH})),
        (("shell_command", {"command": "git push"}), ("apply_patch", PATCH)),
        (
            ("exec_command", {"cmd": "git push"}),
            ("exec_command", {"cmd": f"apply_patch <<'EOF'\n{PATCH}EOF"}),
        ),
        (
            ("exec", "tools.exec_command({cmd: 'git push'})"),
            ("exec", f"let p = `{PATCH}`; tools.apply_patch(p)"),
        ),
    ],
)
@pytest.mark.parametrize("end", ["task_complete", "agent_message"])
def test_codex_s_calls(shop, push, patch, end):
    refused = codex_call("exec_command", {"cmd": "npm test"}, "exec command rejected by user")
    rollout(shop, *codex_call(*push), *codex_call(*patch), *refused, ("event_msg", {"type": end}))
    assert replay(shop) == ({"push": 1, "log": 1, "tested": 1}, 1, [])


def test_codex_s_older_forks_and_subagents(shop):
    pushed, listed = (codex_call("shell_command", {"command": line}) for line in ("git push", "ls"))
    rollout(shop, *pushed, id="first")
    rollout(shop, *pushed, *listed, id="fork", forked_from_id="first")
    spawned = {"subagent": {"thread_spawn": {"parent_thread_id": "first"}}}
    rollout(shop, *codex_call("apply_patch", PATCH), source=spawned)
    assert replay(shop) == ({"push": 1, "log": 1}, 2, [])


@pytest.mark.parametrize(
    ("output", "expected"), [("completed", ({"push": 0}, 1, [])), ("failed", ({}, 1, [2]))]
)
def test_a_script_whose_commands_are_computed_is_known_by_its_items(shop, output, expected):
    call, answer = codex_call("exec", "for (const cmd of all) tools.exec_command({cmd})", f"Script {output}")
    item = {
        "type": "CommandExecution",
        "id": "1",
        "command": ["/bin/zsh", "-lc", "ls"],
        "status": "completed",
    }
    rollout(
        shop, call, ("event_msg", {"type": "item_completed", "item": item}), answer, history_mode="paginated"
    )
    assert replay(shop) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            r"""tools.exec_command({"cmd": "echo \"a\"\n\u00e9"}) // don't""",
            Script(['echo "a"\né'], [], False),
        ),
        (r"tools.exec_command({cmd: String.raw`grep '\n'`})", Script([r"grep '\n'"], [], False)),
        ("tools.exec_command({cmd: `git ${verb}`})", Script([], [], True)),
        ("tools.exec_command({cmd: 'git ' + verb})", Script([], [], True)),
        ("text('tools.exec_command', {cmd: 'git push'})", Script([], [], False)),
    ],
)
def test_what_a_script_spells_out(source, expected):
    assert read_script(source) == expected


def test_files_that_cannot_be_placed_are_named(shop):
    file = rollout(shop, *codex_call("shell_command", {"command": "git push"}))
    file.write_text(file.read_text()[40:])
    write(".claude/projects/shop/one.jsonl", '{"type": "user", "cwd": "/ho')
    assert replay(shop) == ({}, 0, [1, 1])


def test_a_compressed_transcript_counts_as_the_plain_one_did(shop):
    file = rollout(shop, *codex_call("shell_command", {"command": "git push"}))
    plain = replay(shop)
    assert plain == ({"push": 1}, 1, [])
    file.with_suffix(".jsonl.zst").write_bytes(zstd.compress(file.read_bytes()))
    assert replay(shop) == plain
    file.unlink()
    assert replay(shop) == plain


@pytest.mark.parametrize("kept", [10, -10])
def test_a_compressed_transcript_that_is_cut_short_is_named_and_gives_no_pass(shop, kept):
    calls = (one for _ in range(2_000) for one in codex_call("shell_command", {"command": "ls"}))
    file = rollout(shop, *calls)
    file.with_suffix(".jsonl.zst").write_bytes(zstd.compress(file.read_bytes())[:kept])
    file.unlink()
    judged, _, unread = replay(shop)
    assert (judged, unread) == ({}, [None])


def test_gemini_s_single_document(shop, monkeypatch):
    def message(*calls):
        made = [{"id": name, "name": name, "args": given, "status": "success"} for name, given in calls]
        return {"type": "gemini", "timestamp": AT, "content": "Done.", "toolCalls": made}

    written = "write_file", {"file_path": "a.js", "content": "console.log(1)\n"}
    messages = [message(("run_shell_command", {"command": "git push"})), message(written), message()]
    project = sha256(bytes(shop.root / "web")).hexdigest()
    document = json.dumps({"sessionId": "one", "messages": messages}, indent=2)
    monkeypatch.setenv("GEMINI_CLI_HOME", str(Path.home() / "moved"))
    write(f"moved/.gemini/tmp/{'0' * 64}/chats/session-0.json", document.replace('"one"', '"other"'))
    file = write(f"moved/.gemini/tmp/{project}/chats/session-1.json", document)
    assert replay(shop) == ({"push": 1, "log": 1, "tested": 1}, 1, [])
    file.write_text(document[:-9])
    assert replay(shop) == ({}, 0, [None])


@pytest.mark.parametrize(
    ("tool", "given"),
    [("edit", {"path": "a.js", "old_str": "info", "new_str": "log"}), ("apply_patch", PATCH)],
)
def test_copilot_s_edits_are_read_as_whole_lines(shop, tool, given):
    diff = "\n--- a/a.js\n+++ b/a.js\n@@ -1,1 +1,1 @@\n-console.info(1)\n+console.log(1)\n"
    events = {
        "session.start": {"context": {"cwd": str(shop.root)}},
        "tool.execution_start": {"toolCallId": "1", "toolName": tool, "arguments": given},
        "tool.execution_complete": {"toolCallId": "1", "success": True, "result": {"detailedContent": diff}},
        "abort": {},
    }
    lines = json_lines({"type": kind, "timestamp": AT, "data": data} for kind, data in events.items())
    write(".copilot/session-state/one/events.jsonl", lines)
    assert replay(shop) == ({"log": 1}, 1, [])
