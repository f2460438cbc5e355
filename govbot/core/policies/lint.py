"""What is wrong or missing in the policies."""

from govbot.model.errors import Problem
from govbot.model.ledger import Ledger


def lint_policies(ledger: Ledger) -> list[Problem]:
    return [
        Problem(policy.path, None, f"this policy has no {key}", f"Add `{key}`.", "error")
        for policy in ledger.rules.policies.values()
        for key, value in (("version", policy.version), ("owner", policy.owner))
        if not value
    ]
