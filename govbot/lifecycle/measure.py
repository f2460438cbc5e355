"""One rule's figures: how long it has been quiet, and how often it ran and fired."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from govbot.lifecycle.status import Day
from govbot.settings.keys import Lifecycle

WEEKS = 13
_STRIP_DAYS = WEEKS * 7
NO_DATA, ERRORED, CLEAN = "·", "x", "_"
BARS = "▂▃▅▆█"
LEGEND = f"{BARS[0]}{BARS[2]}{BARS[-1]} violations, {CLEAN} none, {ERRORED} check errors, {NO_DATA} no data"


class Figures(Struct, gc=False):
    last_fired: date | None = None
    last_observed: date | None = None
    quiet_since: date | None = None
    quiet_days: int = 0
    live: int = 0
    inferred: int = 0
    replayed: int = 0
    agents: int = 0
    violations: int = 0
    waived: int = 0
    runs: int = 0
    fails: int = 0  # of those runs
    only_errors: bool = False  # on the latest day on which it had something to judge
    undecided: int = 0  # recent errors and abstentions
    decided: int = 0  # passes and fails of the same days
    weeks: str = ""


def since_written(days: list[Day], created_at: date | None) -> list[Day]:
    """The days without indirect passes from before the rule existed, when nobody was obeying it."""
    start = created_at or date.max
    if not days or days[0].day >= start:
        return days
    return [_only_live(day) if day.day < start else day for day in days]


def _only_live(day: Day) -> Day:
    agents, runs = (day.agents, day.clean_runs) if day.passes else (0, 0)
    return replace(
        day, inferred=0, replayed=0, out_of_scope=0, agents=min(agents, day.passes), clean_runs=runs
    )


def measure(days: Sequence[Day], changed: date | None, as_of: date, limits: Lifecycle) -> Figures:
    """One pass from the newest day back, which stops once older days can change nothing.

    It is a single loop because a fleet runs it for millions of rule-days.
    """
    figures = Figures()
    today = as_of.toordinal()
    broken_days, window_days, gap_days = limits.broken_days, limits.window_days, limits.gap_days
    restart = changed.toordinal() if changed else 0  # the quiet period begins the day after
    later = 0  # the observed day seen just before this one, so the next one in time
    settled = False
    fired, marks = [0] * WEEKS, [NO_DATA] * WEEKS
    for day in reversed(days):
        number = day.day.toordinal()
        age = today - number
        decided = day.passes + day.inferred + day.replayed + day.fails
        if not settled and (decided or day.errors):
            figures.only_errors, settled = not decided, True
        if age < broken_days:
            figures.undecided += day.errors + day.abstained
            figures.decided += decided
        if age < window_days:
            figures.runs += decided
        if day.fails:
            if not figures.last_fired:
                figures.last_fired, restart = day.day, max(restart, number)
            if age < window_days:
                figures.fails += day.fails
                figures.violations += day.violations
                figures.waived += day.waived
            if age < _STRIP_DAYS:
                fired[age // 7] += day.violations
        if not (decided or day.not_applicable or day.out_of_scope):
            if day.errors and age < _STRIP_DAYS and marks[age // 7] == NO_DATA:
                marks[age // 7] = ERRORED
            continue
        if age < _STRIP_DAYS:
            marks[age // 7] = CLEAN
        if not later:
            figures.last_observed = day.day
        elif later > restart and later - number <= gap_days:
            figures.quiet_days += later - (number if number > restart else restart) - 1
        if number > restart:
            figures.quiet_days += 1
            figures.live += day.passes
            figures.inferred += day.inferred
            figures.replayed += day.replayed
            figures.agents += day.agents
            figures.quiet_since = day.day
        elif age >= window_days and age >= _STRIP_DAYS and figures.last_fired:
            break
        later = number
    if restart:
        figures.quiet_since = date.fromordinal(restart + 1)
    figures.weeks = _strip(tuple(fired), tuple(marks))
    return figures


@lru_cache(maxsize=4_096)
def _strip(fired: tuple[int, ...], marks: tuple[str, ...]) -> str:
    most = max(fired)
    bars = [BARS[(n * len(BARS) - 1) // most] if n else mark for n, mark in zip(fired, marks, strict=True)]
    return "".join(reversed(bars))


def gaps(days: Sequence[Day], since: date, as_of: date, limits: Lifecycle) -> Iterator[tuple[date, date]]:
    """The stretches from `since` on that were too long without a run to count as covered."""
    observed = [day.day for day in days if day.observed]
    for earlier, later in pairwise([*observed, as_of]):
        if (later - earlier).days > limits.gap_days and later > since:
            last = later if later > observed[-1] else later - timedelta(1)
            yield max(since, earlier + timedelta(1)), last
