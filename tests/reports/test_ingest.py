import gzip
import json
import os
import random
import subprocess
from datetime import UTC, datetime

import jsonschema
import pytest

from govbot.evidence.reports.receipts import receipt_schema
from tests.support.repo import GOVBOT, RULES, TODAY, Repo, ago, json_lines, receipt, rule

SLUG = "forbidden/no-print"


@pytest.fixture
def repo(repo, database):
    repo.commit_rules(rule(), rule("done/other", text="Other."), day="2026-01-01")
    return repo


def figures(repo, *arguments):
    status = repo.status(*arguments)
    return status["runs_90d"], status["violations_90d"]


def test_reports_come_from_files_folders_globs_gzip_and_stdin(repo):
    repo.write("one.json", json.dumps(receipt(TODAY), indent=2))
    repo.write("in/deep/list.json", json.dumps([receipt(TODAY), receipt(TODAY)]))
    repo.write("in/README.md", "not a report")
    repo.write("a[1].jsonl", ("\ufeff" + json_lines([receipt(TODAY)]) + "\n\n").replace("\n", "\r\n"))
    repo.write("b.jsonl.gz", gzip.compress(json_lines([receipt(TODAY)]).encode("utf-16")))
    piped = json_lines([receipt(TODAY, fail=[SLUG])]).encode()
    done = repo.govbot("ingest", "one.json", "in", "a[1].jsonl", "*.gz", "-", "--json", stdin=piped).json
    assert (done["reports"], done["runs"], done["violations"], figures(repo)) == (5, 6, 1, (6, 1))


def test_an_unchanged_file_is_skipped_and_a_grown_one_is_read(repo):
    lines = json_lines([receipt(TODAY)])
    repo.write("runs.jsonl", lines)
    repo.govbot("ingest", "runs.jsonl")
    assert repo.govbot("ingest", "runs.jsonl", "--json").json["unchanged"] == 1
    repo.write("runs.jsonl", lines + json_lines([receipt(TODAY)]))
    assert repo.govbot("ingest", "runs.jsonl", "--json").json["new"] == 1
    assert figures(repo) == (2, 0)


def test_a_receipt_counts_for_the_repository_it_names_unless_told_otherwise(repo):
    theirs = [receipt(TODAY, contract_id="acme/other")]
    assert "acme/other do not count for this repository" in repo.ingest(theirs).out
    assert figures(repo) == (0, 0)
    repo.ingest(theirs, "--repo", "shop")
    assert figures(repo) == (1, 0)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"run_id": "cut', "not a receipt"),
        ('{"run_id": "x", "checks_executed": []}', "evaluated_at"),
        (receipt(ago(-3)), "more than a day ahead"),
        (receipt(TODAY, evaluated_at="03/04/2026"), "ambiguous"),
        (receipt(TODAY, result="fail"), "no reason says for which rule"),
        (receipt(TODAY, schema="govbot.receipt/2"), "Upgrade govbot"),
        (receipt(TODAY, checks_executed="all"), "not a list"),
        (receipt(TODAY, reasons=[{"rule": SLUG, "result": "meh"}]), "meh"),
        (receipt(TODAY, reasons=[{"rule": SLUG, "result": "fail", "violations": -1}]), ">= 0"),
        (receipt(TODAY, reasons=[{"rule": SLUG, "result": "fail", "waived": 2}]), "more waived"),
    ],
)
def test_a_bad_line_is_named_and_the_rest_is_ingested(repo, bad, cause):
    bad = bad if isinstance(bad, str) else json.dumps(bad)
    repo.write("runs.jsonl", f"{bad}\n{json_lines([receipt(TODAY)])}")
    for _ in range(2):  # a bad file is never taken as done
        message = repo.govbot("ingest", "runs.jsonl", status=2).err.splitlines()[-1]
        assert message.startswith("runs.jsonl:1: ") and cause in message
    assert figures(repo) == (1, 0)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"\x00\x01\x02binary", "not a report"), (b"{}", "no runs"), (b"[" * 10**5, "nested")],
    ids=["empty", "binary", "other", "deep"],
)
def test_a_bad_file_is_named_and_the_others_are_ingested(repo, content, cause):
    repo.write("in/bad.json", content)
    repo.write("in/good.json", json.dumps(receipt(TODAY)))
    message = repo.govbot("ingest", "in", "absent.json", status=2).err
    assert cause in message and "absent.json: there is no such file" in message
    assert figures(repo) == (1, 0)


