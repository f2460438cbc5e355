"""Auditing with history: a generated one, or the clones in GOVBOT_BENCH_CLONES, listed as in PATH."""

import os
import subprocess
from pathlib import Path

from tests.benchmarks.harness import GOVBOT, PEERS, Row, Timing, in_turn, once
from tests.support.repo import Repo

COMMITS, FILES, NAMED, REMOVED = 2_000, 2_000, 60, 10
_CHECKS = (".", "--checks", "paths,commands", "--depth", "5", "--format", "json")


def _generate(repo, chance):
    """Instructions that are written early on and name some modules, of which a few are removed later."""
    paths = [f"packages/p{n % 40}/src/module{n}.ts" for n in range(FILES)]

    def module(n):
        body = "".join(f"  total += price.scaled({chance.random()});\n" for _ in range(200))
        return written(paths[n], f"export function priceOf{n}Items() {{\n{body}}}\n")

    def written(path, text):
        return f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"

    told = "".join(
        f"- `priceOf{n}Items()` is in `{paths[n]}`, and not `dist/{n}.js`.\n" for n in range(NAMED)
    )
    special = {0: "".join(map(module, range(FILES))), 100: written("AGENTS.md", told)}
    special |= {200 + 150 * n: f"D {paths[n]}\n" for n in range(REMOVED)}
    command = ["git", "fast-import", "--quiet"]
    with subprocess.Popen(command, cwd=repo.root, stdin=subprocess.PIPE, text=True) as git:
        for number in range(COMMITS):
            git.stdin.write(
                f"commit refs/heads/main\ncommitter T <t@example.com> {17 * 10**8 + number * 9_000} +0000\n"
            )
            edits = special.get(number) or "".join(map(module, chance.sample(range(REMOVED, FILES), 3)))
            git.stdin.write(f"data 6\nChange\n{edits}")
    repo.git("reset", "-q", "--hard")
    assert len(repo.govbot("audit", "--json").json["findings"]) == 2 * REMOVED
    return repo.root


def measure(folder, chance):
    named = [Path(clone) for clone in os.environ.get("GOVBOT_BENCH_CLONES", "").split(os.pathsep) if clone]
    timings = []
    for clone in named or [_generate(Repo(folder / "shop"), chance)]:
        ours, peer = once([GOVBOT, "audit", "--json"], clone), once([PEERS / "ctxlint", *_CHECKS], clone)
        timings.append(in_turn(ours, peer, rounds=3))
    ours, theirs = (Timing(sum(one.seconds for one in side)) for side in zip(*timings, strict=True))
    note = ", ".join(clone.name for clone in named) or "a generated history"
    yield Row("`audit`, in total", ours, "`ctxlint`", theirs, 0.5, note)
