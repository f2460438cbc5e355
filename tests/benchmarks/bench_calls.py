"""The Python API, the policy commands and the sign-offs, at their usual size and at ten times that."""

import json
from functools import partial
from timeit import repeat

from govbot.guardrails import Edit, Guardrails
from govbot.policy import Policy, render
from tests.benchmarks.bench_hook import thirty_rules
from tests.benchmarks.bench_policy import EXAMPLES, evidence, write
from tests.benchmarks.harness import Timing
from tests.benchmarks.tenfold import run, tenfold
from tests.checks.support import new_key
from tests.support.repo import Repo, ago, rule

_OWN_CHECK = """from govbot.checks import Violation

def no_large_files(context):
    for change in context.changes:
        if len(change.added) > 1_000:
            yield Violation("too many lines at once", change.path)
"""


def _timed(times, calls, rounds=3):
    for name, call in calls.items():
        yield f"{times:,} × `{name}`", Timing(min(repeat(call, number=times, repeat=rounds)))


def policies(folder, chance, scale):
    """50 policies of 200 values, 500 commits to them, and a prompt that names 1,000 values."""
    repo, count = Repo(folder), 20 * scale
    example = next(EXAMPLES.glob("evidence.*"))
    judge = Policy(repo.write(f"policy/{example.name}", example.read_bytes()))
    for number in range(50 * scale):
        values = "".join(f"limit_{n} = {number if n == 0 else n}\n" for n in range(count))
        repo.write(f"policy/p{number % (5 * scale)}.toml", f'version = "{number}"\nowner = "@a"\n{values}')
        repo.commit_rules(*(rule(f"done/r{n}", f"Stay under ${{p0.limit_{n}}}.") for n in range(count)))
    prompt = "".join(f"Refund at most ${{p0.limit_{n % count}}} dollars.\n" for n in range(100 * scale))
    repo.write("prompts/support.md", prompt)
    write(decisions := folder / "decisions.jsonl", evidence, 3_000 * scale, chance)
    yield "`policy list`, the first time", run(folder, "policy list")
    for line in ("policy list", "policy show p0", "policy render prompts/support.md"):
        yield f"`{' '.join(line.split()[:2])}`", run(folder, line)
    yield "`policy verify`", run(folder, f"policy verify evidence {decisions}", status=1)
    yield from _timed(1, {"Policy()": partial(Policy, file := folder / "policy/p0.toml")}, rounds=1)
    limits, lines = Policy(file), decisions.read_bytes().splitlines()
    yield from _timed(1, {"Policy.verify": partial(judge.verify, lines)})
    yield from _timed(1_000, {"Policy.values": lambda: limits.values})
    yield from _timed(100, {"render": partial(render, prompt, limits)})
    one = json.loads(lines[0])
    record = one["record"] | {"signals": one["record"]["signals"] * scale}
    yield from _timed(1_000, {"Policy.decide": partial(judge.decide, record)})
    yield from _timed(1_000, {"Policy.check": partial(judge.check, record, one["declared"])})


def guardrails(folder, chance, scale):
    """300 rules and a check of the project's own, 2,000 files, and a change to 100 of them."""
    repo = Repo(folder)
    for number in range(200 * scale):
        repo.write(f"src/{number % 20}/f{number}.py", "total = 1\n" * 50)
    repo.write("docs/agent-rules.checks/size.py", _OWN_CHECK)
    repo.write("docs/agent-rules.signers", new_key(key := folder.with_name(f"key{scale}")))
    rules = [one.replace("\n", f"-{n}\n", 1) for n in range(scale) for one in thirty_rules()]
    rules += [rule("done/small", check="no_large_files", pattern=None)]
    repo.commit_rules(*rules, rule("approval/go", check="approved", pattern="^go"), day=ago(9))
    guard, edits = Guardrails(folder, session="one"), [Edit("src/new.py", "total = 2\n" * 100 * scale)]
    calls = {"at_start": guard.at_start, "before_command": partial(guard.before_command, "git status")}
    yield from _timed(10, calls | {"before_edits": partial(guard.before_edits, edits)})
    for number in range(10 * scale):
        repo.write(f"src/{number % 20}/f{number}.py", "total = 2\n" * 50)
    yield from _timed(10, {"at_stop": guard.at_stop})
    yield "`check`, with a check of the project's own", run(folder, "check")
    for line in ("override forbidden/run-2-0 --command 'npm ci'", "approve approval/go --command go"):
        yield f"`{line.split()[0]}`", run(folder, f"{line} --reason Needed --key {key}")
    repo.git("clone", "-q", "--bare", ".", f"{folder}.git")
    repo.git("remote", "add", "origin", f"{folder}.git")
    yield "`publish`", run(folder, "publish")


def measure(folder, chance):
    return tenfold(folder, chance, policies, guardrails)
