"""What the forge and git show of govbot's reviews, and what govbot wants them to be."""

from datetime import date
from typing import Literal

from msgspec import Struct

from govbot.model.history import Action, Decision

Asked = Literal["owner", "fallback", "nobody"]
Step = Literal["push", "open", "comment", "ask", "describe", "close", "delete branch"]


class Marker(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Hidden in a body that govbot wrote, so that nothing it must remember depends on the database."""

    kind: Literal["review", "prune", "issue"]
    branch: str = ""
    owner: str | None = None
    seal: str = ""  # of the commit that the body describes
    rules: dict[str, Action] = {}  # by the slug's digest
    asked: Asked | None = None
    closed: bool = False  # by govbot, so that the closing is not taken for a person's answer


class Notice(Struct, frozen=True):
    """A comment to make once. Its keys are hidden in it, which is how govbot knows that it did."""

    keys: tuple[str, ...]
    text: str


class Comment(Struct, frozen=True):
    id: int
    author: str
    body: str
    edited: bool


class Thread(Struct, kw_only=True):
    """A pull request or issue that govbot's account opened."""

    number: int
    url: str
    title: str
    body: str
    marker: Marker | None
    is_pull: bool
    created: date
    closed: date | None
    merged: bool
    stamp: str  # changes with any activity
    comments: list[Comment] = []
    approved: bool = False


class ForgeView(Struct, kw_only=True):
    bot: str
    name: str
    default_branch: str
    has_issues: bool
    archived: bool
    threads: list[Thread]
    latest: str = ""  # the time of the newest activity
    etag: str = ""


class Branch(Struct, frozen=True, kw_only=True):
    name: str
    head: str
    seal: str = ""
    decisions: tuple[Decision, ...] = ()
    edited: bool = False
    conflicts: bool = False
    merged: bool = False


class Review(Struct, kw_only=True):
    """One pull request as it should be, beside what is there."""

    branch: str
    owner: str | None
    decisions: list[Decision]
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


class Shown(Struct, kw_only=True):
    """A review as it is told to the person who ran govbot."""

    branch: str
    owner: str | None
    decisions: list[Decision]
    steps: list[Step]
    url: str = ""
    title: str = ""
    body: str = ""
    diff: str = ""


class Outcome(Struct, kw_only=True):
    repo: str
    reviews: list[Shown] = []
    waiting: dict[str, str] = {}
    snoozed: dict[str, date] = {}
    notes: list[str] = []
    unanswered: list[str] = []  # people whose access could not be looked up, so their commands wait
