"""Quarters, which need not start in January."""

from datetime import date

from dateutil.relativedelta import relativedelta

QUARTER = relativedelta(months=3)


def quarter_start(day: date, first_month: int) -> date:
    return day + relativedelta(day=1, months=-((day.month - first_month) % 3))


def quarter_name(day: date, first_month: int) -> str:
    """The year is the one in which that year's first quarter began."""
    return f"{day.year - (day.month < first_month)}-Q{(day.month - first_month) % 12 // 3 + 1}"
