"""Ingesting one large SARIF log."""

import json
import shutil

from tests.benchmarks.harness import GOVBOT, PEERS, Row, in_turn, once
from tests.support.repo import Repo, ago, rule

RESULTS = 200_000


def finding(chance, codes):
    line = chance.randrange(1, 2_000)
    where = {
        "artifactLocation": {"uri": f"src/package{chance.randrange(50)}/module{chance.randrange(100)}.py"},
        "region": {
            "startLine": line,
            "startColumn": 5,
            "endLine": line,
            "endColumn": chance.randrange(6, 90),
        },
    }
    return {
        "ruleId": chance.choice(codes),
        "level": "error",
        "message": {"text": f"`name{chance.randrange(10_000)}` imported but unused"},
        "locations": [{"physicalLocation": where}],
    }


def measure(folder, chance):
    repo, codes = Repo(folder / "shop"), [f"F{number}" for number in chance.sample(range(100, 900), 60)]
    repo.commit_rules(rule(check="external", pattern=None, reported_as=f"ruff:{codes[0]}"), day=ago(10))
    results = [finding(chance, codes) for _ in range(RESULTS)]
    run = {"tool": {"driver": {"name": "ruff", "rules": [{"id": c} for c in codes]}}, "results": results}
    log = repo.write("large.sarif", json.dumps({"version": "2.1.0", "runs": [run]}))

    def forget():
        shutil.rmtree(repo.root / ".govbot", ignore_errors=True)

    ingest, summary = [GOVBOT, "ingest", log], [PEERS / "sarif", "summary", log]
    ours, theirs = in_turn(once(ingest, repo.root, before=forget), once(summary, folder))
    assert repo.status()["violations_90d"] == sum(result["ruleId"] == codes[0] for result in results)
    note = f"{log.stat().st_size / 2**20:.0f} MB, into a new store; at most half the peer's memory"
    lean = ours.megabytes <= theirs.megabytes / 2
    yield Row(f"Ingest SARIF, {RESULTS:,} results", ours, "`sarif summary`", theirs, 0.25, note, lean)
