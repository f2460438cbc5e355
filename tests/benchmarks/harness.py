"""Timing whole processes, govbot's and its peers', in one run."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile

PEERS = Path(os.environ.get("GOVBOT_BENCH_PEERS", Path(__file__).parents[2] / ".venv-bench/bin"))
RELEASE = PEERS.parent / "release/bin/govbot"  # 0.1
GOVBOT, PYTHON = (str(PEERS.parent / "checkout/bin" / name) for name in ("govbot", "python"))

# Bytecode must be cached on both sides, and the developer's own settings must not leak in.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if name != "PYTHONDONTWRITEBYTECODE" and not name.startswith(("GOVBOT_", "GITHUB_", "GH_"))
}

# A child's peak memory starts at its parent's, so a small process does the starting and the timing.
_TIMER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
os.write(int(sys.argv[1]), f"{time.perf_counter() - started} {usage.ru_maxrss}".encode())
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass
class Timing:
    seconds: float
    megabytes: float = 0

    def __str__(self):
        taken = f"{self.seconds * 1000:.0f} ms" if self.seconds < 1 else f"{self.seconds:.2f} s"
        return f"{taken}, {self.megabytes:.0f} MB" if self.megabytes else taken


@dataclass
class Row:
    """`at_most` is the target for govbot's time as a share of the peer's; `holds` is the rest of it."""

    work: str
    ours: Timing
    peer: str = ""
    theirs: Timing | None = None
    at_most: float | None = None
    note: str = ""
    holds: bool = True

    @property
    def met(self):
        return self.holds and (
            self.at_most is None or self.ours.seconds <= self.at_most * self.theirs.seconds
        )

    def __str__(self):
        ratio = f"{self.ours.seconds / self.theirs.seconds:.2f}" if self.theirs else ""
        target = f"≤ {self.at_most:g}" if self.at_most else ""
        verdict = "MISSED" if not self.met else "met" if target or "≤" in self.note else ""
        peer = f"{self.peer}: {self.theirs}" if self.theirs else ""
        cells = (self.work, self.ours, peer, ratio, f"{target} {verdict}".strip(), self.note)
        return f"| {' | '.join(map(str, cells))} |"


def timed(command, folder, repeats=3, before=None, stdin=b"", status=0, environment=None):
    """The median time and the peak memory. `before` resets things ahead of each repeat."""
    runs = []
    for _ in range(repeats):
        if before:
            before()
        with TemporaryFile() as figures, TemporaryFile() as output:
            timer = [sys.executable, "-S", "-c", _TIMER, str(figures.fileno()), *map(str, command)]
            done = subprocess.run(
                timer,
                cwd=folder,
                env=ENVIRONMENT | (environment or {}),
                input=stdin,
                stdout=output,
                stderr=subprocess.PIPE,
                pass_fds=[figures.fileno()],
            )
            assert done.returncode == status, f"{command} exited {done.returncode}: {done.stderr.decode()}"
            figures.seek(0)
            runs.append([float(figure) for figure in figures.read().split()])
    return Timing(median(seconds for seconds, _ in runs), max(peak for _, peak in runs) / 1024)


def in_turn(*calls, rounds=5):
    """Each call's median timing. They take turns, so that a busy moment slows them all alike."""
    taken = zip(*([call() for call in calls] for _ in range(rounds)), strict=True)
    return [Timing(median(t.seconds for t in times), max(t.megabytes for t in times)) for times in taken]


def once(command, folder, **options):
    """A call that times one run."""
    return lambda: timed(command, folder, repeats=1, **options)
