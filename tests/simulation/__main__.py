"""`python -m tests.simulation [FIRST_SEED [SEEDS]]` adds up many years, and exits 1 if a promise fails."""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.simulation.team import Year, keeps_its_promises


def simulate(seed):
    with TemporaryDirectory(prefix="govbot-year-") as folder:
        year = Year(Path(folder), seed)
        figures = year.run()
    print(f"Seed {seed}: {dict(figures)}", *year.false_proposals, sep="\n  ", flush=True)
    return figures


if __name__ == "__main__":
    first, seeds = (*map(int, sys.argv[1:]), *(0, 20)[len(sys.argv) - 1 :])
    with ProcessPoolExecutor(mp_context=get_context("fork")) as pool:
        total = sum(pool.map(simulate, range(first, first + seeds)), Counter())
    print(*(f"{count:6,} {name}" for name, count in total.items()), sep="\n")
    sys.exit(not keeps_its_promises(total))
