"""What a decision's operators and functions mean.

Numbers are exact, and unlike things are never compared: Python would say that `true < 100`, that
`"9" > "100"` and that `"false"` is true, and each would be a wrong decision that nobody sees.
"""

import ast
import operator
import re
from collections.abc import Callable
from decimal import Context, Decimal
from functools import reduce
from types import NoneType
from typing import Any

from govbot.errors import Unreadable
from govbot.exact_json import EXACT_JSON
from govbot.text import shorten

Operation = Callable[..., Any]

# Our own context, so that an application's decimal settings cannot change a decision.
_EXACT = Context(prec=200)
_NUMBERS = frozenset((int, Decimal))
_NUMBER_IN_QUOTES = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


class Missing(Exception):
    """The test needs something that the record does not have."""


def shown(value: Any) -> str:
    return shorten(EXACT_JSON.encode(value).decode(), 60)


def _unfit(value: Any, wanted: str) -> Exception:
    if value is None:
        return Missing("an item of a list")
    return Unreadable(f"the test needs {wanted} where it found {shown(value)}", "Correct the record.")


def number(value: Any) -> Any:
    if type(value) in _NUMBERS:
        return value
    if type(value) is str and _NUMBER_IN_QUOTES.fullmatch(value):  # how money is often sent
        return Decimal(value)
    raise _unfit(value, "a number")


def has_order(value: Any) -> bool:
    if type(value) is str:
        return bool(_NUMBER_IN_QUOTES.fullmatch(value) or _DAY.fullmatch(value))
    return type(value) in _NUMBERS


def truth(value: Any) -> bool:
    if type(value) is not bool:
        raise _unfit(value, "true or false")
    return value


def has_null(group: list[Any]) -> bool:
    return NoneType in map(type, group)  # several times faster on Decimals than `None in group`


def items(value: Any) -> list[Any]:
    if type(value) is not list:
        raise _unfit(value, "a list")
    if has_null(value):
        raise _unfit(None, "")
    return value


def same(left: Any, right: Any) -> bool:
    if type(left) is not type(right):
        if type(left) in _NUMBERS or type(right) in _NUMBERS:
            return bool(number(left) == number(right))
        raise Unreadable(f"the test compares {shown(left)} with {shown(right)}", "Correct the record.")
    return bool(left == right)


def _among(item: Any, group: Any) -> bool:
    if type(item) is str and item in items(group):
        return True
    return any(same(item, other) for other in items(group))


def _ordering(compare: Operation) -> Operation:
    def ordered(left: Any, right: Any) -> Any:
        if type(left) in _NUMBERS and type(right) in _NUMBERS:
            return compare(left, right)
        if all(type(side) is str and _DAY.fullmatch(side) for side in (left, right)):
            return compare(left, right)
        return compare(number(left), number(right))

    return ordered


def _arithmetic(work: Operation) -> Operation:
    return lambda *operands: work(*map(number, operands))


def _distinct(group: Any) -> list[Any]:
    try:
        return list(dict.fromkeys(items(group)))
    except TypeError:
        raise _unfit(group, "a list of names or numbers") from None


def _some_numbers(group: Any) -> list[Any]:
    if not items(group):
        raise Missing("an item in an empty list")
    return list(map(number, group))


def _sum(group: Any) -> Any:
    return reduce(_EXACT.add, map(number, items(group)), Decimal(0))


OPERATORS: dict[type[ast.AST], Operation] = {
    ast.Add: _arithmetic(_EXACT.add),
    ast.Sub: _arithmetic(_EXACT.subtract),
    ast.Mult: _arithmetic(_EXACT.multiply),
    ast.Div: _arithmetic(_EXACT.divide),
    ast.USub: _arithmetic(_EXACT.minus),
    ast.Lt: _ordering(operator.lt),
    ast.LtE: _ordering(operator.le),
    ast.Gt: _ordering(operator.gt),
    ast.GtE: _ordering(operator.ge),
    ast.Eq: same,
    ast.NotEq: lambda left, right: not same(left, right),
    ast.In: _among,
    ast.NotIn: lambda item, group: not _among(item, group),
    ast.Not: operator.not_,
}

FUNCTIONS: dict[str, Operation] = {
    "count": lambda group: len(items(group)),
    "distinct": _distinct,
    "sum": _sum,
    "mean": lambda group: _EXACT.divide(_sum(_some_numbers(group)), len(group)),
    "min": lambda group: min(_some_numbers(group)),
    "max": lambda group: max(_some_numbers(group)),
    "abs": _arithmetic(_EXACT.abs),
    "subset": lambda part, whole: all(_among(item, whole) for item in items(part)),
    "all": lambda group: all(map(truth, items(group))),
    "any": lambda group: any(map(truth, items(group))),
}
