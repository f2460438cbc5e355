"""A file's matches and syntax errors, on the lines that are asked about."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from ast_grep_py import SgNode, SgRoot

from govbot.builtin_checks.clues import Clue, clues_of, still_possible
from govbot.builtin_checks.syntax import FAULTS, Query, has_faults, is_fault
from govbot.builtin_checks.vicinity import Vicinity

Lines = tuple[int, ...]  # in order, and counted from 1

_MACRO = re.compile(r"!(?<=\w!)(?=[(\[])")
_MACRO_CALL = {"kind": "macro_invocation"}
_FAULT_CLUES = [Clue(test={"kind": "ERROR"})]  # a node with no text is on one line, and is searched anyway


class Match(NamedTuple):
    line: int  # the first that it takes in, of those that were asked about
    code: str  # without white space


class Source:
    """A file, which is parsed when an answer needs that."""

    def __init__(self, text: str, grammar: str) -> None:
        self._text, self._grammar = text, grammar
        self._first_errors: dict[Lines, int | None] = {}
        self._tree: _Tree | None = None

    def release(self) -> None:
        """Give up its tree, which takes far more memory than its text."""
        self._tree = None

    @cached_property
    def parses(self) -> bool:
        return not has_faults(self._parsed().root)

    def first_error(self, lines: Lines) -> int | None:
        """The parser carries on after each error."""
        if lines not in self._first_errors:
            faults = filter(is_fault, self._parsed().near(lines).find_all(FAULTS, _FAULT_CLUES))
            firsts = (_first_line(node, lines) for node in faults)
            self._first_errors[lines] = min(filter(None, firsts), default=None)
        return self._first_errors[lines]

    def matches(self, query: Query, lines: Lines) -> list[Match]:
        """Those that take in some of these lines."""
        clues = clues_of(query)
        if not self._tree and not still_possible(clues, self._text):
            return []
        tree = self._parsed()
        found = {_span(node): node for node in tree.near(lines).find_all(query.config, clues)}
        if self._grammar == "rust" and (text := tree.macro_text(lines)) and still_possible(clues, text):
            for node in tree.as_calls.near(lines).find_all(query.config, clues):
                span = _span(node)
                if span not in found and tree.is_in_macro(span[0]):
                    found[span] = node
        firsts = ((_first_line(node, lines), node) for node in found.values())
        return sorted(Match(line, "".join(node.text().split())) for line, node in firsts if line)

    def _parsed(self) -> _Tree:
        self._tree = self._tree or _Tree(self._text, self._grammar)
        return self._tree


class _Tree:
    def __init__(self, text: str, grammar: str) -> None:
        self._text, self._grammar = text, grammar
        self.root = SgRoot(text, grammar).root()
        self._near: dict[Lines, Vicinity] = {}
        self._macro_texts: dict[Lines, str] = {}

    def near(self, lines: Lines) -> Vicinity:
        return self._near.get(lines) or self._near.setdefault(lines, Vicinity(self.root, lines))

    @cached_property
    def as_calls(self) -> _Tree:
        """Rust's grammar leaves a macro's arguments as bare tokens. Here they are a call's."""
        return _Tree(_MACRO.sub(" ", self._text), self._grammar)

    def macro_text(self, lines: Lines) -> str:
        """The arguments of macros that take in any of these lines."""
        if lines not in self._macro_texts:
            calls = self.near(lines).find_all({"rule": _MACRO_CALL}, [Clue(test=_MACRO_CALL)])
            texts = (one.text() for one in map(_arguments, calls) if _first_line(one, lines))
            self._macro_texts[lines] = "".join(texts)
        return self._macro_texts[lines]

    def is_in_macro(self, index: int) -> bool:
        started = bisect_right(self._macro_spans, index, key=itemgetter(0))
        return bool(started) and index < self._macro_spans[started - 1][1]

    @cached_property
    def _macro_spans(self) -> list[tuple[int, int]]:
        """In order. They do not nest, since what is inside one is not parsed."""
        return [_span(_arguments(call)) for call in self.root.find_all(kind=_MACRO_CALL["kind"])]


def _arguments(macro_call: SgNode) -> SgNode:
    return macro_call.children()[-1]


def _first_line(node: SgNode, lines: Sequence[int]) -> int | None:
    """Of these, the first that the node takes in."""
    place = node.range()
    start, end = place.start.line + 1, place.end.line + bool(place.end.column)
    at = bisect_left(lines, start)
    return lines[at] if at < len(lines) and lines[at] <= max(start, end) else None


def _span(node: SgNode) -> tuple[int, int]:
    place = node.range()
    return place.start.index, place.end.index
