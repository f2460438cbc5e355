"""Pinned values by name, and how each reads in a rule."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from govbot.policies.load import Pin, PolicyFile, flatten

REFERENCE = re.compile(r"\$\{\s*([\w-]+(?:\.[\w-]+)+)\s*\}")

IN_WORDS = re.compile(rf"(?<!\\){REFERENCE.pattern}")  # in a description, `\${a.b}` is only text


def pins(policies: Mapping[str, PolicyFile]) -> dict[str, Pin]:
    """Every value that is set. A decision is pinned too: changing it changes what a version means."""
    return {
        name: Pin(value, policy.version or "")
        for policy in policies.values()
        for name, value in flatten(policy.values | {"decision": policy.decision}, policy.name)
        if value is not None
    }


def within(table: str, known: Mapping[str, Pin]) -> dict[str, Pin]:
    """The values of one policy, or of one of its nested tables."""
    start = f"{table}."
    return {name: known[name] for name in sorted(name for name in known if name.startswith(start))}


def spell(value: Any) -> str:
    """A value as it reads in a sentence or an argument."""
    if isinstance(value, list):
        return ", ".join(map(spell, value))
    if isinstance(value, dict):
        return f"({', '.join(f'{key}: {spell(inner)}' for key, inner in value.items())})"
    if isinstance(value, Decimal):
        return f"{value:f}"
    return str(value).lower() if isinstance(value, bool) else str(value)


def spelled(name: str, known: Mapping[str, Pin]) -> str | None:
    """A value, or a whole table, as it reads in a description."""
    if name in known:
        return spell(known[name].value)
    table = {key[len(name) + 1 :]: pin.value for key, pin in within(name, known).items()}
    return spell(table) if table else None


def fill_words(text: str, known: Mapping[str, Pin]) -> str:
    return IN_WORDS.sub(
        lambda match: match[0] if (value := spelled(match[1], known)) is None else value, text
    )
