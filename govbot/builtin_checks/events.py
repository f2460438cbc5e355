"""What the checker judges, and what it finds.

A hook imports this on every tool call, so it does without msgspec, which takes as long as the rest.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from govbot.git.diffs import Change, Message
from govbot.named_tuple import NamedTuple

# What an event offers a rule. `edit` is one pending edit, and `diff` a whole change. `start` and `stop`
# come with an agent's own state files, `turn` with all that it did, and `check` is any run of `govbot check`.
Occasion = Literal["start", "command", "edit", "stop", "turn", "diff", "commits", "check"]
Answer = Literal["pass", "fail", "not_applicable", "abstain", "error", "not_evaluated"]
# A doubt outranks a pass, and a violation outranks everything.
BY_WEIGHT: tuple[Answer, ...] = ("not_evaluated", "not_applicable", "pass", "abstain", "error", "fail")
_LIKE_ASCII = "\u0130\u0131\u017f"  # `re` takes these for i and s if it ignores case, which `lower` does not


class Command(NamedTuple):
    line: str
    at: float | None = None  # seconds since the epoch, if known
    is_powershell: bool = False


class Step(NamedTuple):
    """One thing that an agent did: an edit, or a command. Of a command it holds no text."""

    edited: str = ""
    satisfies: Sequence[str] = ()  # the `ran` rules that ask for this command


class Event(NamedTuple):
    occasions: frozenset[Occasion]
    changes: tuple[Change, ...] = ()
    commands: tuple[Command, ...] = ()
    messages: tuple[Message, ...] = ()
    changed_before: tuple[str, ...] = ()  # at a turn's end, all that waits to be committed with its work
    steps: tuple[Step, ...] = ()  # of a turn, in order


class Pattern(NamedTuple):
    """A regular expression, and texts of which every match holds one, which spare most searches."""

    source: str
    literals: Sequence[str] = ("",)
    ignores_case: bool = False

    def may_match(self, text: str) -> bool:
        if self.ignores_case:
            if any(map(text.__contains__, _LIKE_ASCII)):
                return True
            text = text.lower()
        for literal in self.literals:  # noqa: SIM110 (twice as quick as `any`, for each glob and path)
            if literal in text:
                return True
        return False

    def search(self, text: str) -> bool:
        return self.may_match(text) and re.search(self.source, text) is not None


Globs = tuple[tuple[Pattern, bool], ...]  # False marks a `!` glob


class Prepared(NamedTuple):
    """A rule with its arguments checked and translated. One that has a `fault` gives `error`."""

    slug: str
    category: str
    severity: str
    check: str
    description: str
    arguments: dict[str, str]
    lists: dict[str, tuple[str, ...]]
    globs: dict[str, Globs]
    patterns: dict[str, Pattern]
    occasions: frozenset[Occasion]
    fault: str = ""
    is_stated: bool = False  # in an instruction file, so that agents need not read the rule file
    definition: str = ""  # a digest of its check, and of all that the check rests on


class Rulebook(NamedTuple):
    """All that a run takes from the rule files and settings of one revision, or of the work tree."""

    rules: tuple[Prepared, ...]
    version: str
    revision: str | None
    stem: str  # the rule file without its ending
    rule_file: str
    policies: dict[str, str]  # each one's path, by name
    generated: Pattern  # the files that govbot's own reviews write
    governing: Pattern  # those, with policies, check code, signers and settings
    instructions: Pattern  # the files that agents read
    limits: dict[str, float]
    faults: tuple[str, ...]
    mistakes: tuple[str, ...] = ()  # that keep a rule from doing what its author meant
    publishes: bool = False

    @property
    def code_folder(self) -> str:
        return f"{self.stem}.checks"

    @property
    def audit_folder(self) -> str:
        return f"{self.stem}.audit"

    @property
    def signers_file(self) -> str:
        return f"{self.stem}.signers"


class Finding(NamedTuple):
    """One violation. An override signs for its `target`, or with none for the whole event."""

    text: str
    path: str = ""
    line: int = 0
    target: Change | Command | Message | None = None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class Outcome(NamedTuple):
    """`says` is the one thing established. Of the text here, a receipt keeps only `code` or a place."""

    answer: Answer
    says: str
    findings: tuple[Finding, ...] = ()
    code: str = ""
    notes: tuple[str, ...] = ()
    opinion: Answer | None = None  # a judge's, which is neither a pass nor a violation


class Judged(NamedTuple):
    rule: Prepared
    outcome: Outcome
    waived: frozenset[int] = frozenset()  # which of the findings
    excused: bool = False  # it does not hold, and is let through all the same

    @property
    def objects(self) -> bool:
        doubtful = self.outcome.answer in ("fail", "error", "abstain")
        return doubtful and not self.excused and self.rule.check != "judgement"

    def refuses(self, strict: bool = False) -> bool:
        return self.objects and (self.rule.severity == "block" or (strict and self.rule.severity == "warn"))


Kind = Literal["override", "approval"]


class Cover(NamedTuple):
    subjects: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()


def verdict(findings: Iterable[Finding], if_found: str, if_none: str, code: str = "") -> Outcome:
    found = tuple(findings)
    return Outcome("fail", if_found, found, code) if found else Outcome("pass", if_none)


def out_of_scope(says: str) -> Outcome:
    return Outcome("not_applicable", says)


def abstain(code: str, says: str) -> Outcome:
    return Outcome("abstain", says, code=code)
