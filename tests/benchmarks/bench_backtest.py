"""Replaying 2,000 commits: generated ones, or those of the clone that GOVBOT_BENCH_HISTORY names."""

import os
import subprocess

from tests.benchmarks.bench_hook import thirty_rules
from tests.benchmarks.harness import GOVBOT, Row, in_turn, once
from tests.support.repo import RULES, Repo, rule

COMMITS = 2_000
_CODE = ["$A.unwrap()", "$A.expect($B)", "dbg!($$$)", "unsafe { $$$ }", "std::process::exit($A)"]


def _generate(repo, chance):
    def line():
        return f"    let total_{chance.randrange(999)} = price.scaled({chance.random()});\n"

    files = {f"crates/c{n % 20}/src/f{n}.rs": [line() for _ in range(1_500)] for n in range(200)}
    command = ["git", "fast-import", "--quiet"]
    with subprocess.Popen(command, cwd=repo.root, stdin=subprocess.PIPE, text=True) as git:
        for number in range(COMMITS):
            git.stdin.write(
                f"commit refs/heads/main\ncommitter T <t@example.com> {17 * 10**8 + number * 9_000} +0000\n"
            )
            git.stdin.write("data 6\nChange\n")
            for path in chance.sample(list(files), 5):
                start = chance.randrange(1_450)
                files[path][start : start + 30] = [line() for _ in range(30)]
                text = f"fn totals() {{\n{''.join(files[path])}}}\n"
                git.stdin.write(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n")


def measure(folder, chance):
    history = os.environ.get("GOVBOT_BENCH_HISTORY")
    repo = Repo(folder / "shop", history, "--no-checkout")
    if not history:
        _generate(repo, chance)
    repo.write(RULES, "".join(thirty_rules(commands=False)))
    log = ["git", "log", "-p", "-U0", "--first-parent", "-n", COMMITS]
    ours, theirs = in_turn(once([GOVBOT, "backtest", "--last", COMMITS], repo.root), once(log, repo.root))
    note = "a real history" if history else "a generated history"
    yield Row("`backtest`, 30 rules, 2,000 commits", ours, "`git log -p -U0`", theirs, 1.5, note)
    checks = ({"check": "code", "language": "rust", "pattern": f"`{one}`"} for one in _CODE)
    repo.write(RULES, "".join(rule(f"forbidden/code-{n}", **check) for n, check in enumerate(checks)))
    last = COMMITS // 10
    replay = once([GOVBOT, "backtest", "--last", last], repo.root)
    ours, theirs = in_turn(replay, once([*log[:-1], last], repo.root), rounds=3)
    yield Row("`backtest`, 5 `code` rules, 200 commits", ours, "`git log -p -U0`", theirs, note=note)
