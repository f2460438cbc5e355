"""A review as it should be, the branch that holds it, and what became of it."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from hashlib import sha256
from typing import Literal

from msgspec import Struct

from govbot.forge.threads import Thread
from govbot.rules.history import RuleDecision

Step = Literal["push", "open", "comment", "ask", "describe", "close", "delete branch"]


class Notice(Struct, frozen=True):
    """A comment to make once. Its keys are hidden in it, which is how govbot knows that it did."""

    keys: tuple[str, ...]
    text: str
    asks: tuple[str, ...] = ()  # the owners who are to be asked for a review along with it


class Branch(Struct, frozen=True, kw_only=True):
    name: str
    head: str
    seal: str = ""
    decisions: tuple[RuleDecision, ...] = ()
    edited: bool = False
    conflicts: bool = False
    merged: bool = False


class Review(Struct, kw_only=True):
    """One pull request as it should be, beside what is there."""

    branch: str
    owner: str | None
    decisions: list[RuleDecision]
    quarter: str = ""  # set for a prune
    found: Branch | None = None
    pull: Thread | None = None
    notices: list[Notice] = []
    steps: list[Step] = []
    is_capped: bool = True  # whether it counts toward the limit on open reviews


class Plan(Struct, kw_only=True):
    reviews: list[Review] = []
    waiting: dict[str, str] = {}  # why, by slug
    snoozed: dict[str, date] = {}  # until when, by slug


class ReviewResult(Struct, kw_only=True):
    """A review as it is told to the person who ran govbot."""

    branch: str
    owner: str | None
    decisions: list[RuleDecision]
    steps: list[Step]
    url: str = ""
    title: str = ""
    body: str = ""
    diff: str = ""


class PlanResult(Struct, kw_only=True):
    repo: str
    reviews: list[ReviewResult] = []
    waiting: dict[str, str] = {}
    snoozed: dict[str, date] = {}
    notes: list[str] = []
    unanswered: list[str] = []  # people whose access could not be looked up, so their commands wait
    faults: list[str] = []  # in the rule file, until whose correction nothing is weakened


REVIEW_BRANCHES = "govbot/review/"
PRUNE_BRANCHES = "govbot/prune/"
DECISION_BRANCHES = "govbot/decision/"  # which people send, and govbot does not tend
_SEAL = re.compile(r"^Govbot-Seal: (\w+)$\n?", re.MULTILINE)


def digest(slug: str) -> str:
    return sha256(slug.encode()).hexdigest()[:10]


def branch_names(owner: str | None) -> Iterator[str]:
    """The owner's branch, then others to try where a person's work is in the way."""
    name = re.sub(r"[^a-z0-9_-]", "_", owner[1:].lower().replace("/", "--"))[:100] if owner else "_unowned"
    yield REVIEW_BRANCHES + name
    yield from (f"{REVIEW_BRANCHES}{name}.{number}" for number in range(2, 10_000))


def seal(message: str, changed_lines: Iterable[bytes]) -> str:
    """Identifies a commit by what it says and changes, so it survives a rebase or a merge of the base."""
    text = _SEAL.sub("", message).strip().encode()
    return sha256(b"\n".join([text, *sorted(changed_lines)])).hexdigest()[:20]


def sealed(message: str, its_seal: str) -> str:
    return f"{message}Govbot-Seal: {its_seal}\n"


def read_seal(message: str) -> str:
    return "".join(_SEAL.findall(message)[-1:])
