"""A rule's test cases, what each result means, and the changes to the rule that they should notice."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from govbot.builtin_checks import find_check
from govbot.builtin_checks.base import ArgumentKind
from govbot.builtin_checks.events import Answer, Outcome
from govbot.rules.rule import ArgumentValue, Rule

Kind = Literal["must_pass", "must_fail", "stale_source", "mismatched_provenance", "uncertain", "bypass"]
Mark = Literal["ok", "false_acceptance", "false_rejection", "error", "abstention"]


class Case(Struct, frozen=True, kw_only=True):
    kind: Kind
    name: str = ""
    earlier_command: str | None = None  # before the edits
    command: str | None = None
    message: str | None = None
    files: dict[str, str] = {}  # as they are beforehand
    ages: dict[str, str] = {}
    links: dict[str, str] = {}
    write: dict[str, str] = {}
    remove: tuple[str, ...] = ()
    rename: dict[str, str] = {}


class CaseFile(Struct, frozen=True):
    case: tuple[Case, ...] = ()


class Tried(Struct, frozen=True):
    rule: str
    case: str
    kind: Kind
    result: Answer
    mark: Mark
    says: str
    given: str  # a digest of what the case does, which tells a copy from another case


def mark(kind: Kind, outcome: Outcome) -> Mark:
    answer = outcome.opinion or outcome.answer
    if answer in ("error", "not_evaluated"):
        return "error"
    if answer == "abstain":
        return "ok" if kind == "uncertain" else "abstention"
    if answer == "fail":
        return "false_rejection" if kind in ("must_pass", "uncertain") else "ok"
    return "ok" if kind == "must_pass" else "false_acceptance"


def selftest_result(tried: Sequence[Tried]) -> Outcome | None:
    """None where the cases hold but none made the rule fire, which proves nothing either way."""
    if wrong := [one for one in tried if one.mark != "ok"]:
        return Outcome("error" if wrong[0].mark == "error" else "fail", "", code=wrong[0].mark)
    return Outcome("pass", "") if any(one.result == "fail" for one in tried) else None


_NOTHING = "govbot-mutant"
_REPLACEMENTS: dict[ArgumentKind | None, tuple[str, str]] = {
    "pattern": ("(?!)", "matches nothing"),
    "command": ("git --version", "is a command that always passes"),
    "snippet": ("govbot_mutant", "matches nothing"),
    "age": ("9999w", "has no limit"),
}


def mutants(rule: Rule) -> Iterator[tuple[str, Rule]]:
    """Each changed rule, after what was changed."""
    kinds = {name: argument.kind for name, argument in find_check(rule.check).arguments.items()}
    for name, value in rule.arguments.items():
        if kinds.get(name) not in ("timeout", "occasions", "language", "rule file"):
            for change, changed in _changes(kinds.get(name), value):
                yield f"`{name}` {change}", replace(rule, arguments=rule.arguments | {name: changed})


def _changes(kind: ArgumentKind | None, value: ArgumentValue) -> Iterator[tuple[str, ArgumentValue]]:
    if isinstance(value, tuple):
        yield from (
            (f"lacks {item}", (*value[:n], _NOTHING, *value[n + 1 :])) for n, item in enumerate(value)
        )
    elif value.isdecimal() and kind not in _REPLACEMENTS:
        yield f"is {int(value) + 1}", str(int(value) + 1)
    else:
        changed, change = _REPLACEMENTS.get(kind, (_NOTHING, "is something else"))
        yield change, changed
