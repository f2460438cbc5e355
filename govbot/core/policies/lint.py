"""What is wrong or missing in the policies."""

from collections.abc import Iterator

from govbot.core.policies.decision import Decider
from govbot.core.policies.load import flatten
from govbot.core.policies.operations import shown
from govbot.core.policies.resolve import pins
from govbot.core.policies.views import PolicyView, policy_views
from govbot.model.errors import Level, Problem, Unreadable
from govbot.model.ledger import Ledger
from govbot.model.rule import Policy

Finding = tuple[str, str, Level]


def lint_policies(ledger: Ledger) -> list[Problem]:
    return [
        Problem(view.path, None, *finding)
        for view in policy_views(ledger)
        for finding in _findings(ledger.rules.policies[view.name], view)
    ]


def _findings(policy: Policy, view: PolicyView) -> Iterator[Finding]:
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
        if not value.rules and not value.read_by_decision:
            yield (
                f"nothing reads {value.name}",
                f"Write ${{{value.name}}} in a rule, or remove it.",
                "warning",
            )


def _changed_in_one_version(policy: Policy, view: PolicyView) -> Iterator[Finding]:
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
