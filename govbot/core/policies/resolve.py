"""Filling `${policy.value}` into a rule, and recording what it read."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from govbot.core.policies.load import flatten
from govbot.model.rule import Argument, Pin, Policy, Rule

REFERENCE = re.compile(r"\$\{\s*([\w-]+(?:\.[\w-]+)+)\s*\}")

IN_WORDS = re.compile(rf"(?<!\\){REFERENCE.pattern}")  # in a description, `\${a.b}` is only text


def pins(policies: Mapping[str, Policy]) -> dict[str, Pin]:
    """Every value that is set. A decision is pinned too: changing it changes what a version means."""
    return {
        name: Pin(value, policy.version or "")
        for policy in policies.values()
        for name, value in flatten(policy.values | {"decision": policy.decision}, policy.name)
        if value is not None
    }


def within(table: str, known: Mapping[str, Pin]) -> dict[str, Pin]:
    """The values of one policy, or of one of its nested tables."""
    return {name: known[name] for name in sorted(known) if name.startswith(f"{table}.")}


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


def resolve(rule: Rule, known: Mapping[str, Pin]) -> tuple[Rule, list[str]]:
    """The rule with its values filled in, and the names that no policy holds.

    A description may quote a whole table. An argument may not, since no check could read one.
    """
    texts = (v if isinstance(v, str) else " ".join(v) for v in rule.arguments.values())
    in_arguments = set(REFERENCE.findall("\n".join(texts)))
    names = sorted(in_arguments.union(IN_WORDS.findall(rule.description)))
    pinned = {name: known[name] for name in names if name in known}
    missing = []
    for name in (name for name in names if name not in known):
        table = {} if name in in_arguments else within(name, known)
        pinned |= table
        missing += [] if table else [name]
    if rule.check == "policy":  # it judges by the whole policy
        pinned |= within(str(rule.arguments.get("policy")), known)
    if pinned:
        arguments = {name: _fill_argument(value, pinned) for name, value in rule.arguments.items()}
        rule = replace(
            rule, arguments=arguments, description=fill_words(rule.description, pinned), pinned=pinned
        )
    return rule, missing


def _fill(text: str, pinned: Mapping[str, Pin]) -> str:
    return REFERENCE.sub(
        lambda match: spell(pinned[match[1]].value) if match[1] in pinned else match[0], text
    )


def _fill_argument(argument: Argument, pinned: Mapping[str, Pin]) -> Argument:
    if isinstance(argument, str):
        return _fill(argument, pinned)
    items: list[str] = []
    for item in argument:
        whole = REFERENCE.fullmatch(item)
        value = pinned[whole[1]].value if whole and whole[1] in pinned else None
        items += map(spell, value) if isinstance(value, list) else [_fill(item, pinned)]
    return tuple(items)
