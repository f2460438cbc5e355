"""Which reviews should be open, given the rules' statuses and what the forge shows."""

from dataclasses import replace

import pytest

from govbot.evidence.doubts import Doubt
from govbot.forge.threads import ForgeView, Marker, Thread
from govbot.lifecycle.assess import assess
from govbot.reviews import messages
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.plan import plan_prune, plan_reviews
from govbot.reviews.review import Branch, digest
from tests.support.facts import SLUG, recorded, records_of, runs
from tests.support.repo import TODAY, ago, rule, span
from tests.support.world import expired

QUIET = [runs(ago(99), origin="selftest"), *(runs(day) for day in span(ago(99), TODAY))]


def facts(*rules, groups=QUIET, day=TODAY, then=None, doubts=()):
    records = records_of(*rules, then=then)
    view = ForgeView(
        bot="govbot", name="a/b", default_branch="main", has_issues=True, archived=False, threads=[]
    )
    return ReviewFacts(
        "a/b", records, assess("a/b", records, recorded(*groups, doubts=doubts), day), day, forge=view
    )


def opened(before, now, closed=None):
    """`now`, once the reviews that `before` called for were opened."""
    branches = {}
    for number, one in enumerate(plan_reviews(before).reviews, 1):
        branches[one.branch] = Branch(
            name=one.branch, head="c0ffee", seal="s", decisions=tuple(one.decisions)
        )
        rules = {digest(decision.slug): decision.action for decision in one.decisions}
        marker = Marker(kind="review", branch=one.branch, owner=one.owner, seal="s", rules=rules)
        words = dict.fromkeys(("author", "url", "title", "body", "stamp"), "")
        state = {"is_pull": True, "created": before.today, "closed": closed, "merged": False}
        now.forge.threads.append(Thread(number=number, marker=marker, **words, **state))
    return replace(now, branches=branches)


def proposed(plan):
    return {d.slug: (one.owner, d.action) for one in plan.reviews for d in one.decisions}


def test_due_rules_are_grouped_by_owner_and_others_are_left():
    plan = plan_reviews(
        facts(rule(), expired("done/a", owner="@Writer"), expired("done/b", owner="@b"), rule("done/c"))
    )
    assert [[d.slug for d in one.decisions] for one in plan.reviews if one.owner != "@b"] == [
        ["done/a", SLUG]
    ]
    assert proposed(plan)["done/b"] == ("@b", "keep") and "done/c" not in proposed(plan)


def test_at_most_five_are_open_the_most_overdue_first_and_a_restore_never_waits():
    overdue = [expired(f"done/r{n}", owner=f"@o{n}", expires_at=ago(n)) for n in range(1, 8)]
    relapsed = rule(severity="info", lowered_from="warn", reviewed_at=ago(9))
    fired = [runs(TODAY, verdict="fail")]
    now = facts(*overdue, relapsed, groups=fired)
    plan = plan_reviews(now)
    assert plan.waiting == dict.fromkeys(["done/r1", "done/r2"], messages.WAITS_FOR_CAP)
    assert len(plan.reviews) == 6 and proposed(plan)[SLUG] == ("@writer", "restore")


def test_a_doubt_holds_back_lowering_but_not_keeping():
    now = facts(rule(), expired("done/a"), doubts=[Doubt("d1", "torn.json", "it is torn", ago(1))])
    assert list(proposed(plan_reviews(now))) == ["done/a"]
    assert "torn.json" in plan_prune(now, "2030-Q1")[1][SLUG]


@pytest.mark.parametrize(
    "change",
    [
        {"groups": [*QUIET, runs(ago(-1), verdict="fail")], "day": ago(-1)},
        {"groups": [*QUIET, runs(ago(-1), verdict="error")], "day": ago(-1)},
        {"day": ago(-15)},
        {"then": {TODAY: rule(pattern="echo")}},
    ],
    ids=["fired", "broke", "went dark", "was redefined"],
)
def test_a_lowering_is_withdrawn_when_its_evidence_goes(change):
    assert proposed(plan_reviews(opened(facts(rule()), facts(rule())))) == {SLUG: ("@writer", "lower")}
    assert ("@writer", "lower") not in proposed(
        plan_reviews(opened(facts(rule()), facts(rule(), **change)))
    ).values()


@pytest.mark.parametrize(("days", "dated"), [(29, TODAY), (30, ago(-30))])
def test_a_proposal_is_renewed_only_when_it_is_thirty_days_old(days, dated):
    plan = plan_reviews(opened(facts(expired("done/a")), facts(expired("done/a"), day=ago(-days))))
    assert [decision.day for decision in plan.reviews[0].decisions] == [dated]


def test_a_rule_that_changes_owner_moves_to_the_new_owner_s_review():
    now = opened(facts(expired("done/a")), facts(expired("done/a", owner="@b")))
    assert proposed(plan_reviews(now)) == {"done/a": ("@b", "keep")}


@pytest.mark.parametrize(("days", "snoozed"), [(29, True), (30, False)])
def test_closing_a_review_snoozes_its_rules(days, snoozed):
    plan = plan_reviews(
        opened(facts(expired("done/a")), facts(expired("done/a"), day=ago(-days)), closed=TODAY)
    )
    assert ("done/a" in plan.snoozed, "done/a" in proposed(plan)) == (snoozed, not snoozed)


def test_a_prune_leaves_what_another_review_holds():
    assert [d.action for d in plan_prune(facts(rule()), "2030-Q1")[0].decisions] == ["lower"]
    review, spared = plan_prune(opened(facts(rule()), facts(rule())), "2030-Q1")
    assert (review.decisions, list(spared)) == ([], [SLUG])
