"""The status of one repository."""

import sys

from tests.benchmarks.data import receipts, rule_file, slugs
from tests.benchmarks.harness import GOVBOT, Row, timed
from tests.support.repo import Repo, ago


def measure(folder, chance):
    repo, names = Repo(folder / "shop"), slugs(chance)
    repo.commit_rules(rule_file(chance, names), day=ago(400))
    repo.write("year.jsonl", "".join(receipts(chance, {"shop": names}, 365 * 30, 365)))
    timed([GOVBOT, "ingest", "year.jsonl"], repo.root, repeats=1)
    start = timed([sys.executable, "-c", "import sqlmodel"], folder, repeats=9)
    status = timed([GOVBOT, "status"], repo.root, repeats=9)
    yield Row("`status`, 30 rules, a year of runs", status, "`import sqlmodel`", start, 2, "10,950 runs")
