"""Trying other values in a policy, and finding the decisions that they would change. Nothing is kept."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from govbot.errors import BadInput, Problem, Unreadable
from govbot.exact_json import FROM_JSON
from govbot.policies.load import PolicyFile, flatten
from govbot.policies.operations import Missing, shown
from govbot.policies.values import spell
from govbot.policies.verify import MOST_PROBLEMS, Decider, read_line
from govbot.text import did_you_mean, one_line, shorten

_NUMBER = re.compile(r"-?[0-9]{1,100}(\.[0-9]{1,100})?")
_KINDS = {bool: "true or false", int: "a number", Decimal: "a number", str: "text", dict: "a table"}


class NewValue(Struct, frozen=True):
    name: str  # as a rule writes it: `refunds.low_max_usd`
    old: Any
    new: Any

    def __str__(self) -> str:
        old, new = (shorten(one_line(spell(side)), 60) or "empty" for side in (self.old, self.new))
        return f"{self.name} = {new} (now {old})"


def read_new_values(asked: Sequence[str], policies: Iterable[PolicyFile], prefix: str = "") -> list[NewValue]:
    """From texts such as `refunds.low_max_usd=150`. A name may leave out `prefix`."""
    now = {name: old for one in policies for name, old in flatten(one.values, one.name) if old is not None}
    found: dict[str, NewValue] = {}
    for assignment in asked:
        given, equals, text = (part.strip() for part in assignment.partition("="))
        name = prefix + given if prefix + given in now else given
        if not equals:
            raise BadInput(f"{given} has no new value. Write the name, then =, then the value.")
        if name not in now:
            raise BadInput(f"There is no value called {given}. {_hint(given, now, prefix)}")
        if name in found:
            raise BadInput(f"{name} is set twice. Try one value at a time.")
        found[name] = new_value(name, now[name], text)
    return list(found.values())


def _hint(given: str, names: Iterable[str], prefix: str) -> str:
    short = [name.removeprefix(prefix) for name in names]
    meant = next((name for name in short if name.endswith(f".{given}")), given)
    return did_you_mean(meant, short) or "`govbot policy list` shows the names."


def new_value(name: str, old: Any, text: str) -> NewValue:
    """The text, read as the kind of value that `old` is."""
    try:
        return NewValue(name, old, _read_list(text, old) if isinstance(old, list) else _read(text, old))
    except Unreadable as fault:
        raise BadInput(f"{name} is {shown(old)} now, so {fault}") from None


def _read(text: str, like: Any) -> Any:
    if isinstance(like, str):
        return text[1:-1] if len(text) > 1 and text[0] == text[-1] == '"' else text
    if isinstance(like, bool):
        if text.lower() in ("true", "false"):
            return text.lower() == "true"
    elif isinstance(like, int | Decimal) and _NUMBER.fullmatch(text):
        return Decimal(text) if "." in text else int(text)
    raise _wrong_kind(text, like)


def _read_list(text: str, old: list[Any]) -> list[Any]:
    if not text.startswith("["):
        return [_read(item.strip(), old[0] if old else "") for item in text.split(",") if item.strip()]
    try:
        items: list[Any] = FROM_JSON.decode(text)
    except msgspec.DecodeError, ArithmeticError, RecursionError:
        raise Unreadable("it needs a list", 'Write it as a,b or as ["a", "b"].') from None
    for item in items:
        if old and _kind(item) not in map(_kind, old):
            raise _wrong_kind(item, old[0])
    return items


def _kind(value: Any) -> str:
    return _KINDS.get(type(value), "a list" if isinstance(value, list) else "null")


def _wrong_kind(given: Any, like: Any) -> Unreadable:
    return Unreadable(f"it needs {_kind(like)}, and not {shown(given)}")


def with_values(policy: PolicyFile, values: Iterable[NewValue]) -> PolicyFile:
    new = {value.name: value.new for value in values}

    def changed(table: Mapping[str, Any], prefix: str) -> dict[str, Any]:
        named = ((key, f"{prefix}.{key}", old) for key, old in table.items())
        return {
            key: changed(old, name) if isinstance(old, dict) else new.get(name, old)
            for key, name, old in named
        }

    return replace(policy, values=changed(policy.values, policy.name))


class ChangedDecision(Struct, frozen=True, gc=False):
    """`old` or `new` is None where the policy abstains."""

    line: int
    record_id: Any
    old: Any
    new: Any


class DecisionChanges(Struct, frozen=True, kw_only=True):
    checked: int
    changes: list[ChangedDecision]
    not_read: list[str]  # the new values that the decision does not use
    unreadable: int
    problems: list[Problem]


def changed_decisions(
    policy: PolicyFile, values: Sequence[NewValue], lines: Iterable[bytes | str], path: str
) -> DecisionChanges:
    """Decide each record with today's values and with the new ones. What a model declared plays no part."""
    now, then = Decider(policy), _decider_with(policy, values)
    counts: Counter[str] = Counter()
    changes, problems = [], []
    for number, text in enumerate(lines, 1):
        try:
            if (line := read_line(text)) is None:
                continue
            old, new = _result(now, line.record), _result(then, line.record)
        except Unreadable as fault:
            counts["unreadable"] += 1
            if counts["unreadable"] <= MOST_PROBLEMS:
                problems.append(fault.at(path, number))
            continue
        counts["checked"] += 1
        if old != new:
            changes.append(ChangedDecision(number, line.record.get("id"), old, new))
    read = {f"{policy.name}.{name}" for name in now.test.reads}
    return DecisionChanges(
        checked=counts["checked"],
        changes=changes,
        not_read=[value.name for value in values if value.name not in read],
        unreadable=counts["unreadable"],
        problems=problems,
    )


def _decider_with(policy: PolicyFile, values: Sequence[NewValue]) -> Decider:
    try:
        return Decider(with_values(policy, values))
    except Unreadable as fault:  # the file is not to blame, since today's values work
        raise BadInput(f"The new value does not work: {fault}") from None


def _result(decider: Decider, record: Mapping[str, Any]) -> Any:
    try:
        return decider.result(record)
    except Missing:
        return None
