"""Adding runs up into each rule's days."""

import pytest
from msgspec.structs import replace

from govbot.lifecycle.status import Day
from govbot.lifecycle.tally import tally
from tests.support.facts import SLUG, recorded, records_of, runs
from tests.support.repo import TODAY, ago, rule

BOTH = (SLUG, "done/b")


def evidence(groups, records=None):
    history = (records or records_of(rule(), rule("done/b"))).history
    found = tally(list(history.lives.values()), recorded(*groups), history, TODAY)
    for one in found.values():
        one.days = [replace(day, clean_runs=0) for day in one.days]
    return found


@pytest.mark.parametrize(
    ("origin", "verdict", "counts"),
    [
        ("live", None, {"passes": 3}),
        ("inferred", None, {"inferred": 3}),
        ("replayed", None, {"replayed": 3}),
        ("live", "fail", {"fails": 3, "violations": 3}),
        ("live", "error", {"errors": 3}),
        ("live", "not_applicable", {"not_applicable": 3}),
        ("live", "abstain", {"abstained": 3}),
        ("replayed", "error", {}),
    ],
)
def test_each_result_is_counted_as_what_it_is(origin, verdict, counts):
    assert evidence([runs(TODAY, 3, origin=origin, verdict=verdict)])[SLUG].days == [Day(TODAY, **counts)]


def test_one_rule_s_violation_leaves_the_other_s_pass():
    found = evidence([runs(TODAY, 2, BOTH), runs(TODAY, 1, BOTH, verdict="fail")])
    assert found[SLUG].days == [Day(TODAY, passes=2, fails=1, violations=1)]
    assert found["done/b"].days == [Day(TODAY, passes=3)]


def test_a_run_says_nothing_of_a_rule_that_it_does_not_list_or_of_days_to_come():
    found = evidence([runs(ago(1)), runs(ago(-1), slugs=BOTH)])
    assert (found[SLUG].days, found["done/b"].days) == ([Day(ago(1), passes=1)], [])


def test_passes_made_with_an_earlier_check_do_not_count_but_violations_do():
    records = records_of(rule(pattern="old"), then={ago(9): rule()})
    [old, _] = records.history.versions
    stale = [runs(ago(2), version=old), runs(ago(1), verdict="fail", version=old)]
    assert evidence(stale, records)[SLUG].days == [Day(ago(1), fails=1, violations=1)]


@pytest.mark.parametrize(("day", "proven"), [(10, None), (8, True)])
def test_a_self_test_proves_only_the_check_that_it_tried(day, proven):
    records = records_of(rule(pattern="old"), then={ago(9): rule()})
    found = evidence([runs(ago(day), origin="selftest")], records)[SLUG]
    assert (found.selftest, found.days) == (proven, [])
