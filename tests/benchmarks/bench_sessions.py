"""Replaying 1 GB of generated transcripts, all of one repository, in Claude Code's and Codex's formats."""

import json
import shutil
from datetime import UTC, datetime, timedelta
from uuid import UUID

from tests.benchmarks.bench_hook import thirty_rules
from tests.benchmarks.harness import GOVBOT, PYTHON, Row, in_turn, once
from tests.support.repo import Repo, ago, rule

BYTES = 10**9
_LOADS = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    with path.open("rb") as file:
        for line in file:
            json.loads(line)
"""
_COMMANDS = [
    'cd src && pytest -q -k "cart_{0} or tax" 2>&1 | tail -{0}',
    'rg -n "total_{0}" src tests --glob "!*.lock" | head -50',
    "git log --oneline -{0} && git diff --stat",
    "sed -n '1,{0}p' src/cart.py",
    "git status --short",
    "make test",
]
_USAGE = {f"cache_{kind}_input_tokens_{n}": 20_000 + n for kind in ("read", "creation") for n in range(6)}


class _Work:
    """What an agent does: four calls in ten read, four run a command, and two edit."""

    def __init__(self, chance, root):
        self.chance, self.root = chance, root
        self.source = [f'    total_{n} = price.scaled("{chance.random()}")\n' for n in range(5_000)]

    def name(self):
        return str(UUID(int=self.chance.getrandbits(128)))

    def lines(self, median):
        count = min(2_000, 2 + int(median * self.chance.lognormvariate(0, 1)))
        start = self.chance.randrange(3_000)
        return self.source[start : start + count]

    def calls(self):
        at = datetime.now(UTC) - timedelta(self.chance.uniform(1, 90))
        for number in range(1, self.chance.randrange(20, 400)):
            time = (at + timedelta(seconds=10 * number)).isoformat()
            kind = self.chance.choices(["read", "command", "edit"], [4, 4, 2])[0]
            yield kind, time, self.name(), f"{self.root}/src/part_{self.chance.randrange(200)}.py"
            if number % 15 == 0:
                yield "answer", time, self.name(), ""

    def command(self):
        return self.chance.choice(_COMMANDS).format(self.chance.randrange(999))


def _claude(work, session):
    def record(kind, time, message, **more):
        ids = {"uuid": work.name(), "parentUuid": work.name(), "sessionId": session, "gitBranch": "main"}
        return {"type": kind, "timestamp": time, "cwd": str(work.root), "message": message} | ids | more

    def said(time, block, reason):
        message = {"model": "claude-opus-5-6", "content": [block], "stop_reason": reason, "usage": _USAGE}
        return record("assistant", time, message)

    for kind, time, name, path in work.calls():
        yield said(time, {"type": "thinking", "thinking": "".join(work.lines(8))}, "tool_use")
        if kind == "answer":
            yield said(time, {"type": "text", "text": "".join(work.lines(10))}, "end_turn")
            continue
        if kind == "edit":
            before = work.lines(100)
            given = {
                "file_path": path,
                "old_string": "".join(before[:8]),
                "new_string": "".join(work.lines(8)),
            }
            tool, output, details = (
                "Edit",
                "The file has been updated.",
                {"originalFile": "".join(before)} | given,
            )
        else:
            tool, given = (
                ("Read", {"file_path": path}) if kind == "read" else ("Bash", {"command": work.command()})
            )
            output = "".join(work.lines(60 if kind == "read" else 15))
            details = {"stdout": output}
        yield said(time, {"type": "tool_use", "id": name, "name": tool, "input": given}, "tool_use")
        result = {"type": "tool_result", "tool_use_id": name, "content": output}
        yield record("user", time, {"content": [result]}, toolUseResult=details)
        yield {"type": "last-prompt", "lastPrompt": "Fix the cart total.", "sessionId": session}


def _codex(work, session):
    def record(kind, time, **payload):
        turn = {"turn_id": session, "thread_id": session}
        return {"timestamp": time, "type": kind, "payload": payload | turn}

    about = {"id": session, "cwd": str(work.root), "history_mode": "paginated"}
    yield record("session_meta", "", base_instructions="".join(work.source[:400]), **about)
    yield record("turn_context", "", model="gpt-6.3-astra")
    for kind, time, name, path in work.calls():
        yield record("response_item", time, type="reasoning", encrypted_content="".join(work.lines(20)))
        if kind == "answer":
            yield record("event_msg", time, type="task_complete")
            continue
        if kind == "edit":
            diff = "@@\n" + "".join(mark + line for mark in " -+" for line in work.lines(5))
            patch, output = f"*** Begin Patch\n*** Update File: {path}\n{diff}*** End Patch\n", "{}"
            script = f"text(await tools.apply_patch({json.dumps(patch)}));"
            item = {"type": "FileChange", "changes": {path: {"type": "update", "unified_diff": diff}}}
        else:
            line, output = work.command(), "".join(work.lines(60 if kind == "read" else 15))
            script = f"text(await tools.exec_command({json.dumps({'cmd': line})}));"
            item = {"type": "CommandExecution", "command": ["bash", "-lc", line], "aggregated_output": output}
        item |= {"id": work.name(), "status": "completed"}
        yield record("response_item", time, type="custom_tool_call", name="exec", call_id=name, input=script)
        yield record("token_usage_record", time, usage=_USAGE)
        yield record("event_msg", time, type="item_completed", item=item)
        yield record("response_item", time, type="custom_tool_call_output", call_id=name, output=output)
        yield record("event_msg", time, type="token_count", info=_USAGE)


def _generate(home, work):
    """Gives the number of sessions and of records."""
    size = sessions = records = 0
    while size < BYTES:
        name, is_codex = work.name(), sessions % 3 == 2
        file = home / (
            f".codex/sessions/rollout-{name}.jsonl" if is_codex else f".claude/projects/shop/{name}.jsonl"
        )
        file.parent.mkdir(parents=True, exist_ok=True)
        lines = [
            json.dumps(one, separators=(",", ":")) for one in (_codex if is_codex else _claude)(work, name)
        ]
        size += file.write_text("\n".join(lines) + "\n")
        sessions, records = sessions + 1, records + len(lines)
    return sessions, records


def measure(folder, chance):
    repo, home = Repo(folder / "shop"), folder / "home"
    tested = rule(
        "done/tested", check="ran", pattern=None, when="*.py", commands="pytest", created_at=ago(99)
    )
    repo.commit_rules(*thirty_rules(), tested)
    sessions, records = _generate(home, _Work(chance, repo.root))
    moved = dict.fromkeys(("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME"), "")
    replay, environment = [GOVBOT, "backtest", "--sessions"], moved | {"HOME": str(home)}

    def forget():
        shutil.rmtree(repo.root / ".govbot", ignore_errors=True)

    first, again, loads = in_turn(
        once(replay, repo.root, environment=environment, before=forget),
        once(replay, repo.root, environment=environment),
        once([PYTHON, "-c", _LOADS, home], repo.root),
        rounds=3,
    )
    peer, note = "`json.loads` on each line", f"{sessions:,} sessions, {records:,} records"
    yield Row("`backtest --sessions`, 31 rules, 1 GB", first, peer, loads, 2, note)
    yield Row("The same again", again, peer, loads, 0.2)
