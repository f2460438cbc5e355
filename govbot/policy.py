"""Ask a pinned policy for a decision, instead of a model.

from govbot.policy import Policy

refunds = Policy("policy/refunds.toml")
refunds.decide({"id": "r-1", "amount": 99.99}).result  # "LOW"
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any

import msgspec

from govbot.errors import Unreadable
from govbot.exact_json import EXACT_JSON, FROM_JSON
from govbot.policies.load import MAX_POLICY_BYTES, load_policy
from govbot.policies.operations import Missing
from govbot.policies.prompts import fill_prompt, unknown_values
from govbot.policies.values import pins
from govbot.policies.verify import Declared, Outcome, Verification, Verifier, verify

__all__ = ["Decision", "Outcome", "Policy", "PolicyError", "Verification", "render"]


class PolicyError(ValueError):
    """A policy, a record or a prompt that cannot be used. The message names the cause."""


@dataclass(frozen=True)
class Decision:
    """What the policy says of one record. It has no truth value: compare its `result`."""

    policy_version: str
    record_id: Any
    result: Any
    """The policy's `if_true` or `if_false`; None if it abstained."""
    missing: str | None = None
    """What the test needed and the record lacked."""

    @property
    def abstained(self) -> bool:
        return self.missing is not None

    @property
    def declared(self) -> dict[str, Any]:
        """The decision as `govbot policy verify` reads it."""
        return {"policy_version": self.policy_version, "record_id": self.record_id, "result": self.result}

    def __bool__(self) -> bool:
        raise TypeError("A Decision is neither true nor false. Compare its `result`.")


class Policy:
    """A policy file, read and checked once. Threads may share it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        """Raises `OSError` if the file cannot be read, and `PolicyError` if it is wrong."""
        with Path(path).open("rb") as file, _naming(str(path)):
            self._policy = policy = load_policy(Path(path).as_posix(), file.read(MAX_POLICY_BYTES + 1))
            if not policy.version or not policy.owner:
                raise Unreadable("a policy needs a version and an owner", "Add `version` and `owner`.")
            self._verifier = None if policy.decision is None else Verifier(policy)
        self._lock = Lock()
        self.name: str = policy.name
        self.version: str = policy.version
        self.owner: str = policy.owner

    @property
    def values(self) -> dict[str, Any]:
        """A copy of the values, nested as written. Fractions are `Decimal`s."""
        return deepcopy(self._policy.values)

    def decide(self, record: Mapping[str, Any]) -> Decision:
        """Raises `PolicyError` if the record holds the wrong kind of thing, such as text for a number."""
        with self._judging() as verifier:
            plain = _as_json(record)
            try:
                return Decision(self.version, plain.get("id"), verifier.decider.result(plain))
            except Missing as missing:
                return Decision(self.version, plain.get("id"), None, str(missing))

    def check(self, record: Mapping[str, Any], declared: Mapping[str, Any]) -> Outcome:
        """Judge one decision that a model declared."""
        with self._judging() as verifier:
            return verifier.judge(_as_json(record), msgspec.convert(_as_json(declared), Declared))[0]

    def verify(self, lines: Iterable[bytes | str]) -> Verification:
        """Judge lines of JSON, such as an open file, as `govbot policy verify` does."""
        with _naming(self._policy.path):
            return verify(self._policy, lines)

    def render(self, prompt: str) -> str:
        """`render`, with this policy alone."""
        return render(prompt, self)

    @contextmanager
    def _judging(self) -> Iterator[Verifier]:
        with self._lock, _naming(self._policy.path):
            if self._verifier is None:
                raise Unreadable("this policy has no `decision` table", "Add one, or read its `values`.")
            yield self._verifier


def render(prompt: str, *policies: Policy) -> str:
    """The prompt with each `${policy.value}` filled in, as `govbot policy render` does.

    Raises `PolicyError` for a name that none of these policies holds.
    """
    by_name = {policy.name: policy._policy for policy in policies}
    if len(by_name) < len(policies):
        raise PolicyError("Two of these policies have the same name. Pass only one of them.")
    known = pins(by_name)
    if problems := unknown_values("prompt", prompt, known):
        raise PolicyError("\n".join(map(str, problems)))
    return fill_prompt(prompt, known)


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as fault:
        raise PolicyError(str(fault.at(path))) from None


def _as_json(table: Mapping[str, Any]) -> dict[str, Any]:
    """As it would come back from a log, so that deciding and verifying agree. The float 0.1 is 0.1."""
    try:
        return dict(FROM_JSON.decode(EXACT_JSON.encode(dict(table))))
    except (TypeError, ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise Unreadable(f"the record cannot be written as JSON: {error}", "Pass plain data.") from None