def test_nothing_of_a_truncated_archive_is_kept(repo, monkeypatch):
    for module in ("rows", "saving"):
        monkeypatch.setattr(f"govbot.evidence.{module}.BATCH", 100)
    repo.write("cut.jsonl.gz", gzip.compress(json_lines(receipt(TODAY) for _ in range(3000)).encode())[:-20])
    assert "damaged" in repo.govbot("ingest", "cut.jsonl.gz", status=2).err
    assert figures(repo) == (0, 0)


def test_a_violation_counts_even_if_its_rule_is_not_listed_as_run(repo):
    repo.ingest([receipt(TODAY, "done/other", fail=["Forbidden/No-Print"])])
    assert figures(repo) == (1, 1)


def test_a_result_is_read_in_any_letter_case(repo):
    repo.ingest([receipt(TODAY, result="FAIL", reasons=[{"rule": SLUG, "result": "FAIL"}])])
    repo.ingest([receipt(TODAY, result="Pass", reasons=[{"rule": SLUG, "result": "Pass"}])])
    assert figures(repo) == (2, 1)


def test_violations_that_no_rule_claims_are_counted(repo):
    assert "No rule claims 1 violation" in repo.ingest([receipt(TODAY, "done/x", fail=["done/x"])]).out


TABLE = f"date,rule,violations,runs\n2026-11-03,{SLUG},3,10\n2026-11-14,{SLUG},0,2\n2026-11-03,{SLUG},1,\n"
TABLES = {
    "clean": TABLE,
    "semicolons": TABLE.replace(",", ";").replace(";3;", ";3,0;"),
    "tabs in utf-16": TABLE.replace(",", "\t").encode("utf-16"),
    "title and blanks": "Violations, by day\n\n" + TABLE.upper().replace("\n", "\r\n,,,\r\n"),
    "fractions": TABLE.replace(",3,", ",3.0,"),
    "quoted": "\n".join(",".join(f' "{c}"' for c in row.split(",")) for row in TABLE.splitlines()),
    "day first": TABLE.replace("2026-11-03", "03/11/2026").replace("2026-11-14", "14/11/2026"),
    "month first": TABLE.replace("2026-11-03", "11/3/26").replace("2026-11-14", "11/14/26"),
    "serial dates": TABLE.replace("2026-11-03", "46329").replace("2026-11-14", "46340.75"),
    "totals": TABLE + f"2026-11-03 Total,,4,11\n,{SLUG} Total,4,13\nGrand total,all,4,13\n",
    "unlabelled totals": TABLE + ",,4,13\n",
    "windows notes": TABLE.replace("runs\n", "runs,note\n").replace(",10\n", ",10,café\n").encode("cp1252"),
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_a_table_reads_the_same_however_it_was_saved(repo, table):
    repo.write("counts.csv", table)
    repo.govbot("ingest", "counts.csv")
    assert figures(repo, "--as-of", "2026-11-20") == (13, 4)
    assert repo.status()["last_fired"] == "2026-11-03"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (f"03/04/2026,{SLUG},0,1", "ambiguous"),
        (f"2026-11-03,{SLUG},,1", "not the same as 0"),
        (f"2026-11-03,{SLUG},1.5,1", "not a whole number"),
        (f"2026-11-03,{SLUG},1.000,1", "ambiguous"),
        (f"2026-11-03,{SLUG},1,0", "no runs"),
        (f"2026-11-03,{SLUG},1,200,1", "more cells"),
    ],
)
def test_a_doubtful_row_is_refused_rather_than_guessed(repo, row, cause):
    repo.write("counts.csv", f"date,rule,violations,runs\n{row}\n")
    message = repo.govbot("ingest", "counts.csv", status=2).err.splitlines()[-1]
    assert message.startswith("counts.csv:2: ") and cause in message
    assert repo.status()["last_observed"] is None


@pytest.mark.parametrize("row", ["Total,,5,13", ",,1,1"])
def test_a_total_that_the_rows_do_not_explain_is_a_doubt(repo, row):
    repo.write("counts.csv", f"{TABLE}{row}\n")
    message = repo.govbot("ingest", "counts.csv", status=2).err
    assert "holds back every rule" in message and "but the rows hold 4" in message


def test_a_later_export_never_doubles_a_count_and_zero_runs_are_no_evidence(repo):
    repo.write("a.csv", f"date,rule,violations,runs\n{ago(1)},{SLUG},3,4\n{TODAY},{SLUG},0,0\n")
    repo.write("b.csv", f"date,rule,violations,runs\n{ago(1)},{SLUG},2,9\n")
    repo.govbot("ingest", "a.csv", "b.csv")
    assert (figures(repo), repo.status()["last_observed"]) == ((9, 3), str(ago(1)))


