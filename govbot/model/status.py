"""Where a rule stands on a given day, and what govbot proposes."""

from datetime import date
from typing import Literal, NamedTuple

from msgspec import Struct

from govbot.model.evidence import Evidence
from govbot.model.history import Action, Life
from govbot.model.rule import Rule, Severity
from govbot.model.statement import Statement

Flag = Literal[
    "relapsed",
    "expired",
    "expiring",
    "silent",
    "noisy",
    "broken",
    "unobserved",
    "unmeasured",
    "unowned",
    "withheld",
    "reworded",
    "partial",
]


class Status(Struct, kw_only=True, gc=False):
    repo: str
    slug: str
    category: str | None
    severity: Severity | None  # None where only reports name the rule
    owner: str | None
    stated_in: tuple[str, ...]
    withheld_since: date | None
    created_at: date | None
    expires_at: date | None
    reviewed_at: date | None
    last_fired: date | None
    last_observed: date | None
    quiet_since: date | None
    quiet_days: int
    quiet_runs: int
    quiet_inferred: int
    quiet_replayed: int
    violations_90d: int
    waived_90d: int
    runs_90d: int
    can_fire: bool  # it has fired, had a finding suppressed or passed a self-test
    weeks: str  # a character for each of the last 13 weeks
    flags: list[Flag]
    due: bool
    proposal: Action | None
    reason: str


class Trial(NamedTuple):
    """A rule's time at info, and for one with `stated_in`, without its words."""

    since: date
    days: int  # covered and quiet
    runs: int


class Standing(Struct, gc=False):
    """A rule's status beside everything it was worked out from."""

    rule: Rule
    life: Life
    evidence: Evidence
    status: Status
    statement: Statement | None = None
    trial: Trial | None = None


class Totals(Struct, array_like=True):
    rules: int = 0
    due: int = 0
    silent: int = 0
    unobserved: int = 0
    broken: int = 0


class Brief(Struct, array_like=True, gc=False):
    """The part of a status that is pooled."""

    slug: str
    flags: list[Flag]
    runs_90d: int
    violations_90d: int


class Pool(Struct, gc=False):
    """The recent evidence for one slug across the repositories that have it. It names none of them."""

    repos: int = 0
    firing: int = 0
    silent: int = 0
    runs: int = 0
    violations: int = 0
