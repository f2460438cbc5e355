"""The quarterly report."""

from datetime import date

from msgspec import Struct

from govbot.model.history import Action
from govbot.model.rule import Severity
from govbot.model.status import Flag, Pool


class RuleLine(Struct, kw_only=True):
    slug: str
    owner: str | None
    severity: Severity
    expires_at: date | None
    runs: int  # in the quarter, as are the next four
    indirect_runs: int
    violations: int
    waived: int
    errors: int
    quiet_days: int
    weeks: str
    flags: list[Flag]
    proposal: Action | None
    change: Action | None  # what the prune does to it
    spared: str  # why the prune leaves it alone, if something is in the way
    reason: str
    words: int
    pool: Pool | None = None


class Lowered(Struct):
    slug: str
    day: date
    outcome: str


class Upcoming(Struct):
    week: date  # its Monday
    owner: str | None
    slugs: list[str]


class PruneReport(Struct, kw_only=True):
    repo: str
    quarter: str
    since: date
    as_of: date
    budget: int
    size: int
    size_after: int
    added: int
    removed: int
    sizes: list[tuple[date, int]]  # month by month, for a year
    words: int
    words_removed: int
    rules: list[RuleLine]
    duplicates: list[list[str]]
    kept_without_firing: list[str]
    unowned: list[str]
    lowered: list[Lowered]
    upcoming: list[Upcoming]
