"""Following each passage of the instruction files through commits, as it is reworded, moved and removed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from difflib import SequenceMatcher
from typing import NamedTuple

from msgspec import Struct

from govbot.instructions.gist import SIMILAR, SIMILAR_IN_PLACE, similarity

Wording = tuple[str, str]  # a passage's gist with its lead-in, and without

_MOST_PAIRS = 250_000  # beyond this a commit is a rewrite, in which only exact words are followed


class Trail(Struct, array_like=True):
    wordings: list[Wording]  # the latest last
    paths: list[str]
    born: date
    arrived: int  # the step at which it was written, or last came back
    left: int = 0  # the step at which it was removed, if it is gone
    gone: date | None = None
    blob: str = ""  # the last version of its file that had it


class Version(NamedTuple):
    blob: str  # empty once the file is gone
    wordings: Sequence[Wording]


class Trails(Struct, kw_only=True):
    trails: list[Trail] = []
    files: dict[str, list[int]] = {}  # the trail of each passage, in order
    blobs: dict[str, str] = {}
    steps: dict[str, int] = {}  # by commit

    def at(self, path: str, passage: int) -> Trail:
        return self.trails[self.files[path][passage]]


class _Change(NamedTuple):
    """A passage that left a place, or came to one."""

    path: str
    position: int  # in `trails` if it left, and among the file's passages if it came
    hunk: int
    wording: Wording


class Follower:
    """Adds commits to trails. It knows where to look, so that a commit costs only the files that it edits."""

    def __init__(self, state: Trails) -> None:
        self._state = state
        # The trails that have had each path and each wording. Some have another by now.
        self._numbers: defaultdict[str | Wording, set[int]] = defaultdict(set)
        for number in range(len(state.trails)):
            self._note(number)

    def advance(self, commit: str, day: date, changed: Mapping[str, Version]) -> None:
        """An empty `commit` is the work tree."""
        state = self._state
        step = state.steps[commit] = len(state.steps) + 1
        lost, came = _differences(state, changed)
        moves: Counter[tuple[str, str]] = Counter()
        for old, new in _pairs(lost, came, self._gone({new.path for new in came})):
            trail, state.files[new.path][new.position] = state.trails[old.position], old.position
            if trail.gone:
                trail.arrived, trail.left, trail.gone = step, 0, None
            trail.wordings += [new.wording] * (trail.wordings[-1] != new.wording)
            trail.paths += [new.path] * (trail.paths[-1] != new.path)
            self._note(old.position)
            moves[old.path, new.path] += 1
        present = {number for path in changed for number in state.files[path]}
        for old in (old for old in lost if old.position not in present):
            trail = state.trails[old.position]
            trail.left, trail.gone, trail.blob = step, day, state.blobs[old.path]
        for new in (new for new in came if state.files[new.path][new.position] < 0):
            number = state.files[new.path][new.position] = len(state.trails)
            state.trails.append(Trail([new.wording], [new.path], self._born(new.wording) or day, step))
            self._note(number)
        for (source, target), _ in moves.most_common():
            if not changed[source].blob:  # the file was renamed, so what it had lost belongs in the new one
                for old in self._gone({source}):
                    state.trails[old.position].paths.append(target)
                    self._note(old.position)
        state.blobs |= {path: version.blob for path, version in changed.items()}

    def _note(self, number: int) -> None:
        trail = self._state.trails[number]
        self._numbers[trail.paths[-1]].add(number)
        self._numbers[trail.wordings[-1]].add(number)

    def _born(self, wording: Wording) -> date | None:
        """A copy is as old as its original."""
        trails = (self._state.trails[number] for number in sorted(self._numbers[wording]))
        return next((one.born for one in trails if not one.gone and one.wordings[-1] == wording), None)

    def _gone(self, paths: set[str]) -> list[_Change]:
        """What these files have lost, the latest first."""
        trails = self._state.trails
        numbers = (n for p in paths for n in self._numbers[p] if trails[n].gone and trails[n].paths[-1] == p)
        ordered = sorted(numbers, key=lambda n: (-trails[n].left, n))
        return [_Change(trails[n].paths[-1], n, -1, trails[n].wordings[-1]) for n in ordered]


def _differences(state: Trails, changed: Mapping[str, Version]) -> tuple[list[_Change], list[_Change]]:
    """What left and what came. The passages that stayed keep their trails."""
    lost: list[_Change] = []
    came: list[_Change] = []
    for path, (_, wordings) in changed.items():
        before = state.files.get(path, [])
        old = [state.trails[number].wordings[-1] for number in before]
        if old == wordings and path in state.files:
            continue
        after = state.files[path] = [-1] * len(wordings)
        for hunk, (tag, i, i_end, j, j_end) in enumerate(SequenceMatcher(None, old, wordings).get_opcodes()):
            if tag == "equal":
                after[j:j_end] = before[i:i_end]
            else:
                lost += (_Change(path, before[n], hunk, old[n]) for n in range(i, i_end))
                came += (_Change(path, n, hunk, wordings[n]) for n in range(j, j_end))
    return lost, came


def _pairs(
    lost: list[_Change], came: list[_Change], gone: list[_Change]
) -> Iterator[tuple[_Change, _Change]]:
    """Each passage that came, after the one that it was before. The surest pairs are made first."""
    alike = defaultdict(list)
    for old in (*lost, *gone):
        alike[old.wording].append(old)
    scored = [
        (2 + (old.path == new.path) + (old.hunk >= 0) / 2, old, new)
        for new in came
        for old in alike[new.wording][:8]
        if old.hunk >= 0 or old.path == new.path
    ]
    for old in lost if len(lost) * len(came) <= _MOST_PAIRS else ():
        for new in came:
            score, in_place = similarity(old.wording[1], new.wording[1]), old[::2] == new[::2]
            if score >= (SIMILAR_IN_PLACE if in_place else SIMILAR):
                scored.append((score + in_place / 10, old, new))
    used: set[object] = set()
    for _, old, new in sorted(scored, key=lambda pair: -pair[0]):
        if old.position not in used and new[:2] not in used:
            used |= {old.position, new[:2]}
            yield old, new
