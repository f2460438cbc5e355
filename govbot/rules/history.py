"""What git remembers of each rule and each pinned value."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import Any, Literal

import msgspec
from msgspec import Struct

from govbot.rules.rule import Rule, Severity

Action = Literal["keep", "lower", "delete", "restore"]
ACTIONS: tuple[Action, ...] = ("delete", "lower", "restore", "keep")  # what weakens most first
WEAKENING: tuple[Action, ...] = ("delete", "lower")


class RuleDecision(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One answer to a review. The commit that makes it carries this record as a trailer."""

    slug: str
    action: Action
    day: date
    reason: str
    by: str = ""  # the person who chose it; empty while it is only govbot's proposal
    own_reason: bool = False  # a person wrote the reason, rather than govbot from the evidence
    evidence: str = ""
    proposed: Action | None = None  # what the evidence called for on that day
    silent: bool = False
    relapsed: bool = False
    severity: Severity | None = None  # after a lower or a restore; None if only the words move
    comment: int = 0  # the comment that chose it
    last_review: date | None = None  # the rule's `reviewed_at` before this decision
    moves: tuple[tuple[str, ...], ...] = ()  # each glob whose files were renamed, then what replaces it
    renames: tuple[tuple[str, str], ...] = ()  # each path in its words that a keep corrects, old and new
    copies: tuple[str, ...] = ()  # the file of each later copy of its words that a keep removes
    term_days: int = 0  # if a person chose the length of its next term
    owner: str = ""  # if a person gave it a new one

    def term_ends(self, usual_days: int) -> date:
        return self.day + timedelta(self.term_days or usual_days)


class PastDecision(Struct, kw_only=True, omit_defaults=True):
    decision: RuleDecision
    commit: str
    landed: date
    author: str  # of the commit that brought it to the branch
    before: Rule
    reverted: date | None = None


class Name(Struct, array_like=True):
    """A slug, and the days on which runs that mention it belong to this rule."""

    slug: str
    since: date = date.min
    until: date = date.max


class Definition(Struct, frozen=True, array_like=True):
    step: int  # position in the history
    day: date
    digest: str
    policy: bool = False  # only a pinned value changed
    commit: str = ""  # empty in the work tree

    @property
    def in_lock(self) -> str:
        return self.digest.partition("+")[0]


class Life(Struct, kw_only=True, omit_defaults=True):
    """One rule from its first commit on, through renames and reverts."""

    rule: Rule  # as last seen
    born: date | None  # None where history is cut off, or the rule is not committed yet
    names: list[Name]
    definitions: list[Definition]
    severities: list[tuple[date, Severity]]
    decisions: list[PastDecision] = []
    deleted: date | None = None
    quotes: list[str] = []  # each description that it has had with `stated_in`, the latest last
    quoted: date | None = None  # when it was last given one
    lowered_at: int = 0  # the time of the commit that last lowered it, in seconds since the epoch
    lowered_step: int = 0

    def definition_on(self, day: date) -> Definition:
        for one in reversed(self.definitions):
            if one.day <= day:
                return one
        return self.definitions[0]

    def last_change(self, as_of: date) -> date | None:
        """The day on which its check last changed."""
        if len(self.definitions) < 2:
            return None
        return max((one.day for one in self.definitions[1:] if one.day <= as_of), default=None)


class ValueChange(Struct, frozen=True, kw_only=True):
    """A pinned value's setting at one commit. `old` is None for a new value, `new` for a removed one."""

    name: str
    old: Any
    new: Any
    old_version: str | None
    version: str | None
    day: date
    author: str
    commit: str
    subject: str  # of that commit


class History(Struct, kw_only=True):
    steps: int = 0
    lives: dict[str, Life] = {}
    deleted: list[Life] = []
    versions: dict[str, int] = {}  # each contract version, and a step at which it held
    values: list[ValueChange] = []
    first_stated: str = ""  # the first commit in which a rule has `stated_in`
    cut_off: bool = False  # a shallow clone hides what came before
    unmerged: set[str] = set()  # the commits that the default branch does not have

    @property
    def stated_in(self) -> set[str]:
        """Every file that a rule names, deleted rules too."""
        return {path for life in (*self.lives.values(), *self.deleted) for path in life.rule.stated_in}


FROM_EVIDENCE = "From the evidence:"
TRAILER = "Govbot-Decision"
_RECORD = re.compile(rf"^[ \t]*{TRAILER}: (\{{.*\}})[ \t\r]*$", re.MULTILINE)


def read_trailers(message: str) -> list[RuleDecision]:
    records = []
    for text in _RECORD.findall(message):
        with suppress(msgspec.DecodeError):  # a mangled record leaves the edit to speak for itself
            records.append(msgspec.json.decode(text, type=RuleDecision))
    return records
