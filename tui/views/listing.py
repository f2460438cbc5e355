"""Searching, filtering and sorting the rules on a board."""

from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from govbot.lifecycle.status import Filter, Status
from govbot.rules.rule import SEVERITIES
from govbot.tui.views.board import ON_TRIAL, Board, is_on_trial
from govbot.tui.views.search import search

URGENCY = "most urgent"
_RANKS = {severity: rank for rank, severity in enumerate((*SEVERITIES, None))}

# One plain value each: other threads wait for a sort, and comparing tuples takes many times as long.
ORDERS: dict[str, Callable[[Status], Any] | None] = {
    URGENCY: None,
    "soonest expiry": lambda status: (status.expires_at or date.max).toordinal(),
    "most quiet days": lambda status: -status.quiet_days,
    "most violations": lambda status: -status.violations_90d,
    "highest severity": lambda status: _RANKS[status.severity],
    "rule name": lambda status: status.slug,
    "owner": lambda status: (status.owner or "~").lower(),
    "repository": lambda status: status.repo,
}
_FIELDS = {
    "flag": "flags",
    "severity": "severities",
    "owner": "owners",
    "category": "categories",
    "repository": "repos",
}


class Facet(NamedTuple):
    """One thing to filter by, such as the flag `silent`."""

    kind: str
    value: str = ""

    def __str__(self) -> str:
        return f"{self.kind} {self.value}".strip()


DUE, MINE, TRIAL = Facet("due"), Facet("mine"), Facet(ON_TRIAL)


class View(Struct, frozen=True):
    search: str = ""
    facets: tuple[Facet, ...] = ()
    order: str = URGENCY
    backwards: bool = False

    def toggled(self, facet: Facet) -> View:
        others = tuple(chosen for chosen in self.facets if chosen != facet)
        return replace(self, facets=others if facet in self.facets else (*others, facet))

    def sorted_by(self, order: str) -> View:
        """Choosing the same order again turns it round."""
        return replace(self, order=order, backwards=order == self.order and not self.backwards)


def arrange(board: Board, view: View, me: tuple[str, ...]) -> list[Status]:
    values = {
        field: tuple(facet.value for facet in view.facets if facet.kind == kind)
        for kind, field in _FIELDS.items()
    }
    statuses = Filter(**values, due=DUE in view.facets).apply(board.statuses)
    if MINE in view.facets:
        statuses = Filter(owners=me).apply(statuses)
    if TRIAL in view.facets:
        statuses = list(filter(is_on_trial, statuses))
    statuses = search(board, statuses, view.search)
    if key := ORDERS[view.order]:
        statuses = sorted(statuses, key=key)
    return statuses[::-1] if view.backwards else statuses


def facet_counts(board: Board, me: tuple[str, ...]) -> dict[Facet, int | None]:
    """Everything there is to filter by, and how many rules have it."""
    statuses = board.statuses
    found: dict[str, Iterable[str | None]] = {
        "flag": (flag for status in statuses for flag in status.flags),
        "severity": (status.severity for status in statuses),
        "owner": (status.owner for status in statuses),
        "category": (status.category for status in statuses),
        "repository": (status.repo for status in statuses),
    }
    mine = len(Filter(owners=me).apply(statuses)) if me else None
    counts = {MINE: mine, DUE: board.totals.due, TRIAL: board.on_trial}
    for kind, values in found.items():
        tally = Counter(filter(None, values))
        counts |= {Facet(kind, value): tally[value] for value in sorted(tally)}
    return counts


def read_owners(text: str) -> tuple[str, ...]:
    return tuple(f"@{name.lstrip('@')}" for name in text.replace(",", " ").split() if name.strip("@"))
