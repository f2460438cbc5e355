"""Telling reports apart by their content, and handing each to its reader."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO

from govbot.errors import Unreadable
from govbot.evidence.reports.archives import GZIP, ZIP, read_archive
from govbot.evidence.reports.checkstyle import is_checkstyle, read_checkstyle
from govbot.evidence.reports.code_quality import is_code_quality, read_code_quality
from govbot.evidence.reports.conftest_json import is_conftest, read_conftest
from govbot.evidence.reports.context import (
    MAX_ARCHIVE,
    MAX_FINDINGS,
    MAX_JSON,
    MAX_LINE,
    MAX_TEXT,
    MB,
    Item,
    ReportContext,
    read_whole,
)
from govbot.evidence.reports.counts import read_counts
from govbot.evidence.reports.eslint_json import is_eslint, read_eslint
from govbot.evidence.reports.junit import read_junit
from govbot.evidence.reports.rdjson import is_rdjson, is_rdjsonl, read_rdjson, read_rdjsonl
from govbot.evidence.reports.receipts import SCHEMA, holds_receipts, read_receipt_list, read_receipts
from govbot.evidence.reports.ruff_json import is_ruff, read_ruff
from govbot.evidence.reports.rule_report import read_rule_report, rule_lists
from govbot.evidence.reports.sarif import is_sarif, read_sarif
from govbot.evidence.reports.xml_parsing import is_xml

_HEAD = 64 * 2**10
_OWN_RECEIPT = f'{{"schema":"{SCHEMA}","'.encode()
_ARCHIVES = (GZIP, *ZIP)
_TITLE_IN_BRACKETS = re.compile(rb"\s*\[\w[^\n]*\][^\n]*\n[^{]*$")  # of a table

# A format is known by its first bytes or, if it is JSON, by the parsed document. The first to fit wins.
_FORMATS = (
    ("SARIF log", MAX_FINDINGS, is_sarif, read_sarif),
    ("Checkstyle XML", MAX_FINDINGS, is_checkstyle, read_checkstyle),
    ("XML", MAX_TEXT, is_xml, read_junit),
    ("rdjson", MAX_FINDINGS, is_rdjson, read_rdjson),
    ("ESLint report", MAX_FINDINGS, is_eslint, read_eslint),
    ("ruff report", MAX_FINDINGS, is_ruff, read_ruff),
    ("rdjsonl", MAX_FINDINGS, is_rdjsonl, read_rdjsonl),
    ("Code Quality report", MAX_FINDINGS, is_code_quality, read_code_quality),
)
_JSON_FORMATS = (
    (holds_receipts, read_receipt_list),
    (is_conftest, read_conftest),
    (rule_lists, read_rule_report),
)


def read_report(stream: io.BufferedReader, context: ReportContext) -> Iterator[Item]:
    """The report's runs, counts and bad lines. `Unreadable` means that none of it should be kept."""
    if stream.peek(4).startswith(_ARCHIVES):
        yield from read_archive(bytes(read_whole(b"", stream, MAX_ARCHIVE, "archive")), context, _read)
    else:
        yield from _read(stream, context)


def _read(stream: IO[bytes], context: ReportContext) -> Iterator[Item]:
    head = stream.read(_HEAD)
    if head.startswith(_ARCHIVES):
        raise Unreadable("this is an archive inside an archive", "Unpack the outer one.")
    if (encoding := json.detect_encoding(head)) not in ("utf-8", "utf-8-sig"):
        whole = read_whole(head, stream, MAX_TEXT, "UTF-16 report")
        return _read(io.BytesIO(whole.decode(encoding, "replace").encode()), context)
    head = head.removeprefix(codecs.BOM_UTF8)
    start = head.lstrip()[:1]
    if not start:
        raise Unreadable(
            "this file is empty", "An empty report is no evidence: check the tool that wrote it."
        )
    is_govbots = head.startswith(_OWN_RECEIPT)  # a team publishes thousands of small files of these
    for name, limit, starts_like, read in () if is_govbots else _FORMATS:
        if starts_like(head):
            return read(read_whole(head, stream, limit, name), context)
    head += stream.readline(MAX_LINE)  # one receipt of many rules may be longer than the head
    if _is_json_lines(head):
        return read_receipts(_lines(head, stream), context)
    if start in b"{[" and not _TITLE_IN_BRACKETS.match(head):
        return _read_json(read_whole(head, stream, MAX_JSON, "JSON"), context)
    return read_counts(bytes(read_whole(head, stream, MAX_TEXT, "table")), context)


def _is_json_lines(head: bytes) -> bool:
    """Whether a line near the top is a whole receipt. The first may be the one that is damaged."""
    lines = [line.strip() for line in head.split(b"\n", 20)[:20]]
    whole = (line for line in lines if line.startswith(b"{") and line.endswith(b"}"))
    return not lines[0].startswith(b"[") and any(b'"run_id"' in x or b'"checks_executed"' in x for x in whole)


def _lines(head: bytes, stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    rest = iter(partial(stream.readline, MAX_LINE), b"")
    for number, line in enumerate(chain(io.BytesIO(head), rest), 1):
        if len(line) >= MAX_LINE:
            raise _too_long(number)
        yield number, line


def _too_long(line: int) -> Unreadable:
    return Unreadable(f"line {line} is longer than {MAX_LINE // MB} MB", "Write one receipt a line.")


def _read_json(data: bytearray, context: ReportContext) -> Iterator[Item]:
    try:
        document = json.loads(data)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and data.find(b"\n") >= MAX_LINE:
            raise _too_long(1) from None
        raise Unreadable(f"line {error.lineno} is not valid JSON: {error.msg}", "Write it again.") from None
    except ValueError, RecursionError:
        raise Unreadable("this JSON is not UTF-8, or is nested too deeply", "Write it again.") from None
    for is_format, read in _JSON_FORMATS:
        if is_format(document):
            return read(document, context)
    fix = (
        "govbot reads receipts, SARIF, rdjson, GitLab Code Quality, rule_report.json, "
        "and the JSON of ESLint, ruff and Conftest."
    )
    raise Unreadable("this JSON holds no runs that govbot knows how to read", fix)
