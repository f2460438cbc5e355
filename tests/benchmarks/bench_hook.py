"""One hook call that passes, with 30 rules."""

import json
import shutil

from tests.benchmarks.harness import GOVBOT, PEERS, PYTHON, Row, in_turn, once
from tests.support.repo import Repo, rule

COMMANDS = [
    r"^git push\b.*--force",
    r"^rm -rf /",
    r"^npm (install|ci)\b",
    r"^sudo\b",
    r"^terraform (apply|destroy)",
    r"^kubectl delete",
    r"--no-verify",
    r"^git reset --hard",
    r"^(curl|wget) .*\.sh\b",
    r"^pip3? install",
]
STRUCTURES = [
    "git push --force",
    "rm -rf /",
    "npm install|ci",
    "sudo",
    "terraform apply|destroy",
]  # the first five
PATHS = [
    *("scripts/release.sh", "config/prod/**", "*.pem", ".env*", "vendor/", "migrations/*.sql"),
    *(".github/workflows/**", "*.lock", "dist/", "LICENSE*"),
]
LINES = [
    *(r"console\.log\(", r"\bdbg!\(", r"AKIA[0-9A-Z]{16}", r"\.unwrap\(\)", r"(?i)password\s*=\s*['\"]"),
    *(r"\bTODO\b", r"# type: ignore$", r"^<<<<<<< ", r"\bprint\(", r"\b(eval|exec)\("),
]


def thirty_rules(commands=True):
    """Ten each on commands, paths and lines. Without commands, ten more that history can show."""
    rules = [rule(f"forbidden/path-{n}", check="paths", pattern=None, paths=p) for n, p in enumerate(PATHS)]
    rules += [rule(f"forbidden/line-{n}", pattern=f"`{pattern}`") for n, pattern in enumerate(LINES)]
    if commands:
        ways = [
            *({"pattern": None, "commands": one} for one in STRUCTURES),
            *({"pattern": p} for p in COMMANDS[5:]),
        ]
        return rules + [rule(f"forbidden/run-{n}", check="command", **way) for n, way in enumerate(ways)]
    for n, ending in enumerate(["rs", "py", "md", "toml", "yml"]):
        together = {"check": "changed_together", "when": f"*.{ending}", "then": "**/tests/**"}
        rules.append(rule(f"done/tested-{n}", pattern=None, **together))
        rules.append(rule(f"done/message-{n}", check="message", pattern=None, forbid=rf"\.{ending}\b"))
    return rules


def measure(folder, chance):
    repo = Repo(folder / "shop")
    source = repo.write("src/cart.py", "".join(f"total_{n} = {n}\n" for n in range(200)))
    repo.commit_rules(*thirty_rules())
    calls = {
        "a shell command": ("Bash", {"command": 'cd src && pytest -q -k "cart or tax" 2>&1 | tail -5'}),
        "an edit": ("Edit", {"file_path": str(source), "old_string": "= 77", "new_string": "= 78"}),
    }
    for work, (tool, given) in calls.items():
        payload = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(repo.root)}
        stdin = json.dumps(payload | {"tool_name": tool, "tool_input": given}).encode()
        commands = [
            [GOVBOT, "hook", "claude"],
            [PEERS / "agentlint", "check", "--event", "PreToolUse"],
            [PYTHON, "-c", "pass"],
            *([_conftest(folder)] if tool == "Bash" and shutil.which("conftest") else []),
        ]
        calls_of = (once(one, repo.root, stdin=stdin, environment={"HOME": str(folder)}) for one in commands)
        ours, theirs, bare, *conftest = in_turn(*calls_of, rounds=15)
        yield Row(
            f"`hook`, {work}, 30 rules", ours, "`agentlint check`", theirs, 0.25, f"bare Python: {bare}"
        )
        if conftest:
            yield Row(f"`hook`, {work}, 30 rules", ours, "`conftest test`", conftest[0])
    receipts = [json.loads(x) for file in repo.root.glob(".govbot/receipts/*") for x in file.open()]
    assert [one["result"] for one in receipts] == ["pass"] * 30


def _conftest(folder):
    denials = (f'deny contains "no" if regex.match(`{p}`, input.tool_input.command)\n' for p in COMMANDS * 3)
    (folder / "main.rego").write_text("package main\nimport rego.v1\n" + "".join(denials))
    return ["conftest", "test", "--parser", "json", "-p", folder / "main.rego", "-"]
