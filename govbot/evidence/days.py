"""Daily figures: all that the lifecycle reads of one day's runs.

The day's runs are numbered in order of time, and a set of them is kept as bits. So results that several
receipts give for one run join up, and the figures hold whatever the rule file later says of each id.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from govbot.evidence.doubts import Doubt
from govbot.evidence.rows import detailed, read_results, read_source
from govbot.evidence.runs import Checklist, Result, Source

Runs = bytes  # see `bits`
Via = Literal["CI and other checks", "hooks", "linters and tests", "replays", "tables"]

_COMMIT = re.compile(r"git:([0-9a-f]{7,64})")


class Found(Struct, array_like=True, gc=False):
    """One result, and the runs that had it."""

    result: Result  # with the detail of the latest
    runs: Runs
    latest: int


class Listed(Struct, array_like=True, gc=False):
    """The runs that have a receipt with one checklist and one version of the rules."""

    checklist: int
    version: str
    runs: Runs
    latest: int
    found: list[Found]


class Tabled(Struct, array_like=True, gc=False):
    """A row of a counts table, whose runs cannot be told apart."""

    rule: str
    at: int
    runs: int
    violations: int
    source: Source


class RunDay(Struct, array_like=True, gc=False):
    day: date
    runs: int
    listed: list[Listed]
    tabled: list[Tabled]
    sessions: Runs
    agents: Runs  # the sessions, and the changes that an agent made
    sources: list[tuple[Via, Source, Runs]]
    failed_commits: list[tuple[str, int]]  # each with the number of its run


class Recorded(Struct):
    """What the store holds of one repository."""

    days: list[RunDay] = []  # oldest first
    checklists: dict[int, Checklist] = {}
    doubts: list[Doubt] = []


def bits(runs: Runs) -> int:
    return int.from_bytes(runs, "little")


def _as_runs(numbers: Sequence[int]) -> Runs:
    packed = bytearray(max(numbers, default=-1) // 8 + 1)
    for number in numbers:
        packed[number >> 3] |= 1 << (number & 7)
    return bytes(packed)


class _Gathering:
    """A `Listed` while its day is being added up."""

    def __init__(self) -> None:
        self.runs: list[int] = []
        self.latest = 0
        self.by_results: defaultdict[bytes, list[int]] = defaultdict(list)
        self.last_of: dict[bytes, tuple[int, bytes]] = {}

    def found(self) -> list[Found]:
        runs: defaultdict[Result, list[int]] = defaultdict(list)
        last: dict[Result, tuple[int, bytes, bytes]] = {}
        for results, numbers in self.by_results.items():
            for result in read_results(results):
                runs[result] += numbers
                last[result] = max(last.get(result, (0, b"", b"")), (*self.last_of[results], results))
        return [
            Found(_with_detail(result, results, details), _as_runs(runs[result]), at)
            for result, (at, details, results) in last.items()
        ]


def _with_detail(result: Result, results: bytes, details: bytes) -> Result:
    if result.verdict not in ("fail", "error", "abstain"):
        return result
    return detailed(results, details)[read_results(results).index(result)]


def add_up(
    day: date, rows: Iterable[Sequence[Any]], tabled: list[Tabled], checklists: Mapping[int, Checklist]
) -> RunDay:
    """`rows` are the day's stored receipts in order of time."""
    numbers: dict[tuple[str, str], int] = {}
    origins: list[tuple[Via, Source]] = []
    listed: defaultdict[tuple[int, str], _Gathering] = defaultdict(_Gathering)
    failed_commits: dict[tuple[str, int], None] = {}
    for _, run_id, checklist, at, version, subject, session, packed, violations, results, details in rows:
        kind, source = checklists[checklist], read_source(packed)
        key = ("session", session) if session else ("subject", subject) if subject else ("id", run_id)
        key = ("self-test", run_id) if kind.origin == "selftest" else key
        number = numbers.setdefault(key, numbers.get(("id", run_id), len(origins)))
        numbers["id", run_id] = number
        via = _via(kind, session)
        if number == len(origins):
            origins.append((via, source))
        else:
            origins[number] = _joined(origins[number], (via, source))
        part = listed[checklist, version]
        part.runs.append(number)
        part.by_results[results].append(number)
        part.latest, part.last_of[results] = at, (at, details)
        if violations and (commit := _COMMIT.fullmatch(subject)):
            failed_commits[commit[1], number] = None
    by_origin: defaultdict[tuple[Via, Source], list[int]] = defaultdict(list)
    for number, origin in enumerate(origins):
        by_origin[origin].append(number)
    return RunDay(
        day,
        len(origins),
        [Listed(*key, _as_runs(part.runs), part.latest, part.found()) for key, part in listed.items()],
        tabled,
        _as_runs([n for n, (via, _) in enumerate(origins) if via == "hooks"]),
        _as_runs([n for n, (via, source) in enumerate(origins) if via == "hooks" or source.agent]),
        [(*origin, _as_runs(runs)) for origin, runs in by_origin.items()],
        list(failed_commits),
    )


def _via(checklist: Checklist, session: str) -> Via:
    if checklist.origin == "replayed":
        return "replays"
    return "hooks" if session else "linters and tests" if checklist.tool else "CI and other checks"


def _joined(*origins: tuple[Via, Source]) -> tuple[Via, Source]:
    """A run goes by its live receipt, but any of them may know its agent."""
    via, source = max(origins, key=lambda origin: (origin[0] != "replays", bool(origin[1].publisher)))
    agent, model = (max(getattr(one, name) for _, one in origins) for name in ("agent", "model"))
    return via, replace(source, agent=agent, model=model)
