"""Each command and screen, on 200 instruction files and 2,000 commits either side of their adoption."""

import json
import re

from tests.benchmarks.bench_dashboard import RIGHT, opened
from tests.benchmarks.bench_large import AN_EDIT
from tests.benchmarks.harness import Timing
from tests.benchmarks.monorepo import Monorepo
from tests.benchmarks.tenfold import run, tenfold
from tests.support.repo import RULES, ago

SLUG = "forbidden/no-debug-output"
_ESCAPE = b"\x1b"
# The keys that lead to each screen in turn, and words that show it has loaded. Those with no name lead back.
_SCREENS = [
    ("help", b"?", b"Help"),
    ("", _ESCAPE, b"Quiet days"),
    ("notices", b"!", b"Notices"),
    ("", _ESCAPE, b"Quiet days"),
    ("filter", b"f", b"flag "),
    ("", _ESCAPE, b"Quiet days"),
    ("open reviews", b"3", b"Merge a review"),
    ("coming due", RIGHT, b"will come due"),
    ("decided", RIGHT, b"in the history of"),
    ("deleted", RIGHT, b"are not checked"),
    ("prune", RIGHT, b"would do today"),
    ("policies", b"2", b"style.banned"),
    ("", b"w", b"Type another"),
    ("what if", b"scaled\r", b"With style"),
    ("", _ESCAPE, b"style.banned"),
    ("", b"1", b"Quiet days"),
    ("search", b"/no-debug\r", b"no-debug"),
    ("one rule", b"\r", b"Days:"),
    ("violations", b"v", b"runs with a violation"),
    ("deciding", b"1d", b"Keep needs one"),
    ("", _ESCAPE, b"Quiet days"),
    ("", _ESCAPE, b""),
    ("accepting all that are due", b"*a", b"Nothing has changed yet"),
]


def _each(repo, *lines, after="", **options):
    for line in lines:
        name = re.match(r"\w+(?: --(?:write|prompt|dry-run)| show)?", line)[0]
        yield f"`{name}`{after}", run(repo.root, line, **options)


def _adopting(repo):
    yield from _each(repo, "audit", "init --owner @acme/platform", "adopt")
    yield from _each(repo, f"adopt --write --as-of {ago(200)}", "adopt --prompt")
    repo.write("policy/style.toml", 'version = "1"\nowner = "@acme/platform"\nbanned = "console"\n')
    words = "Leave no debug output in the code."
    yield "`new`", run(repo.root, f"new '{words}' --slug {SLUG} --check added_lines --set pattern=x")
    repo.write(RULES, repo.read().replace("- pattern: x\n", "- pattern: `${style.banned}`\n"))
    repo.commit(ago(200))


def _looking(repo):
    yield from _each(repo, "status", after=", the first time")
    yield from _each(repo, "status", after=", again")
    repo.write("src/new.ts", "total += 1;\n")
    repo.commit()
    yield from _each(repo, "status", after=", one commit later")
    repo.git("commit", "-q", "--amend", "-m", "Reword the message")
    yield from _each(repo, "status", after=", after an amend")
    repo.write("AGENTS.md", repo.read("AGENTS.md") + "- Never round a price twice.\n")
    yield from _each(repo, "status", after=", after an instruction is added")
    yield from _each(repo, "adopt --write", after=", 2,000 commits later")
    yield from _each(repo, "adopt --write", after=", again")
    yield from _each(repo, "lock", "lint", "install claude")
    repo.commit()
    repo.write("src/new.ts", "total += 2;\n")
    yield from _each(repo, "check", f"show {SLUG}", "test", "doctor", "policy show style")
    for after in (", the first time", ", again"):
        yield from _each(repo, "hook claude", after=after, stdin=json.dumps(AN_EDIT).encode())


def _deciding(repo):
    yield from _each(repo, "review --dry-run", after=", with the first replay")
    yield from _each(repo, "review --dry-run", "prune --dry-run", "run")
    yield from _each(repo, "run", after=", again")
    yield from _each(repo, "health")
    yield from _screens(repo)
    yield from _each(repo, *(f"{how} {SLUG} --reason Why" for how in ("keep", "lower", "restore", "delete")))


def _screens(repo):
    with opened(repo.root) as terminal:
        yield "Dashboard, first rows", Timing(terminal.until(b"Quiet days"))
        for name, keys, words in _SCREENS:
            terminal.rest(0.2)
            taken = Timing(terminal.until(words, keys))
            yield from [(f"Dashboard, {name}", taken)] * bool(name)


def monorepo(folder, chance, scale):
    repo = Monorepo(folder, chance, scale)
    repo.develop(200 * scale, 600, 200)
    yield from _adopting(repo)
    repo.develop(200 * scale, 199, 0)
    yield from _looking(repo)
    yield from _deciding(repo)


def measure(folder, chance):
    return tenfold(folder, chance, monorepo)
