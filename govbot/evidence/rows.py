"""Runs and counts in the form in which they are stored. This needs no database, so any process can do it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256
from itertools import islice

import msgspec

from govbot.evidence.runs import Checklist, Count, Run

BATCH = 5_000

# In the order of their tables' columns, but with the repository's name in place of its id.
RunRow = tuple[str, str, int, int, str, str, int, bytearray, bytearray]
CountRow = tuple[str, str, int, int, int]

_ENCODE = msgspec.msgpack.Encoder().encode
_NOTHING = bytearray(_ENCODE([]))  # sqlite3 binds a bytearray at once, but seeks an adapter for bytes


@dataclass
class Batch:
    checklists: dict[int, bytes] = field(default_factory=dict)
    runs: list[RunRow] = field(default_factory=list)
    counts: list[CountRow] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.runs) + len(self.counts)

    def __reduce__(self) -> tuple[Callable[[bytes], "Batch"], tuple[bytes]]:
        return _decoded, (_ENCODE(self),)  # several times faster than pickling each value

    def extend(self, other: "Batch") -> None:
        self.checklists |= other.checklists
        self.runs += other.runs
        self.counts += other.counts


def _decoded(data: bytes) -> Batch:
    return msgspec.msgpack.decode(data, type=Batch)


def batches(items: Iterator[Run | Count]) -> Iterator[Batch]:
    """All are full but the last, which may be empty. Each checklist is in the first that needs it."""
    ids: dict[Checklist, int] = {}
    while True:
        batch = Batch()
        for item in islice(items, BATCH):
            if isinstance(item, Count):
                batch.counts.append((item.repo, item.rule, item.at, item.runs, item.violations))
                continue
            if (number := ids.get(item.checklist)) is None:
                number, batch.checklists[number] = _stored(item.checklist)
                ids[item.checklist] = number
            batch.runs.append(_run_row(item, number))
        yield batch
        if len(batch) < BATCH:
            return


def _run_row(run: Run, checklist: int) -> RunRow:
    if not run.results:
        return run.repo, run.run_id, run.at, checklist, run.version, run.subject, 0, _NOTHING, _NOTHING
    violations, figures, details = 0, [], []
    for result in run.results:
        violations += result.violations
        figures.append((result.rule, result.verdict, result.violations, result.waived, result.suppressed))
        details.append(result.detail)
    results, places = bytearray(_ENCODE(figures)), bytearray(_ENCODE(details))
    return run.repo, run.run_id, run.at, checklist, run.version, run.subject, violations, results, places


@lru_cache(maxsize=256)
def _stored(checklist: Checklist) -> tuple[int, bytes]:
    content = _ENCODE(checklist)
    return int.from_bytes(sha256(content).digest()[:8], signed=True), content
