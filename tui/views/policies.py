"""Pinned values, with how often the rules that read them fired around each change."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from typing import NamedTuple

from govbot.lifecycle.fleet import stored_rules
from govbot.lifecycle.status import TrackedRule
from govbot.rules.comparison import Rate
from govbot.rules.history import ValueChange
from govbot.rules.pinned import PolicyView, ValueView
from govbot.store.database import Store
from govbot.tui.views.board import Board
from govbot.tui.views.detail import policies_of


class Rates(NamedTuple):
    slug: str
    before: Rate
    after: Rate


class Pinned(NamedTuple):
    policy: PolicyView
    value: ValueView
    history: list[tuple[ValueChange, list[Rates]]]  # oldest first


def pinned_values(store: Store, board: Board, repo: str) -> list[Pinned]:
    policies, here = policies_of(store, board, repo), board.work_tree(repo)
    if not policies:
        return []
    tracked = here.tracked_rules if here else stored_rules(store, repo, board.day)[1]
    rules, window = {one.rule.slug: one for one in tracked}, timedelta(board.limits(repo).window_days)
    return [
        Pinned(policy, value, list(_history(value, rules, window)))
        for policy in policies
        for value in policy.values
    ]


def _history(
    value: ValueView, rules: Mapping[str, TrackedRule], window: timedelta
) -> Iterator[tuple[ValueChange, list[Rates]]]:
    """Each side of a change stops at the next change, so that it measures one setting."""
    days = [date.min, *(change.day for change in value.changes), date.max]
    readers = [rules[slug] for slug in value.rules if slug in rules and rules[slug].evidence.days]
    for previous, change, following in zip(days, value.changes, days[2:], strict=False):
        day, reach = change.day, window + timedelta(1)
        start, end = max(previous, day - reach), min(following, day + reach)
        is_measured = change.commit and change.old is not None and change.new is not None
        rates = (Rates(one.rule.slug, _rate(one, start, day), _rate(one, day, end)) for one in readers)
        yield change, list(rates) if is_measured else []


def _rate(tracked: TrackedRule, start: date, end: date) -> Rate:
    """Of the days between these two. The day of a change has runs of both settings."""
    days = [day for day in tracked.evidence.days if start < day.day < end and _counts(tracked, day.day)]
    return Rate(sum(day.fails for day in days), sum(day.fails + day.clean for day in days))


def _counts(tracked: TrackedRule, day: date) -> bool:
    """A replay uses today's check, so it says nothing about the value that stood before."""
    recorded, changed = tracked.evidence.recorded.get(day), tracked.life.definitions[-1].day
    return day > changed or not recorded or {via for via, _, _ in recorded.sources} != {"replays"}
