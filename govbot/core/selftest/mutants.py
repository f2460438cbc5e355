"""Small changes to a rule's arguments, each of which one of its cases should notice."""

from collections.abc import Iterator

from msgspec.structs import replace

from govbot.core.checks.prepare import PATTERN_ARGUMENTS
from govbot.model.rule import Argument, Rule

_NOTHING = "govbot-mutant"
_SAYS_NOTHING_OF_THE_RULE = ("timeout", "on")
_REPLACEMENTS = {
    **dict.fromkeys(PATTERN_ARGUMENTS, ("(?!)", "matches nothing")),
    "run": ("git --version", "is a command that always passes"),
    "max_age": ("9999w", "has no limit"),
}


def mutants(rule: Rule) -> Iterator[tuple[str, Rule]]:
    """Each changed rule, after what was changed."""
    for name, value in rule.arguments.items():
        if name not in _SAYS_NOTHING_OF_THE_RULE:
            for change, changed in _changes(name, value):
                yield f"`{name}` {change}", replace(rule, arguments=rule.arguments | {name: changed})


def _changes(name: str, value: Argument) -> Iterator[tuple[str, Argument]]:
    if isinstance(value, tuple):
        yield from (
            (f"lacks {item}", (*value[:n], _NOTHING, *value[n + 1 :])) for n, item in enumerate(value)
        )
    elif value.isdecimal() and name not in _REPLACEMENTS:
        yield f"is {int(value) + 1}", str(int(value) + 1)
    else:
        changed, change = _REPLACEMENTS.get(name, (_NOTHING, "is something else"))
        yield change, changed
