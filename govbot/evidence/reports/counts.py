"""Reading a counts table as spreadsheets and people save it."""

import csv
import io
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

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


def read_counts(text: str, context: ReportContext) -> Iterator[Item]:
    delimiter, header_line, columns = _find_header(text)
    rows = list(_rows(text, delimiter, header_line, columns))
    sums = {line: row for line, row in rows if isinstance(row, dict) and _is_sum(row)}
    if len(rows) == len(sums):
        raise Unreadable("this table has a header but no rows", "Export it again.")
    order = column_order({row["date"] for _, row in rows if isinstance(row, dict)})

    @cache
    def time_of(cell: str) -> int:
        return context.time_of(read_serial(cell) or read_time(cell, order))

    totals: dict[tuple[str, str, int], Count] = {}
    is_whole = True
    for line, row in rows:
        if line in sums:
            continue
        try:
            if isinstance(row, Unreadable):
                raise row
            count = Count(
                context.repo_of(row.get("repo")),
                checked_name(slugify(row["rule"]), "the rule"),
                time_of(row["date"]),
                _whole(row.get("runs") or "1", "runs"),
                _whole(row["violations"], "violations"),
            )
            if count.violations and not count.runs:
                raise Unreadable("this row has violations but no runs", "Correct one of them.")
        except Unreadable as fault:
            is_whole = False
            yield _bad_row(fault, context.path, line, row if isinstance(row, dict) else {})
            continue
        total = totals.setdefault((count.repo.lower(), count.rule, count.at), count)
        if total is not count:
            total.runs += count.runs
            total.violations += count.violations
    yield from (count for count in totals.values() if count.runs)
    if is_whole:
        yield from _wrong_sums(sums, sum(count.violations for count in totals.values()), context.path)


def _is_sum(row: dict[str, str]) -> bool:
    """Whether it has a word such as Total in place of a date, or has neither date nor rule."""
    label = row["date"] or row["rule"]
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


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """The delimiter is whichever one splits a line near the top into the three required names."""
    for number, line in enumerate(islice(io.StringIO(text, newline=None), _TITLE_LINES), 1):
        for delimiter in ",;\t|":
            names = [_column(cell) for cell in line.split(delimiter)]
            if all(name in names for name in _REQUIRED):
                if twice := [name for name in _COLUMNS if names.count(name) > 1]:
                    raise Unreadable(f"the header has two {twice[0]} columns", "Remove or rename one.")
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                return delimiter, number, [_column(cell) for cell in cells]
    fix = "A counts table needs a header with date, rule and violations."
    raise Unreadable("this is not a report that govbot knows", fix)


def _column(cell: str) -> str:
    name = cell.strip().strip("\"'").strip().lower()
    return _SPELLINGS.get(name, name)


def _rows(
    text: str, delimiter: str, header_line: int, columns: list[str]
) -> Iterator[tuple[int, dict[str, str] | Unreadable]]:
    body = islice(io.StringIO(text, newline=""), header_line, None)
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=False)
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            line = header_line + reader.line_num
            if not any(cells) or [_column(cell) for cell in cells[: len(columns)]] == columns:
                continue
            row = dict.fromkeys(_REQUIRED, "") | dict(zip(columns, cells, strict=False))
            if any(cells[len(columns) :]):
                fix = f"Put quotes around a value that holds {delimiter!r}."
                yield line, Unreadable("this row has more cells than the header", fix)
            elif len(cells) <= max(map(columns.index, _REQUIRED)) and "\n" not in "".join(cells):
                yield (
                    line,
                    Unreadable("this row has fewer cells than the header", "Add the ones that are missing."),
                )
            elif any("\n" in row[name] for name in _REQUIRED):
                yield line, Unreadable("a quote is never closed, and takes in later rows", "Close it.")
            elif not row["rule"] and not _is_sum(row):
                yield line, Unreadable("this row names no rule", "Add the rule, or remove the row.")
            else:
                yield line, row
    except csv.Error as error:
        raise Unreadable(
            f"line {header_line + reader.line_num} is not CSV: {error}", "Export it again."
        ) from None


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
