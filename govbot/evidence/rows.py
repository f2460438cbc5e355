"""Runs and counts in the form in which they are stored. This needs no database, so any process can do it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256
from itertools import islice
from typing import Any

import msgspec
from msgspec.structs import replace

from govbot.evidence.merging import merge
from govbot.evidence.runs import Checklist, Count, Result, Run, Source
from govbot.text import one_line

BATCH = 5_000

# In the order of their tables' columns, but with the repository's name in place of its id.
RunRow = tuple[str, str, int, int, str, str, str, bytearray, int, bytearray, bytearray]
CountRow = tuple[str, str, int, int, int, bytearray]

_ENCODE = msgspec.msgpack.Encoder().encode
_NOTHING = bytearray(_ENCODE([]))  # sqlite3 binds a bytearray at once, but seeks an adapter for bytes


@dataclass
class Batch:
    checklists: dict[int, bytes] = field(default_factory=dict)
    runs: list[RunRow] = field(default_factory=list)
    counts: list[CountRow] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.runs) + len(self.counts)

    def __reduce__(self) -> tuple[Callable[[bytes], Batch], tuple[bytes]]:
        return _decoded, (_ENCODE(self),)  # several times faster than pickling each value

    def extend(self, other: Batch) -> None:
        self.checklists |= other.checklists
        self.runs += other.runs
        self.counts += other.counts


def _decoded(data: bytes) -> Batch:
    return msgspec.msgpack.decode(data, type=Batch)


def batches(items: Iterator[Run | Count], arrival: Source) -> Iterator[Batch]:
    """All are full but the last, which may be empty. Each checklist is in the first that needs it."""
    ids: dict[Checklist, int] = {}
    plain = _source(arrival, "", "")
    while True:
        batch = Batch()
        for item in islice(items, BATCH):
            if isinstance(item, Count):
                batch.counts.append((item.repo, item.rule, item.at, item.runs, item.violations, plain))
                continue
            if (number := ids.get(item.checklist)) is None:
                number, batch.checklists[number] = stored_checklist(item.checklist)
                ids[item.checklist] = number
            came = item.published if item.published and arrival.publisher else arrival
            source = (
                _source(came, item.agent, item.model) if item.agent or item.model or item.published else plain
            )
            batch.runs.append(_run_row(item, number, source))
        yield batch
        if len(batch) < BATCH:
            return


def _run_row(run: Run, checklist: int, source: bytearray) -> RunRow:
    violations, results, places = 0, _NOTHING, _NOTHING
    if run.results:
        figures, details = [], []
        for result in run.results:
            violations += result.violations
            figures.append((result.rule, result.verdict, result.violations, result.waived, result.suppressed))
            details.append(result.detail)
        results, places = bytearray(_ENCODE(figures)), bytearray(_ENCODE(details))
    return (
        run.repo,
        run.run_id,
        checklist,
        run.at,
        run.version,
        run.subject,
        run.session,
        source,
        violations,
        results,
        places,
    )


def merged_row(stored: Sequence[Any], new: Sequence[Any], checklist: Checklist) -> RunRow | None:
    """Two copies of a receipt as one, or None if the new one adds nothing, not even a publisher."""
    (one, first), (other, second) = (read_row(row, checklist) for row in (stored, new))
    run, arrival = merge(one, other), second if second.publisher and not first.publisher else first
    is_same = (run, arrival) == (one, first)
    return None if is_same else _run_row(run, stored[2], _source(arrival, run.agent, run.model))


def read_row(row: Sequence[Any], checklist: Checklist) -> tuple[Run, Source]:
    repo, run_id, _, at, version, subject, session, packed, _, results, details = row
    pairs = zip(read_results(bytes(results)), msgspec.msgpack.decode(details), strict=True)
    source, found = read_source(bytes(packed)), tuple(replace(one, detail=detail) for one, detail in pairs)
    return Run(
        repo, run_id, at, checklist, found, version, subject, session, source.agent, source.model
    ), source


@lru_cache(maxsize=8_192)
def read_results(content: bytes) -> tuple[Result, ...]:
    return msgspec.msgpack.decode(content, type=tuple[Result, ...])


@lru_cache(maxsize=8_192)
def read_source(content: bytes) -> Source:
    return msgspec.msgpack.decode(content, type=Source)


@lru_cache(maxsize=1_024)
def _source(arrival: Source, agent: str, model: str) -> bytearray:
    return bytearray(_ENCODE(Source(arrival.arrived, one_line(arrival.publisher), agent, model)))


@lru_cache(maxsize=256)
def stored_checklist(checklist: Checklist) -> tuple[int, bytes]:
    content = _ENCODE(checklist)
    return int.from_bytes(sha256(content).digest()[:8], signed=True), content
