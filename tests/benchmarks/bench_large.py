"""Ten times the rules, commits to the rule file, reports and runs. It needs PostgreSQL."""

import json
import subprocess

from tests.benchmarks.data import receipts, rule_file, slugs, write_fleet
from tests.benchmarks.tenfold import run, tenfold
from tests.support.databases import running_postgres
from tests.support.repo import RULES, Repo, ago

AN_EDIT = {
    "hook_event_name": "PreToolUse",
    "tool_name": "Write",
    "tool_input": {"file_path": "a", "content": "b"},
}


def rules(folder, chance, scale):
    repo, names = Repo(folder), slugs(chance, 300 * scale)
    repo.commit_rules(rule_file(chance, names), day=ago(200))
    repo.write("new.py", "total = 1\n" * 100)
    repo.write("../runs.jsonl", "".join(receipts(chance, {folder.name: names}, 1_000, 180)))
    lines = [
        "ingest ../runs.jsonl",
        "status",
        "lint",
        "lock",
        f"show {names[0]}",
        "check",
        "review --dry-run",
    ]
    lines += ["review --dry-run", "prune --dry-run", "backtest", "doctor"]
    lines += [f"keep {names[0]} --reason Needed", f"audit {RULES}"]
    for line in lines:
        yield f"`{line.split()[0]}`, 3,000 rules", run(folder, line)
    stdin = json.dumps(AN_EDIT).encode()
    for when in ("the first time", "again"):
        yield f"`hook`, 3,000 rules, {when}", run(folder, "hook claude", stdin=stdin)


def commits(folder, chance, scale):
    repo, text = Repo(folder), rule_file(chance, slugs(chance))
    with subprocess.Popen(
        ["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE, text=True
    ) as git:
        for number in range(500 * scale):
            edited = text.replace("pattern: print", f"pattern: print{number}", 1)
            git.stdin.write(
                f"commit refs/heads/main\ncommitter T <t@example.com> {17 * 10**8 + number * 9_000} +0000\n"
            )
            git.stdin.write(f"data 4\nEdit\nM 100644 inline {RULES}\ndata {len(edited)}\n{edited}\n")
    repo.git("reset", "-q", "--hard")
    yield "`status`, 5,000 commits to the rule file", run(folder, "status")
    repo.commit_rules(text)
    yield "`status`, one commit later", run(folder, "status")


def files(folder, chance, scale):
    repo = Repo(folder)
    for number, line in enumerate(receipts(chance, {"shop": slugs(chance)}, 5_000 * scale, 90)):
        repo.write(f"reports/{number % 100}/{number}.json", line)
    yield "`ingest`, 50,000 small files", run(folder, "ingest reports")
    yield "`ingest`, the same again", run(folder, "ingest reports")


def months(folder, chance, scale):
    folder.mkdir()
    write_fleet(folder / "fleet.jsonl", chance, scale)
    with running_postgres() as server:
        for name, environment in (("SQLite", {}), ("PostgreSQL", {"GOVBOT_DATABASE_URL": server.url()})):
            for work, line in (
                ("`ingest`", "ingest fleet.jsonl"),
                ("first `status --all`", "status --all --json"),
            ):
                yield (
                    f"{work}, ten fleet months, {name}",
                    run(folder, line, environment=environment),
                )
    (folder / "fleet.jsonl").unlink()


def measure(folder, chance):
    return tenfold(folder, chance, rules, commits, files, months)
