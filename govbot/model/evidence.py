"""Runs of a checker, and what they add up to for one rule."""

from datetime import date
from typing import Literal, NamedTuple

from msgspec import Struct

Verdict = Literal["pass", "fail", "not_applicable", "abstain", "error", "not_evaluated"]
Origin = Literal["live", "inferred", "replayed", "selftest"]


class Result(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """One rule's result in one run, kept only where it is more than a plain pass."""

    rule: str
    verdict: Verdict
    violations: int = 0
    waived: int = 0
    suppressed: int = 0
    detail: str = ""


class Checklist(Struct, frozen=True, cache_hash=True, omit_defaults=True):
    """What a run checked. Runs share these, since a repository's list rarely changes.

    With a `tool`, the ids are that tool's own, and one that ends in `*` stands for all that start so.
    """

    ids: tuple[str, ...]
    origin: Origin = "live"
    tool: str = ""
    definitions: tuple[tuple[str, str], ...] = ()  # slugs, each with the digest of the check that ran


class Run(Struct, gc=False):
    repo: str
    run_id: str
    at: int  # seconds since the epoch
    checklist: Checklist
    results: tuple[Result, ...] = ()
    version: str = ""
    subject: str = ""  # what was judged, such as `git:SHA`


class Count(Struct, gc=False):
    """A counts table's figures for one rule and time."""

    repo: str
    rule: str
    at: int
    runs: int
    violations: int


class RunGroup(NamedTuple):
    """Runs of one day that are alike in all that the lifecycle reads."""

    day: date
    checklist: Checklist
    version: str
    results: tuple[Result, ...]
    runs: int
    latest: int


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

    @property
    def clean(self) -> int:
        return self.passes + self.inferred + self.replayed

    @property
    def observed(self) -> bool:
        return bool(self.passes or self.fails or self.not_applicable or self.clean or self.out_of_scope)


class Evidence(Struct, gc=False):
    """All that is known of one rule's runs up to the as-of day, oldest day first."""

    days: list[Day] = []
    first_live: date | None = None
    selftest: bool | None = None  # whether its latest self-test passed
    tools_seen: dict[str, date] = {}  # each tool's last healthy run, if the rule names several
    last_fired_at: int = 0  # seconds since the epoch
    last_unread: date | None = None  # the day of a commit that could not be replayed
    current: list[Day] | None = (
        None  # the days that speak for today's check, if replays reach past its change
    )


class Violation(Struct, frozen=True):
    at: int
    violations: int
    waived: int
    subject: str
    detail: str
    origin: Origin
