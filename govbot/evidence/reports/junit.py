"""Reading JUnit XML. It lists the tests that ran, so its passes are live."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from govbot.errors import Unreadable
from govbot.evidence.reports import ruff
from govbot.evidence.reports.context import Item, ReportContext
from govbot.evidence.reports.findings import Findings, place
from govbot.evidence.reports.xml_parsing import Attributes, parse_xml
from govbot.text import shorten

_RUFF = "org.ruff"
_NOT_RUN = ("disabled", "skipped", "notrun", "ignored", "pending", "suppressed")
_PARAMETERS = re.compile(r"(?<=\S)\[.*", re.DOTALL)


@dataclass
class _Case:
    attributes: Attributes
    suite: Attributes
    outcomes: dict[str, Attributes] = field(default_factory=dict)


def read_junit(data: bytearray, context: ReportContext) -> Iterator[Item]:
    reader = _Reader()
    parse_xml(data, reader.start, reader.end)
    for found in reader.runs():
        yield found.as_run(context)


class _Reader:
    """Counts the cases as they go by, since a suite's own totals can be wrong."""

    def __init__(self) -> None:
        self._open: list[tuple[str, Attributes]] = []
        self._case: _Case | None = None
        self._tests = Findings("junit", "live")
        self._ruff = Findings("junit")
        self._with_cases: dict[Findings, None] = {}

    def start(self, tag: str, attributes: Attributes) -> None:
        if not self._open and tag not in ("testsuites", "testsuite"):
            cause = f"this XML is not JUnit or Checkstyle: it starts with <{shorten(tag, 40)}>"
            raise Unreadable(cause, "Have the tool write one of those, or SARIF.")
        parent, suite = self._open[-1] if self._open else ("", {})
        if tag == "testcase":
            self._case = _Case(attributes, suite)
        elif parent == "testcase" and self._case:
            self._case.outcomes[tag] = attributes
        elif tag in ("testsuites", "testsuite"):
            self._tests.time = self._tests.time or attributes.get("timestamp")
        elif tag in ("error", "failure"):  # of a whole suite
            self._tests.broken = True
        self._open.append((tag, attributes))

    def end(self) -> None:
        if self._open.pop()[0] == "testcase" and self._case:
            by_ruff = self._case.suite.get("package") == _RUFF
            found, add = (self._ruff, _add_ruff_case) if by_ruff else (self._tests, _add_test)
            add(self._case, found)
            self._with_cases[found] = None
            self._case = None

    def runs(self) -> list[Findings]:
        return list(self._with_cases) or [self._tests]


def _add_test(case: _Case, found: Findings) -> None:
    about, outcomes = case.attributes, case.outcomes
    name = _PARAMETERS.sub("", about.get("name", "")).strip()  # parameters are data, and may be secret
    is_cut_short = "name" not in about and "classname" not in about  # as an interrupted pytest leaves it
    if is_cut_short or outcomes.get("error", {}).get("message") in ("collection failure", "internal error"):
        found.broken = True
        return
    test = f"{about.get('classname') or case.suite.get('name', '')}::{name}"
    states = {about.get(key, "").lower() for key in ("status", "result")}
    if states.intersection(_NOT_RUN):
        return
    if outcomes.keys() & {"failure", "rerunFailure"} or states & {"fail", "failed"}:
        found.failed(test, place(about.get("file"), about.get("line")))
    elif outcomes.keys() & {"error", "rerunError"} or "error" in states:
        found.gave(test, "error")
        return
    elif "skipped" in outcomes and not _failed_as_expected(outcomes["skipped"]):
        return
    elif outcomes.keys() & {"skipped", "flakyFailure"}:
        found.suppressed(test)
    found.ran(test)


def _failed_as_expected(skipped: Attributes) -> bool:
    return skipped.get("type") == "pytest.xfail" and "[NOTRUN]" not in skipped.get("message", "")


def _add_ruff_case(case: _Case, found: Findings) -> None:
    """ruff writes a case for each finding, or one made-up test that passes, which is no test at all."""
    found.ran_all(f"{_RUFF}.")
    name = case.attributes.get("name", "")
    if "failure" in case.outcomes and ruff.admit_finding(name.removeprefix(_RUFF).lstrip("."), found):
        found.failed(name, place(case.suite.get("name"), case.attributes.get("line")))
