"""Reading dates as people spell them, and refusing the ones that could mean two days."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Literal
lazy import warnings

lazy from dateutil import parser

from govbot.errors import Unreadable

Order = Literal["day-first", "month-first"]

_EPOCH = date(1970, 1, 1)
SECONDS_A_DAY = 86_400
_YEAR_LAST = re.compile(r"(\d{1,2}) ?[./ -] ?(\d{1,2}) ?[./ -] ?(\d{4}|\d{2})(?![\d:])")
_SERIAL = re.compile(r"[4-6]\d{4}(?:[.,]\d+)?")  # 2009 to 2091, so that few other numbers pass for one
_SERIAL_ZERO = datetime(1899, 12, 30, tzinfo=UTC)
_ISO_FIX = "Write it as YYYY-MM-DD."
_LONGEST = 80
_PLAIN = str.maketrans({**dict.fromkeys('`*_"“”—', " "), **dict.fromkeys("–‑", "-"), "(": " ("})


def day_of(seconds: int) -> date:
    return _EPOCH + timedelta(seconds // SECONDS_A_DAY)


def read_time(text: str, order: Order | None = None) -> datetime:
    """The moment `text` names, in UTC. A time with no zone is taken to be in UTC."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _read_spelled(text.strip(), order)
    if not 1970 <= moment.year < 9000:
        raise Unreadable(f"{text!r} is not a plausible date", _ISO_FIX)
    if moment.tzinfo is UTC:
        return moment
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def read_serial(text: str) -> datetime | None:
    """The moment, if `text` is a spreadsheet's count of days, as a cell with no date format shows it."""
    if not _SERIAL.fullmatch(text):
        return None
    return _SERIAL_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * SECONDS_A_DAY))


def read_day(text: str) -> date:
    """The day at the start of `text`. A note may follow it."""
    words = [word for word in text.translate(_PLAIN).split() if word.lower() != "the"]
    failure = Unreadable(f"{text!r} is not a date", _ISO_FIX)
    for end in range(1, min(len(words), 6) + 1):
        try:
            return read_time(" ".join(words[:end]).rstrip(",;:.")).date()
        except AmbiguousDate:
            raise
        except Unreadable:
            continue
    raise failure


def column_order(cells: Iterable[str]) -> Order | None:
    """The order of day and month, where any cell of a column settles it."""
    shown: dict[Order, str] = {}
    for cell in cells:
        if match := _YEAR_LAST.match(cell):
            first, second = int(match[1]), int(match[2])
            if second <= 12 < first <= 31:
                shown.setdefault("day-first", cell)
            elif first <= 12 < second <= 31:
                shown.setdefault("month-first", cell)
    if len(shown) == 2:
        cause = f"{shown['day-first']!r} puts the day first but {shown['month-first']!r} the month"
        raise Unreadable(cause, "Write the dates as YYYY-MM-DD.")
    return next(iter(shown), None)


class AmbiguousDate(Unreadable):
    pass


def _read_spelled(text: str, order: Order | None) -> datetime:
    numeric = _YEAR_LAST.match(text)
    if numeric and order is None:
        first, second = int(numeric[1]), int(numeric[2])
        if first != second and max(first, second) <= 12:
            raise AmbiguousDate(f"{text!r} is ambiguous: the day or the month could come first", _ISO_FIX)
    day_first = bool(numeric) and order == "day-first"
    if len(text) <= _LONGEST:
        with suppress(ValueError, OverflowError, parser.UnknownTimezoneWarning), warnings.catch_warnings():
            warnings.simplefilter("error", parser.UnknownTimezoneWarning)
            # dateutil fills in what is missing, so two defaults show whether anything was.
            one, other = (
                parser.parse(text, default=datetime(year, month, month, tzinfo=UTC), dayfirst=day_first)
                for year, month in ((2000, 1), (2004, 3))
            )
            if one == other:
                return one.astimezone(UTC)  # which refuses an offset of a day or more
    raise Unreadable(f"{text!r} is not a date", _ISO_FIX)


def today() -> date:
    return datetime.now(UTC).date()
