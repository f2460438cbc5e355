"""Where a rule stands on a given day, what that is worked out from, and narrowing a list of those."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Literal, NamedTuple

from msgspec import Struct

from govbot.evidence.days import RunDay, Tabled
from govbot.evidence.runs import Origin
from govbot.rules.comparison import Comparison
from govbot.rules.history import Action, Life
from govbot.rules.outdated import Outdated, Renames
from govbot.rules.rule import IdleGlob, Rule, Severity, Statement


class Day(Struct, gc=False):
    """One rule's results on one day. `passes` are live; `inferred` and `replayed` are passes too."""

    day: date
    passes: int = 0
    inferred: int = 0
    replayed: int = 0
    fails: int = 0
    not_applicable: int = 0
    out_of_scope: int = 0  # not_applicable, but inferred or replayed
    errors: int = 0
    violations: int = 0
    waived: int = 0
    suppressed: int = 0
    abstained: int = 0
    agents: int = 0  # how many of the clean runs were agents'
    clean_runs: int = 0  # which of the day's runs they were, as bits

    @property
    def clean(self) -> int:
        return self.passes + self.inferred + self.replayed

    @property
    def observed(self) -> bool:
        return bool(self.passes or self.fails or self.not_applicable or self.clean or self.out_of_scope)


class Evidence(Struct, gc=False):
    """All that is known of one rule's runs up to the as-of day, oldest day first."""

    days: list[Day] = []
    current: list[Day] | None = None  # those that speak for today's check, if replays reach past its change
    recorded: Mapping[date, RunDay] = {}
    tabled: list[Tabled] = []
    first_live: date | None = None
    selftest: bool | None = None  # whether its latest self-test passed
    fired_as_it_is: date | None = None  # when today's definition last fired, or had a finding suppressed
    places: set[str] = set()  # where it did
    last_fired_at: int = 0  # seconds since the epoch
    error: str = ""  # the latest one's cause
    tools_seen: dict[str, date] = {}  # each tool's last healthy run, if the rule names several
    last_unread: date | None = None  # the day of a commit that could not be replayed


class PastViolation(Struct, frozen=True):
    at: int
    violations: int
    waived: int
    subject: str
    detail: str
    origin: Origin
    run: str  # its id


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
    "ineffective",
    "stale",
    "duplicate",
]
# These make a rule due, unless it was reviewed not long ago.
SETTLED_BY_REVIEW = frozenset({"silent", "noisy", "ineffective", "stale", "duplicate"})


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
    agent_runs: int
    violations_90d: int
    waived_90d: int
    runs_90d: int
    can_fire: bool  # today's definition has fired, had a finding suppressed or passed a self-test
    weeks: str  # a character for each of the last 13 weeks
    flags: list[Flag]
    due: bool
    proposal: Action | None
    reason: str
    held: str | None = None  # why its silence is not acted on, and what would settle that


class Trial(NamedTuple):
    """A rule's time at info, and for one with `stated_in`, without its words."""

    since: date
    days: int  # covered and quiet
    runs: int
    agent_runs: int


class TrackedRule(Struct, gc=False):
    """A rule's status beside everything it was worked out from."""

    rule: Rule
    life: Life
    evidence: Evidence
    status: Status
    statement: Statement | None = None
    trial: Trial | None = None
    idle_globs: Sequence[IdleGlob] = ()
    outdated: Outdated | None = None
    comparison: Comparison | None = None
    because: str = ""  # the reason for its proposal, were it due
    breakage: str = ""  # why its check is broken, if it is
    waits: bool = False  # for a doubt or a fault to be settled, and would then be weakened

    @property
    def moves(self) -> tuple[tuple[str, ...], ...]:
        """Each glob whose files were renamed, and then those that a review would put in its place."""
        return tuple(dict.fromkeys((one.glob, *one.corrected) for one in self.idle_globs if one.moved_to))

    @property
    def corrections(self) -> tuple[Renames, tuple[str, ...]]:
        """What a keep does to its words: the paths that it corrects, and the files that lose a copy."""
        outdated = self.outdated
        return (outdated.renames, tuple(place.path for place in outdated.copies)) if outdated else ((), ())


class Totals(Struct, array_like=True):
    rules: int = 0
    due: int = 0
    silent: int = 0
    unobserved: int = 0
    broken: int = 0


class PooledStatus(Struct, array_like=True, gc=False):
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


class Filter(Struct, frozen=True, kw_only=True):
    """A rule must meet every part that is set, by any one of that part's values."""

    owners: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    severities: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    repos: tuple[str, ...] = ()
    due: bool = False

    def apply(self, statuses: list[Status]) -> list[Status]:
        if self.owners:
            owners = {f"@{owner.lower().lstrip('@')}" for owner in self.owners}
            statuses = [status for status in statuses if (status.owner or "").lower() in owners]
        if flags := set(self.flags):
            statuses = [status for status in statuses if not flags.isdisjoint(status.flags)]
        if self.severities:
            statuses = [status for status in statuses if status.severity in self.severities]
        if self.categories:
            statuses = [status for status in statuses if status.category in self.categories]
        if self.repos:
            statuses = [status for status in statuses if status.repo in self.repos]
        return [status for status in statuses if status.due] if self.due else statuses
