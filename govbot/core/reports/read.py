"""Telling reports apart by their content, and handing each to its reader."""

import codecs
import gzip
import io
import json
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

import msgspec

from govbot.core.reports.context import Context, Item
from govbot.core.reports.counts import read_counts
from govbot.core.reports.receipts import read_receipts
from govbot.core.reports.rule_report import read_rule_report, rule_lists
from govbot.model.errors import Unreadable

MAX_DOCUMENT = 512 * 2**20  # a report that must be read whole; JSON Lines are streamed
MAX_LINE = 4 * 2**20
_HEAD = 64 * 2**10


def read_report(stream: io.BufferedReader, context: Context) -> Iterator[Item]:
    """The report's runs, counts and bad lines. `Unreadable` means that none of it should be kept."""
    try:
        gzipped = stream.peek(2)[:2] == b"\x1f\x8b"
        yield from _read(io.BufferedReader(gzip.GzipFile(fileobj=stream)) if gzipped else stream, context)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise Unreadable(f"this archive is damaged: {error}", "Fetch or write it again.") from None


def _read(stream: IO[bytes], context: Context) -> Iterator[Item]:
    head = stream.read(_HEAD)
    if json.detect_encoding(head) not in ("utf-8", "utf-8-sig"):
        whole = _rest(head, stream)
        return _read(io.BytesIO(whole.decode(json.detect_encoding(whole), "replace").encode()), context)
    head = head.removeprefix(codecs.BOM_UTF8)
    if not head.strip():
        raise Unreadable(
            "this file is empty", "An empty report is no evidence: check the tool that wrote it."
        )
    if _is_json_lines(head):
        return read_receipts(_lines(head + stream.readline(MAX_LINE), stream), context)
    data = _rest(head, stream)
    if head.lstrip().startswith((b"{", b"[")):
        return _read_json(data, context)
    return read_counts(data.decode(errors="replace"), context)


def _is_json_lines(head: bytes) -> bool:
    """Whether a line near the top is a whole receipt. The first may be the one that is damaged."""
    lines = [line.strip() for line in head.split(b"\n", 20)[:20]]
    whole = (line for line in lines if line.startswith(b"{") and line.endswith(b"}"))
    return not lines[0].startswith(b"[") and any(b'"run_id"' in x or b'"checks_executed"' in x for x in whole)


def _lines(head: bytes, stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    rest = iter(lambda: stream.readline(MAX_LINE), b"")
    for number, line in enumerate(chain(io.BytesIO(head), rest), 1):
        if len(line) >= MAX_LINE:
            raise Unreadable(f"line {number} is longer than {MAX_LINE >> 20} MB", "Write one receipt a line.")
        yield number, line


def _rest(head: bytes, stream: IO[bytes]) -> bytes:
    parts, size = [head], len(head)
    while part := stream.read(2**22):
        parts.append(part)
        if (size := size + len(part)) > MAX_DOCUMENT:
            raise Unreadable(f"this report is larger than {MAX_DOCUMENT >> 20} MB", "Split it.")
    return b"".join(parts)


def _read_json(data: bytes, context: Context) -> Iterator[Item]:
    try:
        document = json.loads(data)
    except json.JSONDecodeError as error:
        raise Unreadable(f"line {error.lineno} is not valid JSON: {error.msg}", "Write it again.") from None
    except (ValueError, RecursionError):
        raise Unreadable("this JSON is not UTF-8, or is nested too deeply", "Write it again.") from None
    entries = document if isinstance(document, list) else [document]
    if any(map(_is_receipt, entries)):
        return read_receipts(((None, msgspec.json.encode(entry)) for entry in entries), context)
    if lists := rule_lists(document):
        return read_rule_report(lists, context)
    fix = "govbot reads receipts, counts tables and rule_report.json."
    raise Unreadable("this JSON holds no runs that govbot knows how to read", fix)


def _is_receipt(entry: Any) -> bool:
    return isinstance(entry, dict) and ("checks_executed" in entry or "evaluated_at" in entry)
