"""Recomputing the decisions that a model declared."""

from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, Literal

import msgspec

from govbot.errors import Problem, Unreadable
from govbot.policies.expression import Expression
from govbot.policies.load import PolicyFile
from govbot.policies.operations import Missing, shown

_KEYS = ("test", "if_true", "if_false")
_DECISION_KEYS = "A decision has `test`, `if_true` and `if_false`."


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
        raise Unreadable("this policy has no `decision` table", _DECISION_KEYS)
    for key in decision:
        if key not in _KEYS:
            raise Unreadable(
                f"decision.{key} is not part of a decision", f"{_DECISION_KEYS} Values go outside it."
            )
    for key in _KEYS:
        if decision.get(key) in (None, ""):
            raise Unreadable(f"decision.{key} is missing", _DECISION_KEYS)
        if isinstance(decision[key], list | dict) or not isinstance(decision["test"], str):
            raise Unreadable(f"decision.{key} is not a piece of text", "Write one value, in quotes.")
    return decision


Outcome = Literal["stale", "wrong_record", "abstained", "mismatched", "matched"]

MOST_PROBLEMS = 20  # of each kind, so that memory does not grow with the file


class Declared(msgspec.Struct, gc=False):
    policy_version: Any = None
    record_id: Any = None
    result: Any = None


class DecisionLine(msgspec.Struct, gc=False):
    record: dict[str, Any]
    declared: Declared


class Verification(msgspec.Struct, frozen=True, kw_only=True):
    """`checked` is the sum of the five outcomes; lines that could not be judged are `unreadable`.

    `problems` holds the first lines of each kind: level `fault` if unreadable, else `error`.
    """

    checked: int = 0
    matched: int = 0
    mismatched: int = 0
    stale: int = 0
    wrong_record: int = 0
    abstained: int = 0
    unreadable: int = 0
    problems: tuple[Problem, ...] = ()

    @property
    def ok(self) -> bool:
        return 0 < self.checked == self.matched and not self.unreadable


_LINES = msgspec.json.Decoder(DecisionLine, float_hook=Decimal)
_SHAPE = 'Write each decision on one line, as {"record": {…}, "declared": {…}}.'


def verify(policy: PolicyFile, lines: Iterable[bytes | str], path: str = "decisions") -> Verification:
    """Raises `Unreadable` if the policy cannot decide. `path` names the lines in the problems."""
    verifier = Verifier(policy)
    counts: Counter[str] = Counter()
    problems = []
    matched = 0
    for number, text in enumerate(lines, 1):
        try:
            if (line := read_line(text)) is None:
                continue
            outcome, expected = verifier.judge(line.record, line.declared)
        except Unreadable as fault:
            counts["unreadable"] += 1
            if counts["unreadable"] <= MOST_PROBLEMS:
                problems.append(fault.at(path, number))
            continue
        if outcome == "matched":
            matched += 1
            continue
        counts[outcome] += 1
        if counts[outcome] <= MOST_PROBLEMS:
            problems.append(Problem(path, number, *_explain(outcome, expected, line.declared), "error"))
    checked = matched + counts.total() - counts["unreadable"]
    return Verification(checked=checked, matched=matched, problems=tuple(problems), **counts)


class Verifier:
    def __init__(self, policy: PolicyFile) -> None:
        self.decider = Decider(policy)
        if not policy.version:
            raise Unreadable("this policy has no version", "Add `version`.")
        self.version = policy.version

    def judge(self, record: dict[str, Any], declared: Declared) -> tuple[Outcome, Any]:
        """The first outcome that fits, and what the policy expected in that place."""
        if not _same_name(declared.policy_version, self.version):
            return "stale", self.version
        if not _same_name(declared.record_id, record.get("id")):
            return "wrong_record", record.get("id")
        try:
            result = self.decider.result(record)
        except Missing as missing:
            return "abstained", str(missing)
        agrees = declared.result == result and (type(declared.result) is bool) == (type(result) is bool)
        return "matched" if agrees else "mismatched", result


def _same_name(one: Any, other: Any) -> bool:
    """A model may write the id or the version 7 as "7". Two that are absent identify nothing."""
    return one is not None and other is not None and str(one) == str(other)


def read_line(text: bytes | str) -> DecisionLine | None:
    """None for a blank line."""
    try:
        return _LINES.decode(text)
    except (ValueError, ArithmeticError, RecursionError, msgspec.DecodeError) as error:
        data = text.encode(errors="replace") if isinstance(text, str) else text
        if data.startswith(b"\xef\xbb\xbf"):
            return read_line(data.lstrip(b"\xef\xbb\xbf"))
        if not data.strip():
            return None
        raise Unreadable(f"this is not a decision: {str(error).replace('$.', '')}", _SHAPE) from None


def _explain(outcome: Outcome, expected: Any, declared: Declared) -> tuple[str, str]:
    if outcome == "abstained":
        return f"abstained: the record lacks {expected}", "Add it, or ask a person to decide."
    said, truth, fix = {
        "stale": (declared.policy_version, "the policy's version is", "Decide it again."),
        "wrong_record": (declared.record_id, "the record's id is", "Decide it again."),
        "mismatched": (declared.result, "the policy gives", "Use the policy's result."),
    }[outcome]
    return f"{outcome}: declared {shown(said)}, but {truth} {shown(expected)}", fix
