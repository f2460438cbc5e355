"""What became of a path that an instruction names."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from govbot.git.walk import SUBMODULE, Step, origin_of, renames_in
from govbot.instructions.audit.memory import Removal, Verdict
from govbot.instructions.audit.past import Past
from govbot.instructions.audit.paths import SAMPLES, Home, PathIndex, files_at, new_place, stem
from govbot.instructions.audit.references import Reference

_MOST_PATHS = 100  # on git's command line


def place_of(reference: Reference, home: Home, index: PathIndex) -> str | None:
    """The one thing that a path means among these files."""
    if anchored := next(filter(index.has, home.places(reference)), None):
        return anchored
    if reference.text.startswith(("/", ".")) and "/" in reference.text:
        return None
    inside = [place for place in index.ending_in(reference.name) if place.startswith(home.scope)]
    is_sure = len(inside) == 1 and not SAMPLES.search(
        inside[0].removesuffix(reference.name)[len(home.scope) :]
    )
    return inside[0] if is_sure else None


class _Exit(NamedTuple):
    """The step that took the last file from a place."""

    step: Step
    place: str
    files: list[str]
    new: str | None
    may_live_on: bool


class PathFates:
    def __init__(self, past: Past) -> None:
        self._past, self._git = past, past.clone.git
        self._index_at = cache(lambda age: PathIndex(past.paths_at(age)))
        self._renames = cache(lambda age: renames_in(self._git, past.steps[age]))

    @cached_property
    def _removals(self) -> dict[int, list[str]]:
        """The files that each step removed, by its age. Few remove any."""
        removed = ([path for path, (_, new) in step.edits.items() if not new] for step in self._past.steps)
        return {age: paths for age, paths in enumerate(removed) if paths}

    @cached_property
    def _removed(self) -> PathIndex:
        """All that any step removed. Most names are not in it, and need no list of older files."""
        return PathIndex(path for paths in self._removals.values() for path in paths)

    def _removed_from(self, place: str) -> Iterator[tuple[int, list[str]]]:
        return ((age, files) for age, paths in self._removals.items() if (files := files_at(place, paths)))

    def verdict(self, reference: Reference, home: Home, age: int, is_elsewhere: bool) -> Verdict | None:
        """None if the commit still has it, and only the work tree does not."""
        never, places, now = Verdict(self._past.steps[age].commit), home.places(reference), self._index_at(0)
        if any(map(self._is_hidden, places)):
            return never
        if any(map(now.has, places)) or (not is_elsewhere and now.ending_in(reference.name)):
            return None
        was_removed = any(map(self._removed.has, places)) or self._removed.ending_in(reference.name)
        place = place_of(reference, home, self._index_at(age)) if was_removed else None
        if not (exits := list(self._exits(place))):
            return never
        last = exits[-1]
        # A folder above it may have been renamed as well, which left the instruction right.
        breaking = (one for one in exits if not f"/{one.new}".endswith(f"/{reference.name}"))
        cause = next(breaking, last) if last.new else last
        commit, day, subject = origin_of(self._git, cause.step, cause.files[:_MOST_PATHS], "--diff-filter=D")
        removal = Removal(
            commit=commit,
            day=day,
            subject=subject,
            old=cause.place,
            new=last.new,
            may_live_on=last.may_live_on,
        )
        return Verdict(last.step.commit, removal)

    def _exits(self, place: str | None) -> Iterator[_Exit]:
        """From each place that it has had, until it is gone or reaches the one that it has now."""
        while place and not self._index_at(0).has(place):
            age, files = next(self._removed_from(place))
            step, renames = self._past.steps[age], self._renames(age)
            new = new_place(place, files, renames or {})
            may_live_on = renames is None or any(path in renames for path in files) or self._lives_on(place)
            yield _Exit(step, place, files, new, may_live_on)
            place = new

    def _lives_on(self, place: str) -> bool:
        """Whether any of its files left in a commit that added one of much the same name."""
        for age, files in self._removed_from(place):
            stems = set(map(stem, files))
            added = (path for path, (before, _) in self._past.steps[age].edits.items() if not before)
            if any(stem(part) in stems for path in added for part in path.split("/")[-2:]):
                return True
        return False

    def _is_hidden(self, place: str) -> bool:
        """Whether it is in a submodule or behind a link, where git cannot see."""
        files, parts = self._past.clone.files, place.split("/")
        return files.get(place) == SUBMODULE or any("/".join(parts[:n]) in files for n in range(len(parts)))
