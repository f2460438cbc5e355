"""Reading ruff's `json` and `json-lines`. Only a finding shows that ruff wrote them."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from govbot.errors import Problem
from govbot.evidence.reports.context import Item, ReportContext
from govbot.evidence.reports.json_parsing import decode_lines, decode_list, has_keys, is_list
from govbot.evidence.reports.linters import LinterReport


class _Location(Struct, gc=False):
    row: int | None = None


class _Finding(Struct, gc=False):
    code: str | None
    name: str | None = None
    filename: str | None = None
    location: _Location | None = None
    url: str | None = None


def is_ruff(head: bytes) -> bool:
    return has_keys(head, "code", "end_location")


def read_ruff(data: bytearray, context: ReportContext) -> Iterator[Item]:
    what, report = "ruff's JSON", LinterReport()
    findings: Iterable[_Finding | Problem] = (
        decode_list(data, _Finding, what)
        if is_list(data)
        else decode_lines(data, _Finding, what, context.path)
    )
    for one in findings:
        if isinstance(one, Problem):
            report.broken = True
            yield one
        else:
            line = one.location.row if one.location else None
            report.add("ruff", one.code or one.name, one.filename, line, help_page=one.url)
    yield from report.runs(context)
