"""Verifying declared decisions, beside only parsing them."""

import json
from pathlib import Path

from tests.benchmarks.harness import GOVBOT, PYTHON, Row, timed
from tests.support.repo import Repo

EXAMPLES = Path(__file__).parents[2] / "docs/examples/policy"
PARSE = [PYTHON, "-c", "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"]


def refund(chance):
    amount = chance.randrange(20_000) / 100
    return {"amount": amount}, "2026-07-30", "LOW" if amount <= chance.gauss(100, 20) else "NOT_LOW"


def evidence(chance):
    signals = [
        {"source": f"source-{n}", "category": category, "score": chance.randrange(60, 100) / 100}
        for n, category in enumerate(("identity", "ownership", "device", "history"))
    ]
    return {"signals": signals}, "1.0", "ENOUGH"


def write(path, decision, count, chance):
    with path.open("w") as file:
        for number in range(count):
            record, version, result = decision(chance)
            declared = {"policy_version": version, "record_id": f"r{number}", "result": result}
            print(json.dumps({"record": {"id": f"r{number}"} | record, "declared": declared}), file=file)


def measure(folder, chance):
    repo, file = Repo(folder / "shop"), folder / "decisions.jsonl"
    for example in EXAMPLES.iterdir():
        repo.write(f"policy/{example.name}", example.read_bytes())

    def verify(name, decision, count, repeats):
        write(file, decision, count, chance)
        return timed([GOVBOT, "policy", "verify", name, file], repo.root, repeats, status=1)

    for name, decision in (("evidence", evidence), ("refunds", refund)):
        ours = verify(name, decision, 100_000, 3)
        yield Row(
            f"`policy verify {name}`, 100,000 decisions",
            ours,
            "`json.loads`",
            timed([*PARSE, file], folder),
            10,
        )
    more = verify("refunds", refund, 1_000_000, 1)
    note = "in the memory of 100,000, to within 5%"
    yield Row(
        "`policy verify refunds`, 1,000,000", more, note=note, holds=more.megabytes <= ours.megabytes * 1.05
    )
