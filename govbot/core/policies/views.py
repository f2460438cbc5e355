"""Each policy with its values, their history and who reads them."""

from collections import defaultdict
from typing import Any

from msgspec import Struct

from govbot.core.policies.decision import Decider
from govbot.core.policies.resolve import pins
from govbot.model.errors import Unreadable
from govbot.model.history import ValueChange
from govbot.model.ledger import Ledger
from govbot.model.rule import Policy


class ValueView(Struct, frozen=True, kw_only=True):
    name: str  # as a rule writes it: `refunds.low_max_usd`
    value: Any
    changes: tuple[ValueChange, ...]  # oldest first, from the commit that added it
    rules: tuple[str, ...]
    read_by_decision: bool = False


class PolicyView(Struct, frozen=True, kw_only=True):
    name: str
    path: str
    version: str | None
    owner: str | None
    values: tuple[ValueView, ...]
    decision: Any
    changes: tuple[ValueChange, ...]  # oldest first, with removed values and the decision
    rules: tuple[str, ...]


def policy_views(ledger: Ledger) -> list[PolicyView]:
    return [_view(policy, ledger) for _, policy in sorted(ledger.rules.policies.items())]


def _view(policy: Policy, ledger: Ledger) -> PolicyView:
    prefix = f"{policy.name}."
    changes = tuple(change for change in ledger.history.values if change.name.startswith(prefix))
    by_name, readers = defaultdict(list), defaultdict(list)
    for change in changes:
        by_name[change.name].append(change)
    for rule in ledger.rules.rules:
        for name in rule.pinned:
            if name.startswith(prefix):
                readers[name].append(rule.slug)
    decided_by = _decided_by(policy)
    values = tuple(
        ValueView(
            name=name,
            value=pin.value,
            changes=tuple(by_name[name]),
            rules=tuple(readers[name]),
            read_by_decision=name.removeprefix(prefix) in decided_by,
        )
        for name, pin in pins({policy.name: policy}).items()
        if name.removeprefix(prefix).partition(".")[0] != "decision"
    )
    return PolicyView(
        name=policy.name,
        path=policy.path,
        version=policy.version,
        owner=policy.owner,
        values=values,
        decision=policy.decision,
        changes=changes,
        rules=tuple(sorted({slug for slugs in readers.values() for slug in slugs})),
    )


def _decided_by(policy: Policy) -> frozenset[str]:
    try:
        return Decider(policy).test.reads
    except Unreadable:  # lint reports it
        return frozenset()
