"""A policy's `decision`: a test, and the result on each side of it."""

from collections.abc import Mapping
from typing import Any

from govbot.errors import Unreadable
from govbot.policies.expression import Expression
from govbot.policies.load import PolicyFile

_KEYS = ("test", "if_true", "if_false")
_SHAPE = "A decision has `test`, `if_true` and `if_false`."


class Decider:
    """Raises `Unreadable` if the policy has no decision, or a wrong one."""

    def __init__(self, policy: PolicyFile) -> None:
        decision = _checked(policy.decision)
        self.test = Expression(decision["test"], policy.values)
        self._results = (decision["if_false"], decision["if_true"])

    def result(self, record: Mapping[str, Any]) -> Any:
        return self._results[self.test.holds(record)]


def _checked(decision: Any) -> dict[str, Any]:
    if not isinstance(decision, dict):
        raise Unreadable("this policy has no `decision` table", _SHAPE)
    for key in decision:
        if key not in _KEYS:
            raise Unreadable(f"decision.{key} is not part of a decision", f"{_SHAPE} Values go outside it.")
    for key in _KEYS:
        if decision.get(key) in (None, ""):
            raise Unreadable(f"decision.{key} is missing", _SHAPE)
        if isinstance(decision[key], list | dict) or not isinstance(decision["test"], str):
            raise Unreadable(f"decision.{key} is not a piece of text", "Write one value, in quotes.")
    return decision
