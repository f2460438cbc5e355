"""What every match of an ast-grep query must show, which spares searching most of a file."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from ast_grep_py import SgRoot

from govbot.builtin_checks.arguments import read_pattern
from govbot.builtin_checks.syntax import PLACEHOLDER, Query, examples
from govbot.errors import Unreadable

_MOST_CLUES, _DEEPEST = 200, 12
_ESCAPE = r"\\(?:[^0-9A-Za-z<>]|[dDsSwWnt]|[bB](?!\{))"
# The part of Rust's syntax for regular expressions that Python reads alike.
_SHARED_SYNTAX = re.compile(
    rf"""(?x) (?: {_ESCAPE} | \[ \^?+ (?: {_ESCAPE} | [^][\\&~|-] | -(?!-) )+ \]
    | \(\?: | \((?!\?) | \{{ \d+ (?:,\d*)? \}} | [^\\\[{{(] )*+"""
)
_NAMED_VARIABLE = re.compile(r"\$[A-Z][A-Z_0-9]*")


class Clue(NamedTuple):
    """One way for a node to match."""

    texts: tuple[Sequence[str], ...] = ()  # it holds one of each, and none has white space
    test: dict[str, Any] | None = None  # it fits this simpler rule


def still_possible(clues: Sequence[Clue], text: str) -> list[Clue]:
    return [clue for clue in clues if all(any(map(text.__contains__, one)) for one in clue.texts)]


@lru_cache(maxsize=1_024)
def clues_of(query: Query) -> list[Clue]:
    """Every match fits one of these. What is not understood gives no clue, and so rules out nothing."""
    return _of_rule(query.config["rule"], query, 0)


def _of_rule(rule: Any, query: Query, depth: int) -> list[Clue]:
    clues = [Clue()]
    for ways in _demands(rule, query, depth + 1) if isinstance(rule, dict) and depth < _DEEPEST else ():
        if len(clues) * len(ways) <= _MOST_CLUES:
            clues = [Clue(one.texts + way.texts, one.test or way.test) for one in clues for way in ways]
    return clues


def _demands(rule: dict[str, Any], query: Query, depth: int) -> Iterator[list[Clue]]:
    """The ways to meet each of a rule's keys, with the tests that are quickest first."""
    if kind := rule.get("kind"):
        yield [Clue(test={"kind": kind})]
    if pattern := rule.get("pattern"):
        yield [_of_pattern(pattern, query)]
    yield from (_of_rule(one, query, depth) for one in rule.get("all") or ())
    if choices := rule.get("any"):
        yield [clue for one in choices for clue in _of_rule(one, query, depth)]
    if isinstance(name := rule.get("matches"), str):
        yield _of_rule((query.config.get("utils") or {}).get(name), query, depth)
    if regex := rule.get("regex"):
        yield [Clue((_literals(regex),), {"regex": regex})]
    if inner := rule.get("has"):
        yield [Clue(clue.texts) for clue in _of_rule(inner, query, depth)]


def _literals(regex: str) -> Sequence[str]:
    with suppress(Unreadable):
        if _SHARED_SYNTAX.fullmatch(regex):
            return [max(text.split(), key=len, default="") for text in read_pattern(regex).literals]
    return [""]


def _of_pattern(pattern: str | dict[str, str], query: Query) -> Clue:
    code, test = pattern if isinstance(pattern, str) else pattern["context"], {"pattern": pattern}
    is_loose = isinstance(pattern, dict) and "strictness" in pattern
    # Where `$$$` ends depends on what another pattern has bound, so alone this one might match less.
    whole = str(query.config)
    is_bound = "$$$" in code and any(whole.count(v) > code.count(v) for v in _NAMED_VARIABLE.findall(code))
    names = [] if is_loose else _names(code, test, query.grammar)
    return Clue(tuple([name] for name in names), None if is_bound else test)


def _names(code: str, test: dict[str, Any], grammar: str) -> list[str]:
    """Those that ast-grep compares letter for letter, as it shows by missing an example that renames one.

    It compares keywords by their kind, and some grammars spell a keyword in several ways.
    """
    for example in examples(code, grammar):
        if node := SgRoot(example, grammar).root().find(**test):
            leaves = (one for one in node.find_all(regex="^[A-Za-z0-9_]+$") if one.is_leaf())
            words = {one.text() for one in leaves if one.is_named()} - {PLACEHOLDER}
            renamed = {word: re.sub(rf"\b{word}\b", f"{word}q", example) for word in words}
            return [word for word, text in renamed.items() if not SgRoot(text, grammar).root().find(**test)]
    return []
