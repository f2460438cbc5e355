"""Each policy with its history and the rules that read it, and what is wrong with it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from msgspec import Struct

from govbot.errors import Level, Problem, Unreadable
from govbot.policies.load import PolicyFile, flatten
from govbot.policies.operations import shown
from govbot.policies.values import pins
from govbot.policies.verify import Decider
from govbot.rules.history import ValueChange
from govbot.rules.records import Records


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


def policy_views(records: Records) -> list[PolicyView]:
    return [_view(policy, records) for _, policy in sorted(records.rules.policies.items())]


def _view(policy: PolicyFile, records: Records) -> PolicyView:
    prefix = f"{policy.name}."
    changes = tuple(change for change in records.history.values if change.name.startswith(prefix))
    by_name, readers = defaultdict(list), defaultdict(list)
    for change in changes:
        by_name[change.name].append(change)
    for rule in records.rules.rules:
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


def _decided_by(policy: PolicyFile) -> frozenset[str]:
    try:
        return Decider(policy).test.reads
    except Unreadable:  # lint reports it
        return frozenset()


Finding = tuple[str, str, Level]


def lint_policies(records: Records, in_prompts: Collection[str] = ()) -> list[Problem]:
    """`in_prompts` names the values and tables that prompts read."""
    return [
        Problem(view.path, None, *finding)
        for view in policy_views(records)
        for finding in _findings(records.rules.policies[view.name], view, in_prompts)
    ]


def _findings(policy: PolicyFile, view: PolicyView, in_prompts: Collection[str]) -> Iterator[Finding]:
    for key, label in (("version", policy.version), ("owner", policy.owner)):
        if not label:
            yield f"this policy has no {key}", f"Add `{key}`.", "error"
    for name, setting in flatten(policy.values, policy.name):
        if setting is None:
            yield f"{name} has no setting", "Give it one, or remove it.", "error"
    yield from _changed_in_one_version(policy, view)
    if policy.decision is not None:
        try:
            Decider(policy)
        except Unreadable as fault:
            yield fault.cause, fault.fix, "fault"
            return  # what it was meant to read is unknown
    for value in view.values:
        is_in_prompt = any(f"{value.name}.".startswith(f"{name}.") for name in in_prompts)
        if not (value.rules or value.read_by_decision or is_in_prompt):
            fix = f"Write ${{{value.name}}} in a rule or a prompt, or remove it."
            yield f"nothing reads {value.name}", fix, "warning"


def _changed_in_one_version(policy: PolicyFile, view: PolicyView) -> Iterator[Finding]:
    """Values that were ever set otherwise under today's version, even one that was left and taken again."""
    now = pins({policy.name: policy})
    earlier = {
        change.name: setting
        for change in view.changes
        for setting, version in ((change.old, change.old_version), (change.new, change.version))
        if version and version == policy.version and change.name in now and setting != now[change.name].value
    }
    for name, setting in earlier.items():
        change = f"from {shown(setting)} to {shown(now[name].value)}"
        cause = f"{name} changed {change} without a new version"
        yield cause, f"Set `version` to something other than {policy.version}.", "error"
