"""The firing chart."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import ceil

from textual.content import Content
from textual.widget import Widget

from govbot.lifecycle.measure import CLEAN, ERRORED, NO_DATA
from govbot.text import plural
from govbot.tui.text import joined
from govbot.tui.themes import BAD, FAINT, GOOD, MUTED, NOTABLE, WARNING
from govbot.tui.views.chart import STATES, Bar, Event, State, bars
from govbot.tui.views.detail import Detail

SPANS = (30, 90, 365)

_LOOKS: dict[State, tuple[str, str]] = {
    "violated": ("█", BAD),
    "errors": (ERRORED, f"bold {WARNING}"),
    "clean": (CLEAN, f"bold {GOOD}"),
    "no data": (NO_DATA, MUTED),
}
_LETTERS: dict[Event, str] = {"check changed": "C", "policy changed": "P", "reviewed": "R"}
_SEVERAL = "*"
_EIGHTHS = " ▁▂▃▄▅▆▇█"
_LOWEST_BAR = 3  # eighths; any less looks like the mark of a clean day
_ROWS_OF_TEXT = 4
_DATE_WIDTH = 16


class Chart(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.span = SPANS[1]
        self.detail: Detail | None = None

    def show(self, detail: Detail | None) -> None:
        self.detail = detail
        self.border_title = f"{_total(detail, self.span) if detail else 'Violations'}, last {self.span} days"
        self.refresh()

    def next_span(self) -> None:
        self.span = SPANS[(SPANS.index(self.span) + 1) % len(SPANS)]
        self.show(self.detail)

    def render(self) -> Content:
        if not self.detail:
            return Content()
        tracked, day = self.detail.tracked, self.detail.day
        margin = len(f"{sum(one.violations for one in tracked.evidence.days):,}") + 1
        room = max(self.size.width - margin, 1)
        days_each = ceil(self.span / room)
        drawn = bars(tracked, day, self.span, days_each)
        # Each column shows the bar that it falls in, so the chart fills any width.
        places = [column * len(drawn) // room for column in range(room)]
        columns = [
            drawn[place] if at == 0 or places[at - 1] != place else drawn[place]._replace(events=set())
            for at, place in enumerate(places)
        ]
        height, most = max(self.size.height - _ROWS_OF_TEXT, 1), max(bar.violations for bar in drawn)
        scale = [f"{most:,}" if most else "", *[""] * (height + 1)]
        rows = [*_plot(columns, most, height), _events(columns), _dates(columns, str(day))]
        plot = (
            Content.styled(label.ljust(margin), MUTED) + row for label, row in zip(scale, rows, strict=True)
        )
        return Content("\n").join([*plot, *_legend(drawn, days_each)])


def _total(detail: Detail, span: int) -> str:
    days = (one for one in detail.tracked.evidence.days if (detail.day - one.day).days < span)
    return plural(sum(one.violations for one in days), "violation")


def _plot(columns: Sequence[Bar], most: int, height: int) -> Iterator[Content]:
    for row in reversed(range(height)):
        yield Content.assemble(*(_cell(bar, most, height, row) for bar in columns)).simplify()


def _cell(bar: Bar, most: int, height: int, row: int) -> tuple[str, str]:
    if bar.state == "violated":
        top = max(ceil(bar.violations * height * 8 / max(most, 1)), _LOWEST_BAR)
        if top > row * 8:
            return _EIGHTHS[min(top - row * 8, 8)], BAD
    elif not row:
        return _LOOKS[bar.state]
    return ("╎", NOTABLE) if bar.events else (" ", BAD)


def _events(columns: Sequence[Bar]) -> Content:
    def mark(events: set[Event]) -> tuple[str, str]:
        if not events:
            return "─", FAINT
        return _SEVERAL if len(events) > 1 else _LETTERS[min(events)], f"bold {NOTABLE}"

    return Content.assemble(*(mark(bar.events) for bar in columns)).simplify()


def _dates(columns: Sequence[Bar], last: str) -> Content:
    room = len(columns) - len(last)
    starts = range(0, room - _DATE_WIDTH + 4, _DATE_WIDTH)
    earlier = "".join(f"╵{columns[start].first}".ljust(_DATE_WIDTH) for start in starts)
    return Content.styled(f"{earlier.rstrip().ljust(room - 1)}{last}╵", MUTED)


def _legend(drawn: Sequence[Bar], days_each: int) -> Iterator[Content]:
    days = Counter(state for bar in drawn for state in bar.states)
    states = (Content.assemble(_LOOKS[state], f" {state} {days[state]}") for state in STATES)
    yield joined([Content.styled("Days:", MUTED), *states], "  ")
    letters = {letter: str(event) for event, letter in _LETTERS.items()}
    if any(len(bar.events) > 1 for bar in drawn):
        letters[_SEVERAL] = "several"
    keys = (Content.assemble((key, f"bold {NOTABLE}"), (f" {name}", MUTED)) for key, name in letters.items())
    yield joined([*keys, Content.styled(f"{plural(days_each, 'day')} per bar", MUTED)], "  ")
