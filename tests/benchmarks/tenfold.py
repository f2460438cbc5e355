"""Comparing work at ten times its usual size with the same work at that size."""

import shlex

from tests.benchmarks.harness import GOVBOT, Row, timed

_PROPORTION = 12  # ten times, and some room for a noisy machine


def run(folder, line, **options):
    return timed([GOVBOT, *shlex.split(line)], folder, repeats=1, **options)


def tenfold(folder, chance, *parts):
    """Each part yields the name and the timing of each piece of work, for a folder, chance and a scale."""
    for part in parts:
        usual, large = (dict(part(folder / f"{part.__name__}{scale}", chance, scale)) for scale in (1, 10))
        yield from (Row(work, large[work], "a tenth of it", usual[work], _PROPORTION) for work in usual)
