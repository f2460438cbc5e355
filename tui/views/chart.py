"""A rule's days, gathered into the bars of its firing chart."""

from datetime import date, timedelta
from typing import Literal, NamedTuple

from govbot.lifecycle.status import Day, TrackedRule

State = Literal["violated", "errors", "clean", "no data"]
Event = Literal["check changed", "policy changed", "reviewed"]

# A bar shows the first of these that any of its days has, so a clean day never hides a broken one.
STATES: tuple[State, ...] = ("violated", "errors", "clean", "no data")


class Bar(NamedTuple):
    first: date
    states: list[State]  # of each day
    violations: int
    events: set[Event]

    @property
    def state(self) -> State:
        return min(self.states, key=STATES.index)


def bars(tracked: TrackedRule, last: date, span: int, days_each: int) -> list[Bar]:
    """Oldest first. Where the span does not divide evenly, the oldest bar is the short one."""
    tallies, events = {day.day: day for day in tracked.evidence.days}, _events(tracked)
    days = [last - timedelta(back) for back in range(span)]
    groups = (days[start : start + days_each] for start in reversed(range(0, span, days_each)))
    return [
        Bar(
            group[-1],
            [_state(tallies.get(day)) for day in group],
            sum(tallies[day].violations for day in group if day in tallies),
            {event for day, event in events if day in group},
        )
        for group in groups
    ]


def _state(day: Day | None) -> State:
    if day and day.observed:
        return "violated" if day.fails else "clean"
    return "errors" if day and day.errors else "no data"


def _events(tracked: TrackedRule) -> list[tuple[date, Event]]:
    life = tracked.life
    events: list[tuple[date, Event]] = [
        (change.day, "policy changed" if change.policy else "check changed")
        for change in life.definitions[1:]
    ]
    reviews = (tracked.rule.reviewed_at, *(past.decision.day for past in life.decisions))
    events += ((day, "reviewed") for day in reviews if day)
    return events
