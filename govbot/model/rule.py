"""Rules and pinned policies, as compiled from a repository's files."""

from datetime import date
from typing import Any, Literal

from msgspec import Struct

from govbot.model.errors import Problem

Severity = Literal["block", "warn", "info"]
SEVERITIES: tuple[Severity, ...] = ("block", "warn", "info")
CATEGORIES = ("startup", "forbidden", "definition_of_done", "uncertainty", "approval", "convention")

Argument = str | tuple[str, ...]


def is_below(severity: Severity, other: Severity) -> bool:
    return SEVERITIES.index(severity) > SEVERITIES.index(other)


class Pin(Struct, frozen=True):
    """A policy value that a rule reads, and the policy version it came from."""

    value: Any
    version: str


class Rule(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the files say of one rule. Defaults that need git or the store are in its `Status`."""

    slug: str
    category: str | None
    severity: Severity
    check: str | None
    stated_in: tuple[str, ...] = ()  # the instruction files whose words `description` quotes
    arguments: dict[str, Argument] = {}
    code: str = ""  # a digest of the files behind a check of the project's own
    notes: dict[str, str] = {}
    pinned: dict[str, Pin] = {}
    reported_as: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    deterrent: bool = False
    covers: Literal["whole", "part"] = "whole"  # how much of the instruction its check sees
    owner: str | None = None
    created_at: date | None = None
    expires_at: date | None = None
    reviewed_at: date | None = None
    review_reason: str | None = None
    lowered_from: Severity | None = None
    description: str = ""

    @property
    def has_check(self) -> bool:
        return self.check not in (None, "judgement")


class Policy(Struct, frozen=True, kw_only=True):
    """One policy file. `values` is nested as written, and its fractions are exact `Decimal`s."""

    name: str
    path: str
    version: str | None
    owner: str | None
    values: dict[str, Any]
    decision: Any = None


class Place(Struct, frozen=True, array_like=True):
    path: str
    line: int


class RuleSet(Struct, frozen=True, kw_only=True):
    """A repository's rules in file order. Those named in `faulty` could be read only in part."""

    rules: tuple[Rule, ...] = ()
    places: dict[str, Place] = {}
    policies: dict[str, Policy] = {}
    problems: tuple[Problem, ...] = ()
    faulty: frozenset[str] = frozenset()
    templates: dict[str, str] = {}  # by slug, each description that reads a pinned value, as it is written
    offered: frozenset[str] = frozenset()  # a digest of each instruction that `adopt` once wrote an entry for

    @property
    def faults(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.level == "fault"]
