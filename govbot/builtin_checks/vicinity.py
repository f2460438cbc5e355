"""Searching a syntax tree only around some of its lines."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from ast_grep_py import SgNode

from govbot.builtin_checks.clues import Clue, still_possible

_LONG = 50_000  # characters. In a longer node, a clue's texts are looked for only in the parts
_DEEPEST, _MOST_CHILDREN = 40, 5_000


class Vicinity:
    """A node that takes in some of the lines, which are in order. Its parts are found once for all rules."""

    def __init__(self, node: SgNode, lines: Sequence[int], depth: int = 0) -> None:
        self._node, self._lines, self._depth, self._text = node, lines, depth, node.text()

    def find_all(self, config: dict[str, Any], clues: Sequence[Clue]) -> Iterator[SgNode]:
        """Every match that takes in one of the lines, and perhaps others. Each still sees the whole tree."""
        for place in self._places(clues, _search_cost(config)) if self._lines else ():
            yield from place.find_all(config)  # type: ignore[call-overload]

    def _places(self, clues: Sequence[Clue], cost: int) -> list[SgNode]:
        """The nodes to search. ast-grep tries a node only together with all that is below it."""
        is_long = len(self._text) > _LONG and self._parts is not None
        if not (clues := clues if is_long else still_possible(clues, self._text)):
            return []
        fitting = (one for one in clues if not one.test or self._node.matches(**one.test))
        if self._parts is None or any(still_possible([one], self._text) for one in fitting):
            return [self._node]
        places = [place for part in self._parts for place in part._places(clues, cost)]
        return places if (len(places) - 1) * cost < len(self._text) else [self._node]

    @cached_property
    def _parts(self) -> list[Vicinity] | None:
        """Those of its children that take in a line. None if it is better searched whole."""
        lines = self._lines
        if self._depth == _DEEPEST or len(lines) * 2 > self._text.count("\n"):
            return None
        if not 0 < len(children := self._node.children()) <= _MOST_CHILDREN:
            return None
        first, end = bisect_left(children, lines[0], key=_end), bisect_right(children, lines[-1], key=_start)
        return [
            Vicinity(child, its, self._depth + 1)
            for child in children[first:end]
            if (its := lines[bisect_left(lines, _start(child)) : bisect_right(lines, _end(child))])
        ]


def _search_cost(config: dict[str, Any]) -> int:
    """Each search compiles its query anew, which takes about as long as searching so many characters."""
    text = str(config)
    return 10 * len(text) + 10_000 * text.count(r"\w")


def _start(node: SgNode) -> int:
    return node.range().start.line + 1


def _end(node: SgNode) -> int:
    return node.range().end.line + 1
