"""Real tools' output and other projects' samples, where they are at hand."""

import io
import json
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import pytest

from govbot.errors import Unreadable
from govbot.evidence.reports.context import ReportContext
from govbot.evidence.reports.read import read_report
from govbot.evidence.reports.receipts import as_receipt
from govbot.evidence.runs import Run

SAMPLES = Path(__file__).parents[3] / "shared/samples"
if not SAMPLES.is_dir():
    pytest.skip("the sample reports are not here", allow_module_level=True)

EXPECTED = json.loads((SAMPLES / "reports/expected.json").read_text())["files"]
LATER = datetime(2100, 1, 1, tzinfo=UTC)

# Violations, suppressed findings, and whether any rule can pass.
PUBLIC = {
    "Suppressions.sarif": (4, 5, True),
    "Baseline.sarif": (3, 0, True),
    "Notifications.sarif": (0, 0, False),
    "DefaultRuleConfiguration.sarif": (2, 0, True),
    "empty-log.sarif.json": (0, 0, True),
    "automation-details.sarif": (0, 0, True),
    "EmbeddedTextContent.sarif": (2, 0, True),
    "rulesExtensions.sarif": (5, 0, True),
    "valid-sarif.sarif": (3, 0, True),
    "tool-names.sarif": (0, 0, False),
    "junit.xml": (3, 0, True),
    "surefire-report.xml": (0, 1, True),
    "test_multiple_failures.xml": (2, 0, True),
    "testFailedDisabled.xml": (0, 0, False),
    "testEmpty.xml": (0, 0, False),
}


def runs_in(data):
    items = read_report(
        io.BufferedReader(io.BytesIO(data)), ReportContext("sample", "shop", LATER, lambda: LATER)
    )
    return [item for item in items if isinstance(item, Run)]


def lowered(counts):
    return {name.lower(): count for name, count in (counts or {}).items()}


@pytest.mark.parametrize("name", EXPECTED)
def test_real_output_gives_the_right_counts(name):
    expected, data = EXPECTED[name], (SAMPLES / "reports" / name).read_bytes()
    if expected["broken_kind"] == "empty-output":
        with pytest.raises(Unreadable, match="empty"):
            runs_in(data)
        return
    [run] = runs_in(data)
    assert {r.rule: r.violations for r in run.results if r.violations} == lowered(expected["active"])
    assert {r.rule: r.suppressed for r in run.results if r.suppressed} == lowered(expected["suppressed"])
    errors = {r.rule for r in run.results if r.verdict == "error"}
    assert errors == set(expected["errored_rules"]) - set(expected["active"])
    assert bool(run.checklist.ids) != expected["broken"]
    if not expected["broken"] and (listed := expected["evaluated"] or expected.get("listed_rules")):
        assert set(run.checklist.ids) == set(map(str.lower, listed))
    line = msgspec.json.encode(as_receipt(run))
    assert runs_in(line) == [run]
    assert b"canary" not in line.lower()


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("public/*/*")), ids=lambda path: path.name)
def test_public_samples_give_the_right_counts(path):
    runs = runs_in(path.read_bytes())
    results = [result for run in runs for result in run.results]
    counts = sum(r.violations for r in results), sum(r.suppressed for r in results)
    assert (*counts, any(run.checklist.ids for run in runs)) == PUBLIC[path.name]
    assert runs_in(b"\n".join(msgspec.json.encode(as_receipt(run)) for run in runs)) == runs
