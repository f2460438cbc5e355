"""Daily figures: all that the lifecycle reads of one day's runs.

The day's runs are numbered in order of time, and a set of them is kept as bits. So results that several
receipts give for one run join up, and the figures hold whatever the rule file later says of each id.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from govbot.evidence.doubts import Doubt
from govbot.evidence.rows import merged_row, read_results, read_source
from govbot.evidence.runs import Checklist, Result, Source
from govbot.rules.comparison import Comparison

Runs = bytes  # see `bits`
Row = Sequence[Any]  # of the table of receipts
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
    comparisons: dict[str, Comparison] = {}  # by slug


def bits(runs: Runs) -> int:
    return int.from_bytes(runs, "little")


def _as_runs(numbers: Collection[int]) -> Runs:
    if not numbers:
        return b""
    packed = bytearray(max(numbers) // 8 + 1)
    for number in numbers:
        packed[number >> 3] |= 1 << (number & 7)
    return bytes(packed)


def add_up(
    day: date, rows: Iterable[Row], tabled: list[Tabled], checklists: Mapping[int, Checklist]
) -> RunDay:
    """`rows` are the day's stored receipts in order of time."""
    numbers: dict[tuple[str, str], int] = {}
    origins: list[tuple[Via, Source]] = []  # by the run's number
    lists: defaultdict[tuple[int, str], dict[int, Row]] = defaultdict(dict)
    failed_commits: dict[tuple[str, int], None] = {}
    for row in rows:
        _, run_id, checklist, _, version, subject, session, source, violations, _, _ = row
        kind = checklists[checklist]
        key = ("session", session) if session else ("subject", subject) if subject else ("id", run_id)
        key = ("self-test", run_id) if kind.origin == "selftest" else key
        number = numbers["id", run_id] = numbers.setdefault(key, numbers.get(("id", run_id), len(origins)))
        origin = _via(kind, session), read_source(source)
        if number == len(origins):
            origins.append(origin)
        else:
            origins[number] = _joined(origins[number], origin)
        earlier = lists[checklist, version].get(number)
        lists[checklist, version][number] = (merged_row(earlier, row, kind) or earlier) if earlier else row
        if violations and (commit := _COMMIT.fullmatch(subject)):
            failed_commits[commit[1], number] = None
    by_origin: dict[tuple[Via, Source], list[int]] = {}
    sessions, agents = [], []
    for number, origin in enumerate(origins):
        by_origin.setdefault(origin, []).append(number)
        if origin[0] == "hooks":
            sessions.append(number)
        elif origin[1].agent:
            agents.append(number)
    return RunDay(
        day,
        len(origins),
        [Listed(*key, _as_runs(runs), _found(runs)) for key, runs in lists.items()],
        tabled,
        _as_runs(sessions),
        _as_runs(sessions + agents),
        [(*origin, _as_runs(runs)) for origin, runs in by_origin.items()],
        list(failed_commits),
    )


def _found(rows: Mapping[int, Row]) -> list[Found]:
    runs: dict[Result, list[int]] = {}
    latest: dict[Result, tuple[int, bytes, int]] = {}
    for number, (_, _, _, at, _, _, _, _, _, results, details) in rows.items():
        for place, result in enumerate(read_results(bytes(results))):
            runs.setdefault(result, []).append(number)
            if result not in latest or at >= latest[result][0]:
                latest[result] = at, details, place
    return [
        Found(replace(result, detail=msgspec.msgpack.decode(details)[place]), _as_runs(runs[result]), at)
        for result, (at, details, place) in latest.items()
    ]


def _via(checklist: Checklist, session: str) -> Via:
    if checklist.origin == "replayed":
        return "replays"
    return "hooks" if session else "linters and tests" if checklist.tool else "CI and other checks"


def _joined(*origins: tuple[Via, Source]) -> tuple[Via, Source]:
    """A run goes by its live receipt, but any of them may know its agent."""
    via, source = max(origins, key=lambda origin: (origin[0] != "replays", bool(origin[1].publisher)))
    agent, model = (max(getattr(one, name) for _, one in origins) for name in ("agent", "model"))
    return via, replace(source, agent=agent, model=model)
