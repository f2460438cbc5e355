"""Doubts: what could not be read, and so may hide a violation."""

from contextlib import suppress
from datetime import date
from hashlib import sha256

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from govbot.dates import read_time
from govbot.errors import Problem, Unreadable
from govbot.text import one_line, shorten

DOUBTS_FOLDER = "doubts/"  # of the published ref
MAX_PROBLEMS = 20  # named for each report; more are only counted


class BadRecord(Problem, frozen=True):
    """A line or row that could not be read, and what can still be made of it."""

    content: str = ""  # a digest
    rules: tuple[str, ...] = ()  # every rule that it names; none if that cannot be told

    repo: str = ""
    day: date | None = None


class Doubt(Struct, frozen=True, omit_defaults=True):
    id: str  # the same on every machine that meets it
    source: str
    cause: str
    day: date  # of the report, after which nothing in it can have happened
    line: int | None = None
    rules: tuple[str, ...] = ()  # it holds back all of them if it names none
    tool: str = ""  # whose ids those are, if they are not slugs
    publisher: str = ""
    goes_back_to: date | None = None  # the day of what could not be read

    def is_settled_by(self, earliest: date | None) -> bool:
        """By a report at its path that lacks it. One that starts later is another report."""
        return not self.goes_back_to or bool(earliest and earliest <= self.goes_back_to)

    @property
    def place(self) -> str:
        whose = f", published by {self.publisher}" if self.publisher else ""
        return f"{self.source}:{self.line}{whose}" if self.line else self.source + whose

    @property
    def summary(self) -> str:
        held = shorten(", ".join(self.rules), 200) or "every rule"
        return (
            f"Doubt {self.id} holds back {held} until {self.place} is read whole. To dismiss it, add "
            f'[[set_aside]] with id = "{self.id}" and a reason to govbot.toml.'
        )

    def __str__(self) -> str:
        return f"On {self.day}, {self.place}: {self.cause}. {self.summary}"


def digest(content: object) -> str:
    return sha256(ascii(content).encode()).hexdigest()[:12]


def doubt_of(problem: Problem, day: date | None, today: date) -> Doubt:
    """`day` is the report's, if there is one. A report that is bad again on another day is a new doubt."""
    record = problem if isinstance(problem, BadRecord) else None
    name = digest((problem.path, record.content if record else (problem.cause, day)))
    back_to = min(day, record.day) if day and record and record.day else day
    rules = record.rules if record else ()
    return Doubt(name, problem.path, problem.cause, day or today, problem.line, rules, goes_back_to=back_to)


def day_in(text: str) -> date | None:
    with suppress(Unreadable):
        return read_time(text).date()
    return None


class FewProblems:
    """A report's problems, with all after the first few made one, which names every rule that they do."""

    def __init__(self, path: str) -> None:
        self._path, self._more, self._content = path, 0, ""
        self._first: list[Problem] = []
        self._rules: set[str] = set()
        self._repos: set[str] = set()

    def add(self, problem: Problem) -> None:
        if len(self._first) < MAX_PROBLEMS:
            self._first.append(problem)
            return
        record = problem if isinstance(problem, BadRecord) else BadRecord(self._path, None, "", "")
        self._more, self._content = self._more + 1, digest((self._content, record.content))
        self._rules.update(record.rules or [""])
        self._repos.add(record.repo)

    def listed(self) -> list[Problem]:
        if not self._more:
            return self._first
        rules = () if "" in self._rules else tuple(sorted(self._rules))
        repo = "" if len(self._repos) > 1 else min(self._repos)
        cause = f"{self._more:,} more lines cannot be read"
        return [*self._first, BadRecord(self._path, None, cause, "", "fault", self._content, rules, repo)]


def read_published(data: bytes, arrived: date) -> Doubt | None:
    try:
        doubt = msgspec.json.decode(data, type=Doubt)
    except msgspec.DecodeError, ValueError:
        return None
    words = {name: shorten(one_line(getattr(doubt, name)), 200) for name in ("id", "source", "cause")}
    return replace(doubt, day=min(doubt.day, arrived), **words)
