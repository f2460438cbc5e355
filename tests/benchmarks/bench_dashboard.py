"""The dashboard in a terminal of its own: how soon the first rows show, and how soon a key is painted."""

import os
import pty
import select
import subprocess
import time
from contextlib import closing, contextmanager
from statistics import median

from govbot.store.database import Store
from tests.benchmarks.data import store_rule_files, write_fleet, year_of_runs
from tests.benchmarks.harness import ENVIRONMENT, GOVBOT, Row, Timing, timed

DOWN, RIGHT = b"\x1b[B", b"\x1b[C"
# The keys that lead to each screen, and words that show it has loaded.
SCREENS = {
    "one rule": (b"\r", b"Days:"),
    "policies": (b"2", b"pins no"),
    "reviews": (b"3", b"No open review"),
    "coming due": (RIGHT, b"will come due"),
    "back": (b"1", b"Quiet days"),
    "filter": (b"f", b"flag "),
}


class Terminal:
    def __init__(self, descriptor):
        self.descriptor = descriptor

    def until(self, words, key=b""):
        """Seconds from the key to the words."""
        started, seen = time.perf_counter(), b""
        os.write(self.descriptor, key)
        while words not in seen:
            assert time.perf_counter() - started < 60, f"{words} never showed"
            if select.select([self.descriptor], [], [], 1)[0]:
                seen = seen[-len(words) :] + os.read(self.descriptor, 2**20)
        return time.perf_counter() - started

    def rest(self, seconds=0.15):
        while select.select([self.descriptor], [], [], seconds)[0]:
            os.read(self.descriptor, 2**20)


@contextmanager
def opened(folder, *options):
    ours, its = pty.openpty()
    environment = ENVIRONMENT | {"TERM": "xterm-256color", "COLUMNS": "200", "LINES": "50"}
    streams = {"stdin": its, "stdout": its, "stderr": its}
    with subprocess.Popen([GOVBOT, "tui", *options], cwd=folder, env=environment, **streams) as process:
        try:
            yield Terminal(ours)
        finally:
            process.kill()
            os.close(ours)
            os.close(its)


def start(folder, *options):
    with opened(folder, *options) as terminal:
        return terminal.until(b"Quiet days")


def use(folder, *options):
    with opened(folder, *options) as terminal:
        terminal.until(b"Quiet days")
        keys = []
        for _ in range(25):  # the first of them while a fleet is still loading
            terminal.rest()
            keys.append(terminal.until("▌".encode(), DOWN))
        screens = {}
        for name, (key, words) in SCREENS.items():
            terminal.rest(0.5)
            screens[name] = Timing(terminal.until(words, key))
    return keys, screens


def measure(folder, chance):
    shop = year_of_runs(folder / "shop", chance).root
    fleet = write_fleet(folder / "fleet.jsonl", chance)
    timed([GOVBOT, "ingest", "fleet.jsonl"], folder, repeats=1)
    with closing(Store(f"sqlite:///{folder}/.govbot/govbot.db")) as store:
        store_rule_files(store, chance, fleet)
    timed([GOVBOT, "status", "--all", "--json"], folder, repeats=1)  # stores the statuses, as a cycle does
    rounds = [(start(shop), start(folder, "--all")) for _ in range(5)]
    small, large = (Timing(median(times)) for times in zip(*rounds, strict=True))
    yield Row("Dashboard, first rows of 155,070 rules", large, "of 30 rules", small, 2)
    for size, where in (("30", [shop]), ("155,070", [folder, "--all"])):
        keys, screens = use(*where)
        note = f"the slowest of 25 took {Timing(max(keys))} (≤ 100 ms)"
        yield Row(f"A key press, {size} rules", Timing(median(keys)), note=note, holds=max(keys) <= 0.1)
        note = "; ".join(f"{name} {taken}" for name, taken in screens.items())
        yield Row(
            f"Opening a screen, {size} rules", Timing(median(t.seconds for t in screens.values())), note=note
        )
