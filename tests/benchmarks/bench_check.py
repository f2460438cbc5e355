"""Checking a small change and a very large one."""

from tests.benchmarks.bench_hook import thirty_rules
from tests.benchmarks.harness import GOVBOT, Row, timed
from tests.support.repo import Repo


def measure(folder, chance):
    repo = Repo(folder / "shop")
    base = repo.commit_rules(*thirty_rules(commands=False))
    for files, lines in ((1, 10), (500, 200)):
        for number in range(files):
            text = "".join(f"total_{n} = price * {chance.random()}\n" for n in range(lines))
            repo.write(f"src/part_{number}.py", text)
        repo.commit()
        ours = timed([GOVBOT, "check", "--base", base], repo.root, repeats=5)
        yield Row(f"`check --base`, 30 rules, {files * lines:,} lines", ours)
