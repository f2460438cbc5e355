"""Reading a rule's ast-grep query, and telling whether code parses. Only the `code` check needs this."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ast_grep_py import SgNode, SgRoot
lazy import yaml

from govbot.errors import Unreadable
from govbot.text import decode, one_line

# What the parser skipped, and the tokens that it had to make up, which have no text.
FAULTS: dict[str, Any] = {"rule": {"any": [{"kind": "ERROR"}, {"regex": r"\A\z"}]}}
PLACEHOLDER = "x"

_VARIABLE = re.compile(r"\$(?:\$\$|\$?(?=[A-Z_]))[A-Z_0-9]*")
_MANY = re.compile(r"\$\$\$[A-Z_0-9]*")
_SPARE_COMMA = re.compile(r",\s*(?=[,)\]}])|(?<=[(\[{])\s*,")
_QUERY_KEYS = ("rule", "constraints", "utils", "transform")
_GO_CALL = re.compile(r"[\w$]+\.[\w$]+\(.*\)", re.DOTALL)


class Query:
    """A `Config` that ast-grep accepts."""

    def __init__(self, config: dict[str, Any], grammar: str) -> None:
        self.config, self.grammar = config, grammar


def is_fault(node: SgNode) -> bool:
    """Of a node that `FAULTS` finds."""
    return node.kind() == "ERROR" or not node.is_named() or node.kind().endswith("identifier")


def has_faults(root: SgNode) -> bool:
    return any(map(is_fault, root.find_all(**FAULTS["rule"])))


@lru_cache(maxsize=1_024)
def pattern_query(pattern: str, grammar: str) -> Query:
    return _accepted({"rule": {"pattern": pattern}}, grammar)


@lru_cache(maxsize=1_024)
def file_query(data: bytes, grammar: str) -> Query:
    """From one of ast-grep's rule files."""
    try:
        table = yaml.safe_load(decode(data))
    except (yaml.YAMLError, RecursionError) as error:
        raise Unreadable(f"is not one YAML document: {one_line(str(error))}", "Correct it.") from None
    if not isinstance(table, dict) or "rule" not in table:
        raise Unreadable("has no `rule:` key", "Write it as one of ast-grep's rule files.")
    if scoped := [key for key in ("files", "ignores") if key in table]:
        raise Unreadable(f"has `{scoped[0]}:`, which govbot does not read", "Use `in` and `except` instead.")
    return _accepted({key: table[key] for key in _QUERY_KEYS if key in table}, grammar)


def _accepted(config: dict[str, Any], grammar: str) -> Query:
    try:
        sound = _with_sound_patterns(config, grammar)
        SgRoot("", grammar).root().find_all(sound)
    except Unreadable:
        raise
    except Exception as error:  # it raises the base class for an unknown key
        causes = str(error).partition("Stack backtrace")[0].rpartition("Caused by:")[2]
        cause = one_line(re.sub(r"(?m)^\s*\d+: ", "", causes)).rstrip(".")
        raise Unreadable(f"is refused by ast-grep: {cause}", "Correct it.") from None
    return Query(sound, grammar)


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
    if all(has_faults(SgRoot(code, grammar).root()) for code in examples(pattern, grammar)):
        raise Unreadable(
            f"holds `{one_line(pattern)}`, which does not parse as {grammar}",
            "Write a whole expression or statement, or in a rule file use `kind`, or `context`.",
        )
    # Outside a function, `a.B(x)` converts a type.
    if grammar == "go" and _GO_CALL.fullmatch(pattern.strip()):
        return {"context": f"func _() {{ {pattern} }}", "selector": "call_expression"}
    return pattern


def examples(pattern: str, grammar: str) -> Iterator[str]:
    """Code that a pattern may stand for. A statement may lack its end, and `$$$` may be an empty list."""
    is_php = grammar == "php"
    for many in ("", PLACEHOLDER):
        code = _VARIABLE.sub("$" * is_php + PLACEHOLDER, _SPARE_COMMA.sub("", _MANY.sub(many, pattern)))
        in_function = f"func _() {{ {code} }}" * (grammar == "go")
        forms = (code, f"{code};", f"{code}\n", f"class X {{ {code} }}", in_function)
        yield from ("<?php " * is_php + form for form in forms if form)
