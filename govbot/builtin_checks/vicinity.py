"""Searching a syntax tree only around some of its lines."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from ast_grep_py import SgNode

from govbot.builtin_checks.clues import Clue, still_possible

_SEARCH_COST = 10_000  # ast-grep compiles a query for each search, in about the time to search so much text
_LONG = 50_000  # characters, which it is quicker to look for a clue's texts in the parts of
_DEEPEST, _MOST_CHILDREN = 40, 5_000


class Vicinity:
    """A node that takes in some of the lines, which are in order. Its parts are found once for all rules."""

    def __init__(self, node: SgNode, lines: Sequence[int], depth: int = 0) -> None:
        self._node, self._lines, self._depth = node, lines, depth

    def find_all(self, config: dict[str, Any], clues: Sequence[Clue]) -> Iterator[SgNode]:
        """Every match that takes in one of the lines, and perhaps others. Each still sees the whole tree."""
        for place in self._places(clues):
            yield from place.find_all(config)  # type: ignore[call-overload]

    def _places(self, clues: Sequence[Clue]) -> list[SgNode]:
        is_long = len(self._text) > _LONG and self._parts is not None
        if not (clues := clues if is_long else still_possible(clues, self._text)):
            return []
        fitting = (one for one in clues if not one.test or self._node.matches(**one.test))
        if self._parts is None or any(still_possible([one], self._text) for one in fitting):
            return [self._node]
        places = [place for part in self._parts for place in part._places(clues)]
        return places if (len(places) - 1) * _SEARCH_COST < len(self._text) else [self._node]

    @cached_property
    def _text(self) -> str:
        return self._node.text()

    @cached_property
    def _parts(self) -> "list[Vicinity] | None":
        """Those of its children that take in a line. None if it is better searched whole."""
        if self._depth == _DEEPEST or len(self._within(self._node)) * 2 > self._text.count("\n"):
            return None
        if not 0 < len(children := self._node.children()) <= _MOST_CHILDREN:
            return None
        return [Vicinity(one, lines, self._depth + 1) for one in children if (lines := self._within(one))]

    def _within(self, node: SgNode) -> Sequence[int]:
        place, lines = node.range(), self._lines
        return lines[bisect_left(lines, place.start.line + 1) : bisect_right(lines, place.end.line + 1)]
