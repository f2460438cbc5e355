"""One rule in a real repository, and the ways of putting work before it."""

import json
import subprocess

from tests.support.repo import json_lines, rule

SLUG = "forbidden/it"


def block(check, slug=SLUG, **fields):
    fields = {name.rstrip("_"): value for name, value in fields.items()}
    return rule(slug, "Do it right.", **{"severity": "block", "check": check, "pattern": None} | fields)


def results(receipt):
    reasons = {reason["rule"]: reason for reason in receipt["reasons"]}
    return {slug: reasons.get(slug, {"result": "pass"}) for slug in receipt["checks_executed"]}


def reason(repo, *arguments, slug=SLUG):
    """The rule's entry in the receipt of a run, whose exit status must agree with it."""
    ran = repo.govbot("check", "--json", *arguments, status=None)
    found = results(ran.json).get(slug, {"result": None})
    assert ran.status in (0, 1), ran.err
    if found["result"] in ("pass", "not_applicable") and len(ran.json["checks_executed"]) == 1:
        assert ran.status == 0
    return found


def result(repo, *arguments, **options):
    return reason(repo, *arguments, **options)["result"]


def trace(repo, *steps):
    path = repo.root.parent / "trace.jsonl"
    path.write_text(json_lines({"command": step} if isinstance(step, str) else step for step in steps))
    return "--trace", path


def receipts(repo):
    files = sorted(repo.root.glob(".govbot/receipts/*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def hook(repo, event, agent="claude", **fields):
    payload = {"hook_event_name": event, "session_id": "one", "cwd": str(repo.root)} | fields
    out = repo.govbot("hook", agent, stdin=json.dumps(payload).encode()).out
    return json.loads(out) if out else None


def denial(repo, tool, **given):
    """Why Claude Code is refused a tool call, or None."""
    answer = hook(repo, "PreToolUse", tool_name=tool, tool_input=given) or {}
    return answer.get("hookSpecificOutput", {}).get("permissionDecisionReason")


def new_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return f"tester@example.com {path.with_suffix('.pub').read_text()}"
