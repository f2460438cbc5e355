"""Reading the files that `agent_files` names, and their imports, in a work tree or a commit alike."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from govbot.builtin_checks.arguments import read_globs
from govbot.builtin_checks.base import matches
from govbot.errors import Level, Problem, Unreadable
from govbot.instructions.agent_files import INSTRUCTION_FILE
from govbot.instructions.document import Document, NotProse, managed_lines, read_text, says_it_is_generated
from govbot.instructions.gist import gist, terms
from govbot.instructions.passages import IMPORT, Passage, orders_among, passages_of
from govbot.instructions.scope import EVERYWHERE, Scope, scope_of
from govbot.settings.keys import Settings
from govbot.settings.layout import Layout, is_prose

_SOURCE = re.compile(r"(?:^|/)\.(?:ruler|rulesync)/")  # from which those tools write the agents' files
_LINKED_FOLDER = re.compile(r"(?:^|/)\.(?:claude|cursor|github)(?:/(?:rules|instructions)(?:/[^.]*)?)?$")
_FOR_PEOPLE = re.compile(r"(?:^|/)(?:README|CONTRIBUTING)[^/]*$", re.IGNORECASE)
_CODE = re.compile(r"(?s)```.*?```|`[^`\n]*`")
_NESTED = r"\n\s*(?:[-*+]|\d+[.)]) "
_SENTENCE_END = re.compile(r"[.!?;|] ")
_POINTER = re.compile(r"(?i)\b(?:read|follow|obey|see)\b[^\n]{0,200}?([\w./-]+\.(?:mdc?|txt))\b")
_MOST_LINKS = 8


class Tree(Protocol):
    """A repository's files that git does not ignore."""

    @property
    def paths(self) -> Collection[str]: ...

    def link(self, path: str) -> str | None:
        """What it points to, if it is a symbolic link."""

    def read(self, paths: Collection[str]) -> Mapping[str, bytes]: ...


