"""Reading a policy file in JSON, TOML or YAML, with its fractions exact."""

import json
import tomllib
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from posixpath import basename, splitext
from typing import Any

import msgspec

from govbot.core.text import decode, one_line
from govbot.model.errors import Unreadable
from govbot.model.rule import Policy

EXACT_JSON = msgspec.json.Encoder(decimal_format="number")
_AS_JSON = msgspec.json.Decoder(float_hook=Decimal)


@lru_cache(maxsize=1_000)
def load_policy(path: str, data: bytes) -> Policy:
    name, ending = splitext(basename(path))
    try:
        # Through JSON, so that a value is the same in every format and when it comes back from a cache.
        document = _AS_JSON.decode(EXACT_JSON.encode(_PARSERS[ending.lower()](decode(data))))
    except (ValueError, TypeError, RecursionError) as error:
        raise Unreadable(f"this policy does not parse: {one_line(str(error))}", "Mend its syntax.") from None
    if not isinstance(document, dict):
        raise Unreadable("a policy is a table of names and values", "Give it a version, an owner and values.")
    values = {str(key): value for key, value in document.items()}
    version, owner, decision = (values.pop(key, None) for key in ("version", "owner", "decision"))
    return Policy(
        name=name,
        path=path,
        version=None if version is None else str(version),
        owner=None if owner is None else str(owner),
        values=values,
        decision=decision,
    )


def flatten(values: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """Each value under its dotted name. A list is one value."""
    for key, value in values.items():
        if isinstance(value, dict):
            yield from flatten(value, f"{prefix}.{key}")
        else:
            yield f"{prefix}.{key}", value


def _parse_yaml(text: str) -> Any:
    import yaml  # slow to import, and many repositories have no YAML policy

    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError(error) from None


_PARSERS: dict[str, Callable[[str], Any]] = {
    ".json": lambda text: json.loads(text, parse_float=Decimal),
    ".toml": lambda text: tomllib.loads(text, parse_float=Decimal),
    ".yaml": _parse_yaml,
    ".yml": _parse_yaml,
}
