"""The status of one repository."""

from tests.benchmarks.data import year_of_runs
from tests.benchmarks.harness import GOVBOT, PYTHON, Row, in_turn, once


def measure(folder, chance):
    repo = year_of_runs(folder / "shop", chance)
    bare = [PYTHON, "-c", "import sqlmodel"]
    status, start = in_turn(once([GOVBOT, "status"], repo.root), once(bare, folder), rounds=9)
    yield Row("`status`, 30 rules, a year of runs", status, "`import sqlmodel`", start, 2, "10,950 runs")
