"""Reading a counts table as spreadsheets and people save it."""

import csv
import io
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import cache, lru_cache
from itertools import islice, starmap
from typing import NamedTuple

from govbot.dates import column_order, read_serial, read_time
from govbot.errors import Unreadable
from govbot.evidence.doubts import BadRecord, day_in, digest
from govbot.evidence.reports.context import MAX_NAME, Item, ReportContext, checked_name
from govbot.evidence.runs import MAX_COUNT, Count
from govbot.text import shorten, slugify

_REQUIRED = ("date", "rule", "violations")
_COLUMNS = (*_REQUIRED, "runs", "repo")
_SPELLINGS = {"day": "date", "slug": "rule", "violation": "violations", "run": "runs", "repository": "repo"}
_TITLE_LINES = 50
_TOTAL = re.compile(r"(?:.*\s)?(?:(?:sub-?)?totals?|totale|totaal|sum|summe|gesamt\w*):?", re.IGNORECASE)
_WHOLE = re.compile(r"\+?(\d{1,10})(?:[.,]0{1,2}|[.,]0{4,})?")
_GROUPED = re.compile(r"\d{1,3}(?:([,. '\xa0\u202f])\d{3})(?:\1\d{3})*(?:(?!\1)[.,]0+)?")
_REMEMBERED = 4_096
_TOTALS = "CREATE TABLE totals (repo, rule, at, runs, violations, PRIMARY KEY (repo, rule, at)) WITHOUT ROWID"
_ADD = """INSERT INTO totals VALUES (?, ?, ?, ?, ?) ON CONFLICT (repo, rule, at)
DO UPDATE SET runs = runs + excluded.runs, violations = violations + excluded.violations"""


class _Header(NamedTuple):
    delimiter: str
    line: int
    columns: list[str]


def read_counts(data: bytes, context: ReportContext) -> Iterator[Item]:
    header = _find_header(data)
    place = header.columns.index("date")
    order = column_order({cells[place].strip() for _, cells in _cells(data, header) if len(cells) > place})
    repo_of, whole = cache(context.repo_of), lru_cache(_REMEMBERED)(_whole)
    spellings: dict[str, str] = {}

    @lru_cache(_REMEMBERED)
    def time_of(cell: str) -> int:
        return context.time_of(read_serial(cell) or read_time(cell, order))

    def figures(row: dict[str, str]) -> tuple[str, str, int, int, int]:
        repo, rule, at = repo_of(row.get("repo")), _rule(row["rule"]), time_of(row["date"])
        runs, violations = whole(row.get("runs") or "1", "runs"), whole(row["violations"], "violations")
        if violations and not runs:
            raise Unreadable("this row has violations but no runs", "Correct one of them.")
        return spellings.setdefault(repo.lower(), repo), rule, at, runs, violations

    sums: dict[int, dict[str, str]] = {}
    is_whole = True
    # A million totals take a fifth of the memory in SQLite that they take in a dict.
    with closing(sqlite3.connect(":memory:")) as totals:
        totals.execute(_TOTALS)
        for line, row in _rows(data, header):
            try:
                if isinstance(row, Unreadable):
                    raise row
                if _is_sum(row["date"] or row["rule"]):
                    sums[line] = row
                else:
                    totals.execute(_ADD, figures(row))
            except Unreadable as fault:
                is_whole = False
                yield _bad_row(fault, context.path, line, row if isinstance(row, dict) else {})
        if is_whole and not totals.total_changes:
            raise Unreadable("this table has a header but no rows", "Export it again.")
        yield from starmap(Count, totals.execute("SELECT * FROM totals WHERE runs"))
        if is_whole and sums:
            [(violations,)] = totals.execute("SELECT sum(violations) FROM totals")
            yield from _wrong_sums(sums, violations, context.path)


@lru_cache(_REMEMBERED)
def _rule(cell: str) -> str:
    return checked_name(slugify(cell), "the rule")


@lru_cache(_REMEMBERED)
def _is_sum(label: str) -> bool:
    """Whether a row has a word such as Total in place of a date, or has neither date nor rule."""
    return not label or bool(_TOTAL.fullmatch(label))


def _wrong_sums(sums: dict[int, dict[str, str]], violations: int, path: str) -> Iterator[BadRecord]:
    """A total that the rows do not explain may hold violations that would otherwise be lost."""
    for line, row in sums.items():
        try:
            stated = _whole(row["violations"] or "0", "violations")
            is_labelled = any(map(_TOTAL.fullmatch, row.values()))
            if stated > violations or (0 < stated < violations and not is_labelled):
                cause = f"this looks like a total of {stated:,} violations, but the rows hold {violations:,}"
                raise Unreadable(cause, "Export all the rows, each with its date and rule.")
        except Unreadable as fault:
            yield _bad_row(fault, path, line, {})


