"""All that govbot asks of ast-grep. Only a rule with the `code` check imports this."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from ast_grep_py import SgNode, SgRoot

from govbot.errors import Unreadable
from govbot.text import decode, one_line

Query = dict[str, Any]  # ast-grep's `Config`

_VARIABLE = re.compile(r"\$(?:\$\$|\$?(?=[A-Z_]))[A-Z_0-9]*")
_MANY = re.compile(r"\$\$\$[A-Z_0-9]*")
_QUERY_KEYS = ("rule", "constraints", "utils", "transform")
_GO_CALL = re.compile(r"[\w$]+\.[\w$]+\(.*\)", re.DOTALL)
_MACRO = re.compile(r"(?<=\w)!(?=[(\[])")


class Match(NamedTuple):
    line: int  # the first that it takes in, of those that were asked about
    code: str  # without white space


class Source:
    """A parsed file. Lines are counted from 1."""

    def __init__(self, text: str, grammar: str) -> None:
        self._text, self._grammar = text, grammar
        self._root = SgRoot(text, grammar).root()

    @cached_property
    def errors(self) -> list[range]:
        """Where it does not parse. The parser carries on after each."""
        return [*map(_lines, _faults(self._root))]

    def first_error(self, lines: Sequence[int]) -> int | None:
        return min(filter(None, (_first_in(span, lines) for span in self.errors)), default=None)

    def matches(self, query: Query, lines: Sequence[int]) -> list[Match]:
        """Those that take in some of these lines, which are in order."""
        found = {_span(node): node for node in self._root.find_all(query)}  # type: ignore[call-overload]
        if self._grammar == "rust" and any(_first_in(span, lines) for span in self._macro_lines):
            for node in self._as_calls.find_all(query):  # type: ignore[call-overload]
                span = _span(node)
                if span not in found and self._is_in_macro(span[0]):
                    found[span] = node
        firsts = ((_first_in(_lines(node), lines), node) for node in found.values())
        return sorted(Match(line, "".join(node.text().split())) for line, node in firsts if line)

    @cached_property
    def _macros(self) -> list[SgNode]:
        """The arguments of Rust's macros, which its grammar leaves as bare tokens."""
        return [call.children()[-1] for call in self._root.find_all(kind="macro_invocation")]

    @cached_property
    def _macro_lines(self) -> list[range]:
        return [*map(_lines, self._macros)]

    @cached_property
    def _macro_spans(self) -> list[tuple[int, int]]:
        """In order. They do not nest, since what is inside one is not parsed."""
        return [*map(_span, self._macros)]

    def _is_in_macro(self, index: int) -> bool:
        started = bisect_right(self._macro_spans, index, key=itemgetter(0))
        return bool(started) and index < self._macro_spans[started - 1][1]

    @cached_property
    def _as_calls(self) -> SgNode:
        return SgRoot(_MACRO.sub(" ", self._text), self._grammar).root()


def _first_in(span: range, lines: Sequence[int]) -> int | None:
    at = bisect_left(lines, span.start)
    return lines[at] if at < len(lines) and lines[at] in span else None


@lru_cache(maxsize=16)
def parsed(text: str, grammar: str) -> Source:
    """Rules take turns at a change's files, so the latest few are kept."""
    return Source(text, grammar)


def _faults(root: SgNode) -> Iterator[SgNode]:
    """What the parser skipped, and the tokens that it had to make up, which have no text."""
    for node in root.find_all(any=[{"kind": "ERROR"}, {"regex": r"\A\z"}]):
        if node.kind() == "ERROR" or not node.is_named() or node.kind().endswith("identifier"):
            yield node


def _lines(node: SgNode) -> range:
    place = node.range()
    start, end = place.start.line + 1, place.end.line + bool(place.end.column)
    return range(start, max(start, end) + 1)


def _span(node: SgNode) -> tuple[int, int]:
    place = node.range()
    return place.start.index, place.end.index


@lru_cache(maxsize=1_024)
def pattern_query(pattern: str, grammar: str) -> Query:
    return _accepted({"rule": {"pattern": pattern}}, grammar)


@lru_cache(maxsize=1_024)
def file_query(data: bytes, grammar: str) -> Query:
    """From one of ast-grep's rule files."""
    import yaml

    try:
        table = yaml.safe_load(decode(data))
    except (yaml.YAMLError, RecursionError) as error:
        raise Unreadable(f"is not one YAML document: {one_line(str(error))}", "Correct it.") from None
    if not isinstance(table, dict) or "rule" not in table:
        raise Unreadable("has no `rule:` key", "Write it as one of ast-grep's rule files.")
    if scoped := [key for key in ("files", "ignores") if key in table]:
        raise Unreadable(f"has `{scoped[0]}:`, which govbot does not read", "Use `in` and `except` instead.")
    return _accepted({key: table[key] for key in _QUERY_KEYS if key in table}, grammar)


def _accepted(query: Query, grammar: str) -> Query:
    try:
        sound: Query = _with_sound_patterns(query, grammar)
        SgRoot("", grammar).root().find_all(sound)  # type: ignore[call-overload]
    except Unreadable:
        raise
    except Exception as error:  # it raises the base class for an unknown key
        causes = str(error).partition("Stack backtrace")[0].rpartition("Caused by:")[2]
        cause = one_line(re.sub(r"(?m)^\s*\d+: ", "", causes)).rstrip(".")
        raise Unreadable(f"is refused by ast-grep: {cause}", "Correct it.") from None
    return sound


def _with_sound_patterns(part: Any, grammar: str) -> Any:
    if isinstance(part, list):
        return [_with_sound_patterns(one, grammar) for one in part]
    if not isinstance(part, dict):
        return part
    return {
        key: _sound(value, grammar)
        if key == "pattern" and isinstance(value, str)
        else _with_sound_patterns(value, grammar)
        for key, value in part.items()
    }


def _sound(pattern: str, grammar: str) -> str | dict[str, str]:
    """ast-grep takes a pattern that does not parse, and never matches it. That would be silence for ever."""
    if not any(_parses(_MANY.sub(many, pattern), grammar) for many in ("", "x")):
        raise Unreadable(
            f"holds `{one_line(pattern)}`, which does not parse as {grammar}",
            "Write a whole expression or statement, or in a rule file use `kind`, or `context`.",
        )
    if grammar == "go" and _GO_CALL.fullmatch(
        pattern.strip()
    ):  # outside a function, `a.B(x)` converts a type
        return {"context": f"func _() {{ {pattern} }}", "selector": "call_expression"}
    return pattern


def _parses(pattern: str, grammar: str) -> bool:
    """A statement may lack its end, and `$$$` stands for a list that may be empty."""
    code = _VARIABLE.sub(
        "$x" if grammar == "php" else "x", re.sub(r",\s*(?=[,)\]}])|(?<=[(\[{])\s*,", "", pattern)
    )
    start = "<?php " * (grammar == "php")
    forms = (
        code,
        f"{code};",
        f"{code}\n",
        f"class X {{ {code} }}",
        f"func _() {{ {code} }}" * (grammar == "go"),
    )
    return any(not any(_faults(SgRoot(start + form, grammar).root())) for form in forms if form)
