"""Reading a policy file in JSON, TOML or YAML, with its fractions exact."""

import json
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from posixpath import basename, splitext
from typing import Any

from msgspec import Struct

from govbot.errors import Unreadable
from govbot.exact_json import EXACT_JSON, FROM_JSON
from govbot.text import decode, one_line
lazy from govbot.policies.plain_yaml import parse_yaml


class Pin(Struct, frozen=True):
    """A policy value that a rule reads, and the policy version it came from."""

    value: Any
    version: str


class PolicyFile(Struct, frozen=True, kw_only=True):
    """One policy file. `values` is nested as written, and its fractions are exact `Decimal`s."""

    name: str
    path: str
    version: str | None
    owner: str | None
    values: dict[str, Any]
    decision: Any = None


MAX_POLICY_BYTES = 256 * 2**10
MAX_DEPTH = 20
MAX_EXPONENT = 100


@lru_cache(maxsize=1_000)
def load_policy(path: str, data: bytes) -> PolicyFile:
    name, ending = splitext(basename(path))
    values = _document(ending.lower(), data)
    version, owner = _label(values, "version"), _label(values, "owner")
    decision = values.pop("decision", None)
    unique(flatten(values, name))  # the key "a.b" and the key b of a table a have one name
    return PolicyFile(name=name, path=path, version=version, owner=owner, values=values, decision=decision)


def flatten(values: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """Each value under its dotted name. A list is one value."""
    for key, value in values.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}.{key}")
        else:
            yield f"{prefix}.{key}", value


def unique(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise Unreadable(f"{key} is set twice", "Keep one of them.")
        table[key] = value
    return table


def _document(ending: str, data: bytes) -> dict[str, Any]:
    if ending not in _PARSERS:
        raise Unreadable("this is not a policy file", f"Its name must end in {', '.join(_PARSERS)}.")
    if len(data) > MAX_POLICY_BYTES:
        raise Unreadable(f"this policy is over {MAX_POLICY_BYTES // 2**10} KB", "Split it.")
    try:
        document = _PARSERS[ending](decode(data))
    except Unreadable:
        raise
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise Unreadable(f"this policy does not parse: {one_line(str(error))}", "Fix its syntax.") from None
    if not isinstance(document, dict):
        raise Unreadable("a policy is a table of names and values", "Give it a version, an owner and values.")
    _check(document, ())
    try:
        # Through JSON, so that a value is the same in every format and when it comes back from a cache.
        return dict(FROM_JSON.decode(EXACT_JSON.encode(document)))
    except (ValueError, OverflowError) as error:
        raise Unreadable(
            f"this policy holds a value that govbot cannot store: {error}", "Correct it."
        ) from None


def _check(value: Any, keys: tuple[str, ...]) -> None:
    if len(keys) > MAX_DEPTH:
        raise Unreadable(f"{keys[0]} is nested more than {MAX_DEPTH} deep", "Use fewer levels.")
    if isinstance(value, Decimal) and not (value.is_finite() and abs(value.adjusted()) <= MAX_EXPONENT):
        cause = f"{'.'.join(keys)} is {value}, which govbot cannot compare with other numbers"
        raise Unreadable(cause, "Write an ordinary number.")
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            _check(inner, (*keys, str(key)))


def _label(values: dict[str, Any], key: str) -> str | None:
    value = values.pop(key, None)
    if isinstance(value, bool | list | dict):
        raise Unreadable(f"{key} is not a piece of text", "Write one value, in quotes.")
    return None if value is None else str(value).strip() or None


def _parse_json(text: str) -> Any:
    return json.loads(text, parse_float=Decimal, parse_constant=Decimal, object_pairs_hook=unique)


def _parse_yaml(text: str) -> Any:
    # PyYAML is slow to import, and many repositories have no YAML policy.
    return parse_yaml(text)


_PARSERS: dict[str, Callable[[str], Any]] = {
    ".json": _parse_json,
    ".toml": lambda text: tomllib.loads(text, parse_float=Decimal),
    ".yaml": _parse_yaml,
    ".yml": _parse_yaml,
}
