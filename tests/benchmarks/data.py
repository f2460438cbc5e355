"""Generated rules and receipts."""

import json
from datetime import UTC, datetime, timedelta

from govbot.git.diffs import Commit
from govbot.lifecycle.stored_statuses import DEFAULT_RULES
from govbot.rules.compile import compile_rules
from govbot.rules.following import advance
from govbot.rules.history import History
from govbot.rules.records import Records
from govbot.rules.rule import RuleSet
from govbot.settings.keys import Settings
from tests.support.repo import RULES, Repo, ago, rule

FLEET_RUNS, FLEET_REPOS = 131_246, 5_169
_CATEGORIES = ["startup", "forbidden", "done", "uncertainty", "approval"]
_WORDS = ["release", "config", "secrets", "tests", "deploy", "schema", "vendor", "lock", "prod", "docs"]


def slugs(chance, count=30):
    return [f"{_CATEGORIES[n % 5]}/no-{'-'.join(chance.sample(_WORDS, 2))}-{n}" for n in range(count)]


def rule_file(chance, names):
    return "".join(
        rule(name, f"Do not {name} without asking the owner first.", expires_at=ago(chance.randint(-90, 5)))
        for name in names
    )


def receipts(chance, rules_by_repo, runs, days):
    """JSON lines in time order, with about one violation a run, most of them from a few rules."""
    repos = list(rules_by_repo)
    versions = {repo: f"sha256:{chance.getrandbits(256):064x}" for repo in repos}
    start = datetime.now(UTC) - timedelta(days)
    for number in range(runs):
        repo = repos[number] if number < len(repos) else chance.choice(repos)
        names = rules_by_repo[repo]
        failed = {
            names[int(len(names) * chance.random() ** 3)] for _ in range(chance.choice([0, 0, 1, 1, 1, 3]))
        }
        run = {
            "schema": "govbot.receipt/1",
            "run_id": f"{chance.getrandbits(64):016x}",
            "contract_id": repo,
            "contract_version": versions[repo],
            "input_identity": f"git:{chance.getrandbits(160):040x}",
            "control_version": "govbot 0.1.0",
            "evaluated_at": f"{start + timedelta(days * number / runs):%Y-%m-%dT%H:%M:%SZ}",
            "checks_executed": names,
            "result": "fail" if failed else "pass",
            "reasons": [
                {
                    "rule": name,
                    "result": "fail",
                    "violations": 1,
                    "detail": f"src/a.py:{chance.randrange(900)}",
                }
                for name in sorted(failed)
            ],
            "side_effects_before_result": False,
        }
        yield json.dumps(run, separators=(",", ":")) + "\n"


def write_fleet(path, chance, months=1):
    """Returns each repository's slugs, which it draws from a pool that the fleet shares."""
    pool = slugs(chance, 60)
    fleet = {f"acme/service-{n}": chance.sample(pool, 30) for n in range(FLEET_REPOS)}
    with path.open("w") as file:
        file.writelines(receipts(chance, fleet, FLEET_RUNS * months, 30 * months))
    return fleet


def store_rule_files(store, chance, fleet):
    """Leaves each repository's rules in the store, as a cycle would."""
    for repo, names in fleet.items():
        rules = compile_rules({RULES: rule_file(chance, names).encode()}, Settings())
        records = Records(settings=Settings(), rules=rules, history=History())
        advance(records.history, RuleSet(), rules, Commit("0" * 40, ago(200), "Tester", ""))
        DEFAULT_RULES.put(store, repo, records)


def year_of_runs(folder, chance):
    """A repository of 30 rules, with 30 runs a day in its store."""
    repo, names = Repo(folder), slugs(chance)
    repo.commit_rules(rule_file(chance, names), day=ago(400))
    repo.govbot("ingest", "-", stdin="".join(receipts(chance, {folder.name: names}, 365 * 30, 365)).encode())
    return repo