def test_each_list_in_a_rule_report_is_a_run_and_its_time_tells_equal_ones_apart(repo):
    report = {"rules": [{"slug": SLUG}], "bad": [{"slug": SLUG, "passed": False}]}
    repo.write("rule_report.json", json.dumps(report | {"good": [{"slug": SLUG, "passed": True}], "n": 2}))
    for day in (ago(1), ago(2), ago(1)):
        repo.govbot("ingest", "rule_report.json", "--at", day)
    assert figures(repo) == (4, 2)


def test_a_report_with_no_time_goes_by_its_commit_and_else_by_its_modification(repo):
    file = repo.write("rule_report.json", json.dumps([{"slug": SLUG, "passed": True}]))
    repo.commit(ago(30))
    repo.govbot("ingest", file)
    assert repo.status()["last_observed"] == str(ago(30))
    file.write_text(file.read_text() + "\n")
    os.utime(file, (0, datetime.combine(ago(20), datetime.min.time(), UTC).timestamp()))
    repo.govbot("ingest", file)
    assert repo.status()["last_observed"] == str(ago(20))


@pytest.mark.parametrize("seed", range(4))
def test_order_and_repeats_never_change_a_status(repo, tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    slugs = [SLUG, "done/other"]

    def some():
        return chance.sample(slugs, chance.choice([0, 0, 0, 0, 1, 2]))

    reports = []
    for number in range(6):
        # Few ids, so that copies of a run disagree.
        ids = (f"id{chance.randrange(60)}" for _ in range(20))
        runs = [receipt(ago(chance.randrange(90)), *some(), fail=some(), error=some(), run_id=i) for i in ids]
        rows = (
            f"{ago(chance.randrange(5))},{SLUG},{chance.randrange(3)},{chance.randrange(1, 9)}\n"
            for _ in "abc"
        )
        reports.append(repo.write(f"{number}.jsonl", json_lines(runs)))
        reports.append(repo.write(f"{number}.csv", "date,rule,violations,runs\n" + "".join(rows)))
    repo.govbot("ingest", *reports)
    expected = repo.statuses()
    monkeypatch.delenv("GOVBOT_DATABASE_URL", raising=False)
    other = Repo(tmp_path / "other" / "shop", repo.root)
    for report in chance.sample(reports * 2, len(reports) * 2):
        other.govbot("ingest", "-", stdin=report.read_bytes())
    assert other.read(RULES) == repo.read(RULES) and other.statuses() == expected


def test_the_published_schema_accepts_a_receipt_and_refuses_one_without_an_id():
    jsonschema.validate(receipt(TODAY, fail=[SLUG], extra=1), receipt_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"evaluated_at": "2026-01-01", "checks_executed": []}, receipt_schema())


def test_a_title_in_brackets_is_not_taken_for_json(repo):
    table = b"[Weekly export]\ndate,rule,violations\n2026-05-01,done/a,3\n"
    assert repo.govbot("ingest", "-", "--json", stdin=table).json["violations"] == 3


def test_receipts_of_thousands_of_rules_are_still_read_by_the_line(repo):
    slugs = [f"forbidden/rule-number-{number}" for number in range(4_000)]
    assert repo.ingest([receipt(TODAY, *slugs) for _ in range(2)], "--json").json["runs"] == 2


def test_a_large_report_read_in_another_process_is_kept_whole_or_not_at_all(repo):
    lines = json_lines(receipt(TODAY, fail=[SLUG], padding="x" * 800) for _ in range(11_000))
    repo.write("cut.jsonl", lines + "x" * 5 * 2**20)
    repo.write("whole.jsonl", lines + "{torn")
    cut, whole = (
        subprocess.run([*GOVBOT, "ingest", name, "--json"], cwd=repo.root, capture_output=True, text=True)
        for name in ("cut.jsonl", "whole.jsonl")
    )
    assert "line 11001 is longer" in cut.stderr and "whole.jsonl:11001" in whole.stderr
    assert [json.loads(whole.stdout)[key] for key in ("runs", "new", "violations")] == [11_000] * 3


@pytest.mark.parametrize("cell", ["1200", "1,200", "1.200", "1.2E+03"])
def test_a_count_reads_the_same_however_a_spreadsheet_writes_it(repo, cell):
    table = f"date;rule;violations\n2026-05-01;done/a;{cell}\n".encode()
    assert repo.govbot("ingest", "-", "--json", stdin=table).json["violations"] == 1200
