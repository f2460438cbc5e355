"""Reading Checkstyle XML. Many linters write it, and it has no place to say which one did."""

import re
from collections.abc import Iterator

from govbot.evidence.reports.context import Item, ReportContext
from govbot.evidence.reports.findings import UNNAMED
from govbot.evidence.reports.linters import LinterReport
from govbot.evidence.reports.xml_parsing import Attributes, is_xml, parse_xml

_TAG = re.compile(rb"<(\w+)")
# Checkstyle gives its own release. Those that copy its format give 4.3, 5.0 or 8.0, or none.
_OWN_RELEASE = re.compile(r"8\.[1-9]|9\.|[1-9]\d\.")
_OWN_CHECKS = "com.puppycrawl.tools.checkstyle."


def is_checkstyle(head: bytes) -> bool:
    root = _TAG.search(head) if is_xml(head) else None
    return bool(root and root[1] == b"checkstyle")


def read_checkstyle(data: bytearray, context: ReportContext) -> Iterator[Item]:
    reader = _Reader()
    parse_xml(data, reader.start)
    return reader.report.runs(context)


class _Reader:
    def __init__(self) -> None:
        self.report = LinterReport()
        self._is_own_release = False
        self._tool, self._path = UNNAMED, ""

    def start(self, tag: str, about: Attributes) -> None:
        if tag == "checkstyle":
            self._is_own_release = bool(_OWN_RELEASE.match(about.get("version", "")))
        elif tag == "file":
            self._path = about.get("name", "")
            if self._is_own_release and self._path.endswith(".java"):
                self._tool = "checkstyle"
                self.report.checked_a_file(self._tool)
        elif tag == "error":
            rule, message = about.get("source", ""), about.get("message", "").encode()
            tool = "checkstyle" if _OWN_CHECKS in rule else self._tool
            self.report.add(tool, rule, self._path, about.get("line"), message)
        elif tag == "exception":
            self.report.broken = True
