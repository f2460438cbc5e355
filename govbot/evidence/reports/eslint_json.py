"""Reading ESLint's `json` and `json-with-metadata`. They list every file, so a clean run shows itself."""

from collections.abc import Iterator

from msgspec import Raw, Struct

from govbot.evidence.reports.context import Item, ReportContext
from govbot.evidence.reports.findings import UNNAMED
from govbot.evidence.reports.json_parsing import NO_MESSAGE, decode, has_keys, is_list
from govbot.evidence.reports.linters import ESLINT_IGNORED_FILE, LinterReport


class _Message(Struct, rename="camel", gc=False):
    rule_id: str | None = None
    line: int | None = None
    message: Raw = NO_MESSAGE


class _File(Struct, rename="camel", gc=False):
    file_path: str
    messages: list[_Message]
    suppressed_messages: list[_Message] | None = None
    error_count: int | None = None


class _WithMetadata(Struct):
    results: list[_File]


def is_eslint(head: bytes) -> bool:
    return has_keys(head, "filePath", "messages") or has_keys(head, "results", "rulesMeta")


def read_eslint(data: bytearray, context: ReportContext) -> Iterator[Item]:
    what, report = "ESLint's JSON", LinterReport()
    files = decode(data, list[_File], what) if is_list(data) else decode(data, _WithMetadata, what).results
    for file in files:
        _add(file, report)
    return report.runs(context)


def _add(file: _File, report: LinterReport) -> None:
    tool = UNNAMED if file.error_count is None else "eslint"  # textlint writes the same, without counts
    if not any(ESLINT_IGNORED_FILE.match(one.message) for one in file.messages):
        report.checked_a_file(tool)
    for one in file.messages:
        report.add(tool, one.rule_id, file.file_path, one.line, bytes(one.message))
    for one in file.suppressed_messages or ():
        report.add(tool, one.rule_id, file.file_path, one.line, bytes(one.message), is_suppressed=True)
