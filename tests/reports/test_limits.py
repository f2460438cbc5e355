"""Archives, and reports that are too large, too deep or made to explode."""

import gzip
import io
import json
import resource
import subprocess
import sys
import zipfile

import pytest

from tests.support.repo import GOVBOT, TODAY, json_lines, receipt

MB = 2**20
SARIF_START = b'{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": [], "x": '
SARIF_1 = {
    "$schema": "http://json.schemastore.org/sarif-1.0.0",
    "version": "1.0.0",
    "runs": [{"tool": {"name": "Microsoft (R) Visual C# Compiler"}, "results": []}],
}
JUNIT = '<testsuite><testcase classname="t" name="a"><failure/></testcase></testsuite>'
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_a_zip_gives_its_reports_and_names_the_bad_one(repo):
    members = {
        "../tests/junit.xml": JUNIT,
        "lint.sarif": SARIF_START + b"0}]}",
        "runs.jsonl.gz": gzip.compress(json_lines([receipt(TODAY)]).encode()),
        "cut.json": json.dumps(receipt(TODAY))[:20],
        "build.log": "not a report",
        "__MACOSX/._lint.sarif": b"\0\5\26\7",
    }
    ran = repo.govbot("ingest", repo.write("all.zip", zipped(members)).name, "--json", status=2)
    assert (ran.json["runs"], ran.json["violations"], ran.json["unclaimed"]) == (3, 1, {"junit:t::a": 1})
    assert [problem["path"] for problem in ran.json["problems"]] == ["all.zip!cut.json"]


REFUSED = {
    "unpacks to more than": lambda: gzip.compress(b"\n" * MB) * 2_000,
    "unpacks to more than 16 MB": lambda: zipped({f"{n}.csv": b" " * MB for n in range(20)}),
    "too much for its size": lambda: zipped({"a.gz": gzip.compress(b"\n" * MB) * 2_000}),
    "inside an archive": lambda: zipped({"inner.zip": zipped({"a.xml": JUNIT})}),
    "not packed with deflate": lambda: zipped({"a.xml": JUNIT}, zipfile.ZIP_BZIP2),
    "more than 10,000 files": lambda: zipped({f"{n}.xml": "" for n in range(10_001)}, zipfile.ZIP_STORED),
    "holds no reports": lambda: zipped({"a.log": "x"}),
    "archive is damaged": lambda: zipped({"a.xml": JUNIT})[:-30],
    "can define entities": lambda: f'<!DOCTYPE x [<!ENTITY e0 "ha">{LAUGHS}]><testsuite name="&e9;"/>',
    "nested more than 100": lambda: "<testsuite>" * 100_000,
    "JSON is nested too deeply": lambda: SARIF_START + b"[" * 1_000_000,
    "is nested too deeply": lambda: "[" * 1_000_000,
    "line 1 is longer": lambda: f'{{"run_id": "{"x" * 5 * 2**20}"}}\n{{"run_id": "y"}}\n',
    "not SARIF 2.1.0": lambda: SARIF_START,
    "this is SARIF '1.0.0'": lambda: json.dumps(SARIF_1),
    "holds no runs": lambda: '{"version": "2.1.0", "runs": []}',
    "not ESLint's JSON": lambda: '> shop@1.0.0 lint\n[{"filePath": "a.js", "messages": []}]',
    "not rdjson": lambda: '{"diagnostics": [{"message": "m", "code": "eslint(no-eval)"}]}',
    "not JUnit": lambda: "<coverage/>",
    "XML cannot be read": lambda: JUNIT[:-5],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause_and_keeps_nothing(repo, cause):
    repo.write("report", REFUSED[cause]())
    ran = repo.govbot("ingest", "report", "--json", status=2)
    assert cause in ran.err
    assert ran.json["runs"] == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this cap")
def test_oversized_reports_are_refused_under_a_memory_cap(repo):
    starts = {"a.sarif": SARIF_START, "b.xml": b"<testsuite>", "c.json": b"[[[[[", "d.csv": b"date,rule"}
    for name, start in starts.items():
        with repo.write(name, start).open("ab") as file:
            file.truncate(2_000 * MB)
    done = subprocess.run(
        [*GOVBOT, "ingest", *starts],
        cwd=repo.root,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (512 * MB, 512 * MB)),
    )
    assert (done.returncode, done.stderr.count("is larger than")) == (2, 4), done.stderr
