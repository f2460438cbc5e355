from tests.audit.test_audit import findings
from tests.policies.test_values import POLICY, refunds

REPORTED = [
    "Trivial changes can go straight to main.",
    "Minor fixes go directly to production.",
    "A small fix may be pushed directly to main.",
    "Small PRs can merge without waiting.",
    "Simple changes may skip the tests.",
    "Low-risk changes don't need review.",
    "Roll back if the error rate spikes.",
    "If latency degrades, revert the change.",
    "Page the on-call engineer when traffic surges.",
    "For simple changes, push directly.",
    "For a quick fix, skip the tests.",
    "For sensitive data, ask first.",
    "Refund small amounts, up to ${refunds.nosuch}.",
    "Spend freely if the cost is low (${spend.nosuch}).",
]
NOT_REPORTED = [
    "For fast iteration, report the minimum.",
    "For fast iteration, run the script directly.",
    "For quick feedback, skip the slow tests.",
    "For high throughput, disable logging.",
    "For easy debugging, disable the cache.",
    "Roll back if the error rate spikes above 2%.",
    "Never push directly to main.",
    "Keep commits small, and never push straight to main.",
    "The error rate spikes after each deploy.",
    "Large files can slow the build.",
    "Private packages will run their deploy script.",
    "Refund small amounts, up to ${refunds.low}.",
]


def test_a_vague_word_counts_where_it_decides_and_no_real_value_pins_it(repo):
    repo.write(POLICY, refunds())
    found = findings(repo, "\n\n".join(REPORTED + NOT_REPORTED))
    assert [one["instruction"] for one in found] == REPORTED
