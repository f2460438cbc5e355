"""What each release stored. The samples are never regenerated: a new format gets a new folder."""

import shutil
import sqlite3
import zlib
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from sqlalchemy import MetaData, Table, create_engine

from govbot.evidence.loading import read_recorded
from govbot.git.remote import RECEIPTS_REF
from govbot.store.database import Store, upgrade
from govbot.store.repositories import pruned_on

SAMPLE = Path(__file__).with_name("0.1")
AS_OF = ("--as-of", "2026-11-15")


@pytest.fixture
def shop(repo):
    shutil.copytree(SAMPLE / "repository", repo.root, dirs_exist_ok=True)
    repo.git("add", "docs", "govbot.toml")
    repo.git("commit", "-qm", "Add the rules", day="2026-09-01")
    return repo


def assert_the_runs_are_whole(shop):
    edits, imports = (
        shop.status(*AS_OF, slug=f"forbidden/no-{x}") for x in ("release-edits", "unused-imports")
    )
    assert (edits["runs_90d"], edits["violations_90d"], edits["waived_90d"]) == (2, 2, 1)
    assert (edits["last_fired"], edits["flags"]) == ("2026-11-03", ["broken"])
    assert (imports["quiet_inferred"], imports["can_fire"]) == (1, True)
    shown = shop.govbot("show", "forbidden/no-release-edits", *AS_OF).out
    assert "4be1" in shown and "self-test passed" in shown
    return imports


def test_the_database_opens_whole(shop):
    shop.write(".govbot/govbot.db", (SAMPLE / "govbot.db").read_bytes())
    imports = assert_the_runs_are_whole(shop)
    assert (imports["runs_90d"], imports["violations_90d"]) == (6, 3)
    assert shop.govbot("ingest", SAMPLE / "receipts.jsonl", "--json").json["new"] == 0


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_the_same_rows_in_postgresql_open_whole(shop, database):
    old, new = (
        create_engine(f"sqlite:///{shutil.copy(SAMPLE / 'govbot.db', shop.root.parent)}"),
        create_engine(database),
    )
    with old.connect() as sqlite, new.begin() as postgres:
        upgrade(postgres, "0001")
        for name in ("repository", "checklist", "run", "counted", "cache"):
            rows = sqlite.execute(Table(name, MetaData(), autoload_with=sqlite).select()).mappings().all()
            postgres.execute(
                Table(name, MetaData(), autoload_with=postgres).insert(), [dict(row) for row in rows]
            )
    old.dispose(), new.dispose()
    imports = assert_the_runs_are_whole(shop)
    assert (imports["runs_90d"], imports["violations_90d"]) == (6, 3)


def test_the_published_ref_is_read_whole(shop):
    shop.git(
        "fetch",
        "-q",
        str(SAMPLE.with_name("0.1-published") / "receipts.bundle"),
        f"{RECEIPTS_REF}:refs/govbot/origin/receipts",
    )
    assert assert_the_runs_are_whole(shop)["violations_90d"] == 3


@pytest.mark.parametrize("stored", ["govbot.db", "receipts.bundle"])
def test_sessions_and_doubts_open_whole(shop, stored):
    sample = SAMPLE.with_name("0.2") / stored
    if stored == "govbot.db":
        shop.write(".govbot/govbot.db", sample.read_bytes())
    else:
        shop.git("fetch", "-q", str(sample), f"{RECEIPTS_REF}:refs/govbot/origin/receipts")
    shown = shop.govbot("status", "--json", *AS_OF).json
    [edits] = (one for one in shown["rules"] if one["slug"] == "forbidden/no-release-edits")
    assert (edits["runs_90d"], edits["violations_90d"], edits["agent_runs"]) == (2, 2, 1)
    assert ["counts.csv:2" in doubt for doubt in shown["doubts"]] == [True]


def test_the_receipts_are_read_whole(shop):
    shop.govbot("ingest", SAMPLE / "receipts.jsonl")
    assert_the_runs_are_whole(shop)


def test_the_lock_is_fresh_and_the_override_counts(shop):
    shop.govbot("lock", "--check")
    [reason] = shop.govbot("check", "--json", "--as-of", "2027-01-05").json["reasons"]
    assert reason["waived"] == 1


def test_the_state_that_0_1_kept_in_its_cache_is_carried_over(tmp_path):
    path = shutil.copy(SAMPLE / "govbot.db", tmp_path)
    with closing(sqlite3.connect(path)) as old, old:
        number, name = old.execute("SELECT id, name FROM repository").fetchone()
        for key, value in {"pruned": b'"2026-10-02"', "unread sources": b'{"the operator\'s":true}'}.items():
            old.execute(
                "REPLACE INTO cache VALUES (?, ?, ?)", (number, key, zlib.compress(b"0.1.0\n" + value))
            )
    with closing(Store(f"sqlite:///{path}")) as store:
        assert pruned_on(store, name) == date(2026, 10, 2)
        assert "--reports" in str(read_recorded(store, name).doubts[0])


def test_a_folded_ref_is_read_whole(shop):
    bundle = SAMPLE.with_name("0.2-folded") / "receipts.bundle"
    shop.git("fetch", "-q", str(bundle), f"{RECEIPTS_REF}:refs/govbot/origin/receipts")
    assert assert_the_runs_are_whole(shop)["violations_90d"] == 3
    assert "published by govbot" not in shop.govbot("show", "forbidden/no-unused-imports", *AS_OF).out
