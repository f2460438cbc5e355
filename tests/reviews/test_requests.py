"""What a comment command asks for."""

import pytest

from govbot.errors import BadInput
from govbot.reviews.requests import read_commands, read_request
from tests.support.repo import TODAY, ago, receipt, rule, span
from tests.support.world import SLUG, expired

HERE = ["forbidden/no-jquery", "forbidden/no-print", "done/tests", "done/no-print"]


def request(text, here=HERE):
    [command] = read_commands(text)
    return read_request(command, here, [*HERE, "done/elsewhere"], here[0] if len(here) == 1 else None)


@pytest.mark.parametrize(
    ("text", "slugs", "reason", "days"),
    [
        ("/keep no-jquery Still used.", [0], "Still used.", 0),
        ("/keep jquery: still used", [0], "still used", 0),
        ("/keep no-jquery for 30 days Still used.", [0], "Still used.", 30),
        ("/keep `no-jquery`, tests and forbidden/no-print for 2 weeks, busy", [0, 2, 1], "busy", 14),
        ("/keep no-jquery for a month until the move", [0], "until the move", 30),
        ("/keep no-jquery for the checkout page", [0], "for the checkout page", 0),
        ("/delete no-jquery done/tests", [0, 2], "", 0),
        ("/delete no-jquery tests cover it now", [0], "tests cover it now", 0),
        ("/delete no-jquery src/app.js is gone", [0], "src/app.js is gone", 0),
        ("/lower no-jquery to warn for 10 days", [0], "", 10),
    ],
)
def test_rules_a_term_and_a_reason(text, slugs, reason, days):
    found = request(text)
    assert (found.slugs, found.reason, found.term_days) == ([HERE[n] for n in slugs], reason, days)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("/delete no-print", "could mean"),
        ("/delete no-jquery done/tets", "no rule"),
        ("/delete no-jqeury", "no rule"),
        ("/delete elsewhere", "not in this pull request"),
        ("/delete", "Name the rule"),
    ],
)
def test_what_is_unclear_is_refused(text, said):
    with pytest.raises(BadInput, match=said):
        request(text)


def test_with_one_rule_a_reason_may_start_with_any_word():
    assert request("/keep tests need it", ["done/tests"])[:2] == (["done/tests"], "tests need it")


@pytest.mark.parametrize("text", ["/lgtm", "/delete-branch", "/ok-to-test", "@dependabot rebase"])
def test_another_bot_s_command_is_none(text):
    assert read_commands(text) == []


def test_a_short_term_is_kept_to_and_is_not_due_again_at_once(hub):
    hub.start(expired("done/a"), expired("done/b")).run()
    hub.comment(hub.the_pull().number, "/keep a, b for 2 weeks Until the release.")
    hub.run()
    hub.merge(hub.the_pull().number)
    statuses = hub.main().statuses().values()
    assert [(one["expires_at"], one["due"]) for one in statuses] == [(str(ago(-14)), False)] * 2


def test_a_new_owner_is_asked_and_outlasts_later_commands(hub):
    hub.start(rule(), quiet=[SLUG]).run()
    number = hub.the_pull().number
    hub.comment(number, "/owner no-print @maintainer\n/help")
    hub.run()
    assert "maintainer" in hub.the_pull().reviewers and f"/withhold {SLUG}" in hub.said(hub.the_pull())[0]
    hub.assert_settled()
    hub.comment(number, "/keep It is needed.", "maintainer")
    hub.run()
    hub.merge(number)
    assert hub.main().status()["owner"] == "@maintainer" and hub.person.status()["severity"] == "warn"


def test_lowering_a_noisy_rule_is_accepted_plainly(hub):
    hub.start(rule(severity="block", deterrent="no"))
    waived = [{"rule": SLUG, "result": "fail", "violations": 1, "waived": 1}]
    hub.bot.ingest(receipt(day) | {"reasons": waived} for day in span(ago(11), TODAY))
    hub.run()
    hub.comment(hub.the_pull().number, "/lower to warn")
    hub.run()
    assert hub.said(hub.the_pull())[0].endswith(f"will now lower `{SLUG}` to warn.")