def _bad_row(fault: Unreadable, path: str, line: int, row: dict[str, str]) -> BadRecord:
    rule = slugify(row.get("rule", ""))
    rules = (rule,) if re.search(r"[^\W\d]", rule) and rule.isprintable() and len(rule) <= MAX_NAME else ()
    return BadRecord(
        path,
        line,
        fault.cause,
        fault.fix,
        "fault",
        digest(row or line),
        rules,
        row.get("repo", ""),
        day_in(row.get("date", "")),
    )


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", "replace", newline="")


def _find_header(data: bytes) -> _Header:
    """The delimiter is whichever one splits a line near the top into the three required names."""
    for number, line in enumerate(islice(_lines(data), _TITLE_LINES), 1):
        for delimiter in ",;\t|":
            names = [_column(cell) for cell in line.split(delimiter)]
            if all(name in names for name in _REQUIRED):
                if twice := [name for name in _COLUMNS if names.count(name) > 1]:
                    raise Unreadable(f"the header has two {twice[0]} columns", "Remove or rename one.")
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                return _Header(delimiter, number, [_column(cell) for cell in cells])
    fix = "A counts table needs a header with date, rule and violations."
    raise Unreadable("this is not a report that govbot knows", fix)


@lru_cache(_REMEMBERED)
def _column(cell: str) -> str:
    name = cell.strip().strip("\"'").strip().lower()
    return _SPELLINGS.get(name, name)


def _cells(data: bytes, header: _Header) -> Iterator[tuple[int, list[str]]]:
    body = islice(_lines(data), header.line, None)
    reader = csv.reader(body, delimiter=header.delimiter, skipinitialspace=True, strict=False)
    try:
        for cells in reader:
            yield header.line + reader.line_num, cells
    except csv.Error as error:
        cause = f"line {header.line + reader.line_num} is not CSV: {error}"
        raise Unreadable(cause, "Export it again.") from None


def _rows(data: bytes, header: _Header) -> Iterator[tuple[int, dict[str, str] | Unreadable]]:
    columns, width = header.columns, len(header.columns)
    needed, blank = max(map(columns.index, _REQUIRED)) + 1, dict.fromkeys(_REQUIRED, "")
    for line, written in _cells(data, header):
        cells = list(map(str.strip, written))
        row = dict(zip(columns, cells, strict=False))
        row = row if len(cells) >= needed else blank | row
        is_header = _column(row["rule"]) == "rule" and list(map(_column, cells[:width])) == columns
        if is_header or not any(cells):
            continue
        if any(cells[width:]):
            fix = f"Put quotes around a value that holds {header.delimiter!r}."
            yield line, Unreadable("this row has more cells than the header", fix)
        elif len(cells) < needed and "\n" not in "".join(cells):
            fix = "Add the ones that are missing."
            yield line, Unreadable("this row has fewer cells than the header", fix)
        elif "\n" in row["date"] + row["rule"] + row["violations"]:
            yield line, Unreadable("a quote is never closed, and takes in later rows", "Close it.")
        elif not row["rule"] and not _is_sum(row["date"]):
            yield line, Unreadable("this row names no rule", "Add the rule, or remove the row.")
        else:
            yield line, row


def _whole(cell: str, column: str) -> int:
    if match := _WHOLE.fullmatch(cell):
        number = int(match[1])
    elif re.fullmatch(r"\d{1,3}[.,]000", cell):  # any other fraction could not be a count
        cause = f"{column} {cell!r} is ambiguous: the mark could group thousands or start a fraction"
        raise Unreadable(cause, "Write the number with digits only.")
    elif (match := _GROUPED.fullmatch(cell)) and len(cell) < 20:
        number = int(re.split(r"[.,]", cell.replace(match[1], ""))[0])
    elif re.fullmatch(r"\d(?:\.\d{1,15})?[eE]\+?\d\d?", cell) and float(cell).is_integer():
        number = int(float(cell))
    elif not cell:
        raise Unreadable(
            f"{column} is empty, which is not the same as 0", "Write the count, or drop the row."
        )
    else:
        raise Unreadable(f"{column} {shorten(cell, 40)!r} is not a whole number", "Write a count, such as 3.")
    if number > MAX_COUNT:
        raise Unreadable(f"{column} is more than {MAX_COUNT:,}", "Correct the count.")
    return number