@dataclass(eq=False)
class InstructionFile:
    path: str
    data: bytes
    names: set[str]  # its own, and those of the links to it
    scope: Scope
    text: str = ""
    fault: Unreadable | None = None
    is_loaded: bool = True  # False if it is here only because a rule or the user names it
    only: tuple[str, ...] | None = None  # the headings that are tracked, if not all are
    ignored: tuple[str, ...] = ()  # headings
    sources: tuple[InstructionFile, ...] = ()  # from which a tool may have written it
    points_to: tuple[InstructionFile, ...] = ()  # other prose that it tells agents to read

    @cached_property
    def document(self) -> Document:
        return Document(self.text)

    @property
    def problem(self) -> Problem | None:
        """Why it cannot be read. A slip that anyone could make while editing it is only a warning."""
        level: Level = "error" if isinstance(self.fault, NotProse) else "warning"
        return Problem(self.path, None, self.fault.cause, self.fault.fix, level) if self.fault else None

    @cached_property
    def passages(self) -> list[Passage]:
        return passages_of(self.document)

    @cached_property
    def by_gist(self) -> dict[str, list[Passage]]:
        found: dict[str, list[Passage]] = {}
        for passage in self.passages:
            for key in set(passage.gists):
                found.setdefault(key, []).append(passage)
        return found

    @cached_property
    def pieces(self) -> list[tuple[int, str]]:
        """The line and gist of everything in which words could stand: each block, nested item and row."""
        blocks = self.document.blocks
        whole = [(passage.line, key) for passage in self.passages for key in set(passage.gists)]
        parts = ((b.start + 1, re.split(r"\n" if b.kind == "other" else _NESTED, b.words)) for b in blocks)
        return whole + [(line, gist(part)) for line, pieces in parts for part in pieces]

    @cached_property
    def _by_term(self) -> dict[str, list[tuple[int, str]]]:
        """Its pieces and their sentences, by each term in them."""
        found: dict[str, list[tuple[int, str]]] = {}
        split = ((line, part) for line, piece in self.pieces for part in (piece, *_SENTENCE_END.split(piece)))
        for line, part in dict.fromkeys(split):
            for term in terms(part):
                found.setdefault(term, []).append((line, part))
        return found

    def pieces_like(self, words: str) -> list[tuple[int, str]]:
        """The few that could hold a gist: those with its rarest term."""
        return min((self._by_term.get(term, []) for term in terms(words)), key=len, default=self.pieces)

    @cached_property
    def is_generated(self) -> bool:
        copied = sum(any(p.gists[1] in source.by_gist for source in self.sources) for p in self.passages)
        is_copy = 2 * copied > len(self.passages) or any(map(self._is_written_from, self.sources))
        return is_copy or says_it_is_generated(self.document, self.managed)

    def _is_written_from(self, source: InstructionFile) -> bool:
        """By name, which still holds when the source has changed and the tool has not run since."""
        ours, theirs = (posixpath.basename(file.path).partition(".")[0] for file in (self, source))
        is_main = self.scope == source.scope and self.path == posixpath.join(self.scope.folder, f"{ours}.md")
        is_named = self.scope.folder == source.scope.folder and ours == theirs
        return (
            is_named or f"Source: {source.path}" in self.text or (is_main and "\nroot: true" in source.text)
        )

    @cached_property
    def managed(self) -> set[int]:
        return managed_lines(self.document)

    def is_generated_at(self, passage: Passage) -> bool:
        return self.is_generated or passage.line - 1 in self.managed

    def is_ignored_at(self, block: int) -> bool:
        if self.only is None and not self.ignored:
            return False
        above = {gist(self.document.blocks[index].words) for index in self.document.above(block)}
        return not above.isdisjoint(self.ignored) or (self.only is not None and above.isdisjoint(self.only))

    def instructions(self, every_bullet: bool = False) -> list[Passage]:
        """Its orders that are govbot's to track."""
        orders = [] if self.fault else orders_among(self.passages, self.document, every_bullet)
        return [p for p in orders if not self.is_generated_at(p) and not self.is_ignored_at(p.blocks.start)]

    @property
    def tracked_text(self) -> str:
        """Its lines, with those that are generated or ignored left empty."""
        blocks = self.document.blocks
        left_out = (block for index, block in enumerate(blocks) if self.is_ignored_at(index))
        ignored = {number for block in left_out for number in range(block.start, block.end)}
        hidden = range(len(self.document.lines)) if self.is_generated else ignored | self.managed
        return "".join("\n" if number in hidden else line for number, line in enumerate(self.document.lines))


InstructionFiles = dict[str, InstructionFile]  # by path, those nearest the root first


def read_file(path: str, data: bytes, loaded_as: str = "") -> InstructionFile:
    file = InstructionFile(path, data, {path}, scope_of(loaded_as or path))
    try:
        file.text = read_text(data)
        file.scope = scope_of(loaded_as or path, file.text)
    except Unreadable as fault:
        file.fault = fault
    return file


