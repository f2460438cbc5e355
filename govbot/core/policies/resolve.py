"""Filling `${policy.value}` into a rule, and recording what it read."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from govbot.core.policies.load import flatten
from govbot.model.rule import Argument, Pin, Policy, Rule

REFERENCE = re.compile(r"\$\{\s*([\w-]+(?:\.[\w-]+)+)\s*\}")


def pins(policies: Mapping[str, Policy]) -> dict[str, Pin]:
    return {
        name: Pin(value, policy.version or "")
        for policy in policies.values()
        for name, value in flatten(policy.values, policy.name)
    }


def spell(value: Any) -> str:
    """A value as it reads in a sentence or an argument."""
    if isinstance(value, list):
        return ", ".join(map(spell, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def resolve(rule: Rule, known: Mapping[str, Pin]) -> tuple[Rule, list[str]]:
    """The rule with its values filled in, and the names that no policy holds."""
    texts = [rule.description, *(v if isinstance(v, str) else " ".join(v) for v in rule.arguments.values())]
    names = sorted(set(REFERENCE.findall("\n".join(texts))))
    pinned = {name: known[name] for name in names if name in known}
    if rule.check == "policy":  # it judges by the whole policy
        prefix = f"{rule.arguments.get('policy')}."
        pinned |= {name: pin for name, pin in sorted(known.items()) if name.startswith(prefix)}
    if pinned:
        arguments = {name: _fill_argument(value, pinned) for name, value in rule.arguments.items()}
        rule = replace(rule, arguments=arguments, description=_fill(rule.description, pinned), pinned=pinned)
    return rule, [name for name in names if name not in known]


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
