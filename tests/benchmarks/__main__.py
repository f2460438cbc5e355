"""`python -m tests.benchmarks [NAME...]` runs each `bench_NAME.py`, whose `measure` yields rows."""

import os
import pkgutil
import random
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

ONLY_IF_NAMED = ("large", "monorepo", "first_cycle", "calls")  # those at ten times the usual size

found = [
    module.name[6:] for module in pkgutil.iter_modules([Path(__file__).parent]) if module.name[:6] == "bench_"
]
os.environ.pop("GOVBOT_DATABASE_URL", None)  # made-up runs must never reach a real store
seed = int(os.environ.get("SEED", random.randrange(10**6)))
print(f"Seed {seed}, {os.process_cpu_count()} cores, Python {sys.version.split()[0]}\n")
print("| Work | govbot | Peer | Ratio | Target | Note |\n|---|---|---|---|---|---|", flush=True)
missed = 0
for name in sys.argv[1:] or [name for name in found if name not in ONLY_IF_NAMED]:
    with TemporaryDirectory(prefix="govbot-bench-") as folder:
        for row in import_module(f"tests.benchmarks.bench_{name}").measure(Path(folder), random.Random(seed)):
            print(row, flush=True)
            missed += not row.met
sys.exit(1 if missed else 0)