def find_files(tree: Tree, settings: Settings, named: Collection[str] = ()) -> InstructionFiles:
    """The files that agents load and those that they import, and any others that are `named`."""
    layout, chosen = Layout(settings), settings.instructions
    includes = [read_globs((entry.partition("#")[0],)) for entry in chosen.include]
    names = _with_linked_folders(tree)
    files: InstructionFiles = {}

    def add(wanted: Mapping[str, Scope | None], is_loaded: bool = True) -> list[InstructionFile]:
        real = {name: _resolve(tree, names[name]) for name in wanted if name in names}
        paths = {name: path for name, path in real.items() if path and not layout.is_generated(path)}
        content, new = tree.read(set(paths.values()) - files.keys()), []
        for name, path in paths.items():
            if path not in files and path in content:
                new.append(files.setdefault(path, read_file(path, content[path], name)))
                files[path].is_loaded, files[path].scope = is_loaded, wanted[name] or files[path].scope
            if path in files:
                files[path].names.add(name)
        return new

    usual = sorted(filter(INSTRUCTION_FILE.search, names), key=_nearest_first)
    importers = add(dict.fromkeys(usual))
    while importers:
        imported = ((name, file.scope) for file in reversed(importers) for name in imports_of(file))
        importers = add(dict(imported))
    listed = [
        name for name in names if includes and is_prose(name) and any(matches(g, name) for g in includes)
    ]
    unlisted = {file.path for file in files.values() if not _FOR_PEOPLE.search(file.path)}
    add(dict.fromkeys(listed, EVERYWHERE))
    add(dict.fromkeys(filter(is_prose, named), EVERYWHERE), is_loaded=False)
    for name in named:
        if name in names and not _resolve(tree, names[name]):
            fault = NotProse("it is a link that leads to no text in the repository", "Name the file itself.")
            files[name] = InstructionFile(name, b"", {name}, EVERYWHERE, fault=fault, is_loaded=False)
    pointed = {file: set(_pointers(file)).intersection(names) - files.keys() for file in files.values()}
    prose = tree.read({path for paths in pointed.values() for path in paths if not layout.is_generated(path)})
    others = {path: read_file(path, data) for path, data in prose.items()}
    for file, paths in pointed.items():
        file.points_to = tuple(others[path] for path in sorted(paths) if path in others)
    sources = tuple(file for file in files.values() if _SOURCE.search(file.path))
    for file in files.values():
        file.sources = () if file in sources else sources
        included, file.ignored = _headings(file, chosen.include), _headings(file, chosen.ignore)
        if "" in file.ignored or (file.is_loaded and file.path not in unlisted and "" not in included):
            file.only = () if "" in file.ignored else included
    return {path: files[path] for path in sorted(files, key=_nearest_first)}


def imports_of(file: InstructionFile) -> Iterator[str]:
    """What its `@` imports may name. Cursor reads them from the root, and the others from the file."""
    for name in IMPORT.findall(_CODE.sub("", file.text)) if "@" in file.text else ():
        beside = (posixpath.dirname(own) for own in sorted(file.names))
        for folder in (*beside, *[file.scope.folder] * file.path.endswith(".mdc")):
            yield posixpath.normpath(posixpath.join(folder, name))


def _pointers(file: InstructionFile) -> Iterator[str]:
    for name in _POINTER.findall(file.text):
        if not _FOR_PEOPLE.search(name):
            yield from (
                posixpath.normpath(posixpath.join(at, name)) for at in ("", posixpath.dirname(file.path))
            )


def sends_to(file: InstructionFile, path: str) -> bool:
    """Whether it imports the other file, or tells the agent to follow what that says."""
    told = rf"(?i)\b(?:read|follow|obey)\b.{{0,200}}\b{re.escape(posixpath.basename(path))}"
    return posixpath.basename(path) in file.text and (
        path in imports_of(file) or bool(re.search(told, file.text))
    )


def _headings(file: InstructionFile, entries: Collection[str]) -> tuple[str, ...]:
    """The sections of the file that these settings name, with "" for all of it."""
    parts = (entry.partition("#") for entry in entries)
    ours = (h for glob, _, h in parts if any(matches(read_globs((glob,)), name) for name in file.names))
    return tuple(gist(heading.lstrip("# ")) for heading in ours)


def _nearest_first(path: str) -> tuple[int, str]:
    return path.count("/"), path


def _with_linked_folders(tree: Tree) -> dict[str, str]:
    """Each file by every name that it has, as when `.claude/rules` is a link to a shared folder."""
    names = {path: path for path in tree.paths if is_prose(path)}
    for link in filter(_LINKED_FOLDER.search, tree.paths):
        if tree.link(link) and (folder := _resolve(tree, link, is_folder=True)):
            inside = [path for path in names.values() if path.startswith(f"{folder}/")]
            names |= {link + path.removeprefix(folder): path for path in inside}
    return names


def _resolve(tree: Tree, path: str, is_folder: bool = False) -> str | None:
    """None for a link that leads out of the repository, or to anything but prose."""
    for _ in range(_MOST_LINKS):
        if path not in tree.paths:
            return path if is_folder else None
        if (target := tree.link(path)) is None:
            return path if is_prose(path) else None
        path = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
    return None
