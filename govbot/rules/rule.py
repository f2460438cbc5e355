"""Rules as they are compiled from a repository's files, and where their words stand."""

from datetime import date, timedelta
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from govbot.errors import Problem
from govbot.policies.load import Pin, PolicyFile
from govbot.settings.keys import Lifecycle

Severity = Literal["block", "warn", "info"]
SEVERITIES: tuple[Severity, ...] = ("block", "warn", "info")
CATEGORIES = ("startup", "forbidden", "definition_of_done", "uncertainty", "approval", "convention")

ArgumentValue = str | tuple[str, ...]


def is_below(severity: Severity, other: Severity) -> bool:
    return SEVERITIES.index(severity) > SEVERITIES.index(other)


class Rule(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the files say of one rule. Defaults that need git or the store are in its `Status`."""

    slug: str
    category: str | None
    severity: Severity
    check: str | None
    stated_in: tuple[str, ...] = ()  # the instruction files whose words `description` quotes
    arguments: dict[str, ArgumentValue] = {}
    code: str = ""  # a digest of the files behind a check of the project's own
    notes: dict[str, str] = {}
    pinned: dict[str, Pin] = {}
    reported_as: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()  # globs of more files that its check rests on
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

    def impossible_dates(self, today: date, limits: Lifecycle) -> list[str]:
        """The fields whose dates would keep it from coming due. It may be tomorrow where its writer is."""
        names, farthest = [], max(limits.farthest_days, limits.term_days)
        if self.created_at and (self.created_at - today).days > 1:
            names.append("created_at")
        if self.reviewed_at and (self.reviewed_at - today).days > 1:
            names.append("reviewed_at")
        if self.expires_at and (self.expires_at - today).days > farthest + 1:
            names.append("expires_at")
        return names

    def believed(self, today: date, limits: Lifecycle) -> Rule:
        impossible = self.impossible_dates(today, limits)
        return replace(self, **dict.fromkeys(impossible)) if impossible else self

    def expiry(self, created_at: date | None, term_days: int) -> date | None:
        start = self.reviewed_at or created_at
        return self.expires_at or (start + timedelta(term_days) if start else None)


class Place(Struct, frozen=True, array_like=True):
    path: str
    line: int


class RuleSet(Struct, frozen=True, kw_only=True):
    """A repository's rules in file order. Those named in `faulty` could be read only in part."""

    rules: tuple[Rule, ...] = ()
    places: dict[str, Place] = {}
    policies: dict[str, PolicyFile] = {}
    problems: tuple[Problem, ...] = ()
    faulty: frozenset[str] = frozenset()
    templates: dict[str, str] = {}  # by slug, each description that reads a pinned value, as it is written
    supports: dict[str, str] = {}  # by slug, a digest of the other files that its check rests on
    offered: frozenset[str] = frozenset()  # a digest of each instruction that `adopt` once wrote an entry for

    @property
    def faults(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.level == "fault"]


class IdleGlob(Struct, frozen=True, kw_only=True):
    """A glob of a rule's scope that matches no file, or has lost most of its files to a rename."""

    argument: str
    glob: str
    fate: Literal["never there", "removed", "renamed"] = "never there"
    moved_to: str = ""  # the glob that now matches its files
    has_rest: bool = False  # it still matches the few that were left behind
    has_case: bool = False  # one that must fail changes a file that it matches

    @property
    def corrected(self) -> tuple[str, ...]:
        return (self.glob, self.moved_to) if self.has_rest else (self.moved_to,)


class Removal(Struct, frozen=True, array_like=True):
    """Words that left a file, and the last version of it that had them."""

    path: str
    blob: str
    gist: str
    earlier: tuple[str, ...] = ()  # the versions from before its neighbours were removed


class Statement(Struct, kw_only=True, omit_defaults=True):
    """What the instruction files say of a rule that has `stated_in`."""

    places: tuple[Place, ...] = ()  # the passages that are the rule's own
    reworded: bool = False  # or moved, so that the entry is out of date
    words: str = ""  # as they now stand, if they were reworded
    quoted: str = ""  # the part of the entry that quotes them, if notes follow it
    has_wrong_value: bool = False  # they disagree with a pinned value
    withheld_since: date | None = None
    removals: tuple[Removal, ...] = ()
    generated: tuple[str, ...] = ()  # the files in which another tool repeats them
    obstacle: Problem | None = None  # why govbot cannot take them out
    is_echoed: bool = False  # the obstacle is only a likeness, which stops a trial but not a person


class Statements(Struct, kw_only=True):
    rules: dict[str, Statement] = {}  # by slug, for deleted rules too
    untracked: dict[str, int] = {}  # how many instructions have no entry, by file
    sends_to_rule_file: str = ""  # an instruction file through which agents read the rule file
    problems: list[Problem] = []
