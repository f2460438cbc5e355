"""Finding what a written path means among a repository's files, and writing a path that has moved."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

lazy from pathspec import GitIgnoreSpec

from govbot.instructions.audit.references import Reference
from govbot.instructions.files import InstructionFile, Tree

# A file in one of these that shares a name with an instruction's is a coincidence.
SAMPLES = re.compile(
    r"(?i)(?:^|/)(?:_*fixtures?_*|test_?data|_*snapshots_*|examples?|samples?|templates?|vendor|node_modules)/"
)


class Home(NamedTuple):
    """The folders from which an instruction file's paths may start, besides the root."""

    folder: str  # its own
    scope: str

    @classmethod
    def of(cls, file: InstructionFile) -> Home:
        return cls(posixpath.dirname(file.path), file.scope.folder)

    def places(self, reference: Reference) -> list[str]:
        """What a path is from the root, the likeliest reading first."""
        starts = ("", self.scope) if reference.text.startswith("/") else (self.folder, self.scope, "")
        joined = (posixpath.normpath(posixpath.join(start, reference.name)) for start in starts)
        return [place for place in dict.fromkeys(joined) if not place.startswith("..")]


class PathIndex:
    """Files and their folders. A `place` is either, or a glob."""

    def __init__(self, files: Iterable[str]) -> None:
        self._all = set(files)
        for path in list(self._all):
            while (path := path.rpartition("/")[0]) and path not in self._all:
                self._all.add(path)

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._all:
            found.setdefault(stem(path), []).append(path)
        return found

    def _like(self, name: str) -> list[str]:
        """The few that could end in a name."""
        return self._by_stem.get(stem(name), [])

    def has(self, place: str) -> bool:
        if "*" not in place:
            return place == "." or place in self._all
        folder = place.partition("*")[0].rpartition("/")[0]
        return (not folder or folder in self._all) and bool(files_at(place, self._all))

    def ending_in(self, name: str) -> set[str]:
        """The places that `name` could mean if it starts from some other folder."""
        start = name.partition("*")[0].rpartition("/")[0] if "*" in name else name
        found = (path.removesuffix(start) for path in self._like(start) if f"/{path}".endswith(f"/{start}"))
        return set(filter(self.has, (folder + name for folder in found)))

    def has_module(self, name: str) -> bool:
        """Whether it is a file's path with the ending left off, as in an import."""
        return "/" in name and any(
            f"/{path}".rpartition(".")[0].endswith(f"/{name}") for path in self._like(name)
        )

    def in_other_case(self, place: str) -> str | None:
        return min((path for path in self._like(place) if path.lower() == place.lower()), default=None)


def stem(path: str) -> str:
    return path.rpartition("/")[2].lstrip(".").partition(".")[0].lower()


def _pattern(place: str) -> str:
    parts = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}
    return "".join(parts.get(part) or re.escape(part) for part in re.split(r"(\*\*/?|\*)", place))


def files_at(place: str, paths: Iterable[str]) -> list[str]:
    start = place.partition("*")[0]
    near = [path for path in paths if path.startswith(start)]
    return list(filter(re.compile(rf"{_pattern(place)}(?:/|\Z)").match, near)) if near else []


def new_place(place: str, gone: Collection[str], renames: Mapping[str, str]) -> str | None:
    """Where a file went, or most of the files of a folder or a glob."""
    if place in renames:
        return renames[place]
    folder = place.partition("*")[0].rpartition("/")[0] if "*" in place else place
    tails = ((renames[path], path.removeprefix(folder)) for path in gone if path in renames)
    folders = Counter(new.removesuffix(tail) for new, tail in tails if new.endswith(tail))
    most = (new for new, count in folders.items() if 2 * count > len(gone))
    return next((new + place.removeprefix(folder) for new in most), None)


def respell(reference: Reference, home: Home, old: str, new: str) -> str:
    """The place `new`, written from the same folder and in the same manner as the reference to `old`."""
    start = old.removesuffix(reference.name).rstrip("/")
    inside = [folder for folder in (start, *home) if folder and new.startswith(f"{folder}/")]
    if not start:
        name = new
    elif reference.name.startswith("..") or (reference.setting == "link" and reference.text[0] != "/"):
        name = posixpath.relpath(f"/{new}", f"/{home.folder}")
    elif inside:
        name = new.removeprefix(f"{inside[0]}/")
    else:
        return new + reference.text.partition(reference.name)[2]
    return reference.text.replace(reference.name, name, 1)


def is_ignored(tree: Tree, places: Collection[str]) -> bool:
    """By the repository's own .gitignore files, which a bare mirror has too."""
    for place in places:
        parts = place.replace("*", "x").split("/")
        below = {"/".join([*parts[:n], ".gitignore"]): "/".join(parts[n:]) for n in range(len(parts))}
        for path, data in tree.read([path for path in below if path in tree.paths]).items():
            spec = GitIgnoreSpec.from_lines(filter(_is_pattern, data.decode(errors="replace").splitlines()))
            if spec.match_file(below[path]) or spec.match_file(f"{below[path]}/x"):
                return True
    return False


def _is_pattern(line: str) -> bool:
    """git passes over these, and pathspec would raise an error."""
    return line.strip() != "!" and not line.rstrip().endswith("\\")
