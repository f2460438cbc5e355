"""Reading reviewdog's rdjson and rdjsonl. They may name the tool, but never the files that were clean."""

import re
from collections.abc import Iterator

from msgspec import Raw, Struct

from govbot.errors import Problem
from govbot.evidence.reports.context import Item, ReportContext
from govbot.evidence.reports.findings import UNNAMED
from govbot.evidence.reports.json_parsing import NO_MESSAGE, decode, decode_lines, has_keys
from govbot.evidence.reports.linters import LinterReport

_STARTS_AS_RESULT = re.compile(rb'\s*\{\s*"(?:diagnostics|source|severity)"')
# The format is Protobuf's JSON, which may leave out a list that is empty.
_ONLY_A_SOURCE = re.compile(rb'\s*\{\s*"source"\s*:\s*\{[^{}]*\}\s*\}\s*')
_STARTS_AS_DIAGNOSTIC = re.compile(rb'\s*\{ *"(?:message|location|severity|source|code)"')


class _Source(Struct, gc=False):
    name: str | None = None


class _Code(Struct, gc=False):
    value: str | int | None = None
    url: str | None = None


class _Position(Struct, gc=False):
    line: int | None = None


class _Range(Struct, gc=False):
    start: _Position | None = None


class _Location(Struct, gc=False):
    path: str | None = None
    range: _Range | None = None


class _Diagnostic(Struct, gc=False):
    message: Raw = NO_MESSAGE
    location: _Location | None = None
    source: _Source | None = None
    code: _Code | None = None


class _Result(Struct):
    diagnostics: list[Raw] | None = None
    source: _Source | None = None


def is_rdjson(head: bytes) -> bool:
    has_diagnostics = _STARTS_AS_RESULT.match(head) and has_keys(head, "diagnostics")
    return bool(has_diagnostics or _ONLY_A_SOURCE.fullmatch(head))


def is_rdjsonl(head: bytes) -> bool:
    return bool(_STARTS_AS_DIAGNOSTIC.match(head)) and has_keys(head, "message", "location")


def read_rdjson(data: bytearray, context: ReportContext) -> Iterator[Item]:
    result, report = decode(data, _Result, "rdjson"), LinterReport()
    for diagnostic in result.diagnostics or ():
        _add(decode(diagnostic, _Diagnostic, "rdjson"), result.source, report)
    return report.runs(context)


def read_rdjsonl(data: bytearray, context: ReportContext) -> Iterator[Item]:
    report = LinterReport()
    for one in decode_lines(data, _Diagnostic, "rdjsonl", context.path):
        if isinstance(one, Problem):
            report.broken = True
            yield one
        else:
            _add(one, None, report)
    yield from report.runs(context)


def _add(diagnostic: _Diagnostic, usual: _Source | None, report: LinterReport) -> None:
    tool = next((source.name for source in (diagnostic.source, usual) if source and source.name), UNNAMED)
    code, where = diagnostic.code or _Code(), diagnostic.location or _Location()
    line = where.range.start.line if where.range and where.range.start else None
    report.add(tool, str(code.value or ""), where.path, line, bytes(diagnostic.message), help_page=code.url)
