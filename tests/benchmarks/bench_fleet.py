"""Ingesting a fleet month, and the status of all its rules."""

import sqlite3
from contextlib import closing

from govbot.store.database import Store
from tests.benchmarks.data import store_rule_files, write_fleet
from tests.benchmarks.harness import GOVBOT, PEERS, Row, in_turn, once, timed

DUCKDB = "import duckdb, sys; duckdb.connect('duck.db').execute(sys.argv[1])"
LOAD = "CREATE TABLE runs AS FROM read_json('fleet.jsonl'); CREATE UNIQUE INDEX one ON runs (run_id)"
EACH_RULE = """
COPY (
  WITH ran AS (SELECT contract_id, unnest(checks_executed) AS rule FROM runs),
       counted AS (SELECT contract_id, rule, count(*) AS runs FROM ran GROUP BY ALL),
       reasons AS (SELECT contract_id, evaluated_at, unnest(reasons).rule AS rule FROM runs),
       fired AS (SELECT contract_id, rule, max(evaluated_at) AS last_fired FROM reasons GROUP BY ALL)
  FROM counted LEFT JOIN fired USING (contract_id, rule)
) TO 'rules.json'
"""


def measure(folder, chance):
    fleet = write_fleet(folder / "fleet.jsonl", chance)
    database = folder / ".govbot/govbot.db"

    def removing(pattern):
        return lambda: [file.unlink() for file in folder.glob(pattern)]

    ingest = [GOVBOT, "ingest", "fleet.jsonl"]
    insert = [PEERS / "sqlite-utils", "insert", "peer.db", "runs", "fleet.jsonl", "--nl", "--pk", "run_id"]
    peer, first = in_turn(
        once(insert, folder, before=removing("peer.db")),
        once(ingest, folder, before=removing(".govbot/govbot.db*")),
    )
    stored, size = database.stat().st_size / 1e6, (folder / "fleet.jsonl").stat().st_size / 1e6
    note = f"{size:.0f} MB in, {stored:.0f} MB stored (≤ 60), memory ≤ 300 MB"
    yield Row(
        "Ingest a fleet month",
        first,
        "sqlite-utils",
        peer,
        0.25,
        note,
        stored <= 60 and first.megabytes <= 300,
    )
    duckdb = [PEERS / "python", "-c", DUCKDB]
    yield Row("The same", first, "DuckDB", timed([*duckdb, LOAD], folder, before=removing("duck.db*")))
    yield Row("Ingest it again, unchanged", timed(ingest, folder), "the first time", first, 0.5)

    def forget_statuses():
        with closing(sqlite3.connect(database)) as connection, connection:
            connection.execute("DELETE FROM overview")

    with closing(Store(f"sqlite:///{database}")) as store:
        store_rule_files(store, chance, fleet)

    status = [GOVBOT, "status", "--all", "--json"]
    cold, warm, query = in_turn(
        once(status, folder, before=forget_statuses),
        once(status, folder),
        once([*duckdb, EACH_RULE], folder),
        rounds=3,
    )
    yield Row("`status --all --json`, 155,070 rules, after a cycle", warm, "DuckDB", query, 2)
    yield Row("The same, with no status stored", cold, "DuckDB", query, 4)
    yield Row("`status --all`, as text", timed(status[:-1], folder))
