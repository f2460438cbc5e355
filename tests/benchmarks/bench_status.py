"""The status of one repository."""

import sys

from tests.benchmarks.data import year_of_runs
from tests.benchmarks.harness import GOVBOT, Row, timed


def measure(folder, chance):
    repo = year_of_runs(folder / "shop", chance)
    start = timed([sys.executable, "-c", "import sqlmodel"], folder, repeats=9)
    status = timed([GOVBOT, "status"], repo.root, repeats=9)
    yield Row("`status`, 30 rules, a year of runs", status, "`import sqlmodel`", start, 2, "10,950 runs")
