"""Reading GitLab's Code Quality report. It names no tool and no clean file, so it gives only findings."""

import re
from collections.abc import Iterator

from msgspec import Raw, Struct

from govbot.evidence.reports.context import Item, ReportContext
from govbot.evidence.reports.findings import UNNAMED
from govbot.evidence.reports.json_parsing import NO_MESSAGE, decode_list, has_keys, is_list
from govbot.evidence.reports.linters import LinterReport

_EMPTY_LIST = re.compile(rb"\s*\[\s*\]\s*")  # also what ruff and ESLint write, having checked nothing


class _Lines(Struct, gc=False):
    begin: int | None = None


class _Position(Struct, gc=False):
    line: int | None = None


class _Positions(Struct, gc=False):
    begin: _Position | None = None


class _Location(Struct, gc=False):
    path: str | None = None
    lines: _Lines | None = None
    positions: _Positions | None = None


class _Issue(Struct, gc=False):
    check_name: str | None = None
    description: Raw = NO_MESSAGE
    location: _Location | None = None


def is_code_quality(head: bytes) -> bool:
    has_issues = is_list(head) and has_keys(head, "description", "fingerprint", "location")
    return has_issues or bool(_EMPTY_LIST.fullmatch(head))


def read_code_quality(data: bytearray, context: ReportContext) -> Iterator[Item]:
    report = LinterReport()
    for issue in decode_list(data, _Issue, "a Code Quality report"):
        where = issue.location or _Location()
        report.add(UNNAMED, issue.check_name, where.path, _line(where), bytes(issue.description))
    return report.runs(context)


def _line(where: _Location) -> int | None:
    if where.positions and where.positions.begin:
        return where.positions.begin.line
    return where.lines.begin if where.lines else None
