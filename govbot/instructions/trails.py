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


def advance(state: Trails, commit: str, day: date, changed: Mapping[str, Version]) -> None:
    """Add one commit. An empty `commit` is the work tree."""
    step = state.steps[commit] = len(state.steps) + 1
    lost, came = _differences(state, changed)
    moves: Counter[tuple[str, str]] = Counter()
    for old, new in _pairs(lost, came, _gone(state, {new.path for new in came}) if came else []):
        trail, state.files[new.path][new.position] = state.trails[old.position], old.position
        if trail.gone:
            trail.arrived, trail.left, trail.gone = step, 0, None
        trail.wordings += [new.wording] * (trail.wordings[-1] != new.wording)
        trail.paths += [new.path] * (trail.paths[-1] != new.path)
        moves[old.path, new.path] += 1
    present = {number for path in changed for number in state.files[path]}
    for old in (old for old in lost if old.position not in present):
        trail = state.trails[old.position]
        trail.left, trail.gone, trail.blob = step, day, state.blobs[old.path]
    if unpaired := [new for new in came if state.files[new.path][new.position] < 0]:
        born = {trail.wordings[-1]: trail.born for trail in reversed(state.trails) if not trail.gone}
        for new in unpaired:  # a copy is as old as its original
            state.files[new.path][new.position] = len(state.trails)
            state.trails.append(Trail([new.wording], [new.path], born.get(new.wording, day), step))
    for (source, target), _ in moves.most_common():
        if not changed[source].blob:  # the file was renamed, so what it had lost belongs in the new one
            for trail in (trail for trail in state.trails if trail.gone and trail.paths[-1] == source):
                trail.paths.append(target)
    state.blobs |= {path: version.blob for path, version in changed.items()}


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


def _gone(state: Trails, paths: set[str]) -> list[_Change]:
    """What these files lost in earlier commits, the latest first."""
    gone = ((n, trail) for n, trail in enumerate(state.trails) if trail.gone and trail.paths[-1] in paths)
    ordered = sorted(gone, key=lambda pair: -pair[1].left)
    return [_Change(trail.paths[-1], number, -1, trail.wordings[-1]) for number, trail in ordered]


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
