"""The one-pass figures against their definitions, worked out the slow way, and each flag at its edge."""

import random
from datetime import date, timedelta

import pytest

from govbot.lifecycle.measure import gaps, measure
from govbot.lifecycle.status import Day
from govbot.settings.keys import Lifecycle
from tests.support.repo import TODAY, ago, receipt, rule

SLUG = "forbidden/no-print"
KINDS = [{"passes": 2}, {"inferred": 1}, {"replayed": 1}, {"not_applicable": 1}, {"errors": 1}] * 3
KINDS += [{"passes": 1, "errors": 1}, {"not_applicable": 1, "errors": 1}, {"suppressed": 1, "inferred": 1}]
KINDS += [{"fails": 1, "violations": 3, "waived": 1}, {"fails": 1, "violations": 1, "errors": 1}]


@pytest.mark.parametrize("seed", range(8))
def test_the_figures_are_what_their_definitions_say(seed):
    chance = random.Random(seed)
    for _ in range(100):
        limits = Lifecycle(window_days=chance.choice([30, 90, 120]))
        ages = sorted(chance.sample(range(140), chance.choice([1, 5, 12, 60])), reverse=True)
        days = [Day(ago(age), **chance.choice(KINDS)) for age in ages]
        changed = chance.choice([None, chance.choice(days).day, ago(chance.randrange(140))])
        found = measure(days, changed, TODAY, limits)

        seen, fired = [d.day for d in days if d.observed], [d.day for d in days if d.fails]
        restart = max([*fired, changed or date.min])
        near = [(a, b) for a in seen for b in seen if timedelta(0) <= b - a <= timedelta(14)]
        covered = {a + timedelta(n) for a, b in near for n in range((b - a).days + 1)}
        recent = [d for d in days if (TODAY - d.day).days < limits.window_days]
        judged = [d for d in days if d.clean or d.fails or d.errors]
        assert found.quiet_days == sum(day > restart for day in covered)
        assert found.live + found.inferred + found.replayed == sum(d.clean for d in days if d.day > restart)
        assert (found.last_fired, found.last_observed) == (max(fired, default=None), max(seen, default=None))
        assert found.runs == sum(d.clean + d.fails for d in recent)
        assert found.violations == sum(d.violations for d in recent)
        assert found.undecided == sum(d.errors for d in days if (TODAY - d.day).days < 14)
        assert found.only_errors == any(not (d.clean or d.fails) for d in judged[-1:])
        for back, mark in enumerate(reversed(found.weeks)):
            week = [d for d in days if (TODAY - d.day).days // 7 == back]
            quiet = "_" if any(d.observed for d in week) else "x" if week else "·"
            assert mark in ("▂▃▅▆█" if any(d.fails for d in week) else quiet)


def test_gaps_are_the_uncovered_stretches_since_a_day():
    days = [Day(ago(age), passes=1) for age in (120, 80, 66, 51, 20)]
    found = list(gaps(days, ago(80), TODAY, Lifecycle()))
    assert found == [(ago(65), ago(52)), (ago(50), ago(21)), (ago(19), TODAY)]


@pytest.mark.parametrize(("left", "flag"), [(15, None), (14, "expiring"), (0, "expiring"), (-1, "expired")])
def test_a_term_includes_its_last_day(repo, left, flag):
    repo.commit_rules(rule(check="judgement", pattern=None, expires_at=ago(-left)))
    assert repo.status()["flags"] == [*filter(None, [flag]), "unmeasured"]


@pytest.mark.parametrize(("violations", "waived", "noisy"), [(10, 3, True), (9, 9, False), (12, 2, False)])
def test_noise_takes_ten_violations_and_a_quarter_waived(repo, violations, waived, noisy):
    repo.commit_rules(rule(), day=ago(9))
    reason = {"rule": SLUG, "result": "fail", "violations": violations, "waived": waived}
    repo.ingest([receipt(TODAY, reasons=[reason])])
    assert ("noisy" in repo.status()["flags"]) == noisy


@pytest.mark.parametrize(("fired", "relapsed"), [(None, False), (6, False), (5, True)])
def test_with_no_review_day_a_relapse_counts_from_the_lowering(repo, fired, relapsed):
    repo.commit_rules(rule(), day=ago(50))
    repo.commit_rules(rule(severity="info", lowered_from="warn"), day=ago(5))
    repo.ingest([receipt(ago(fired), fail=[SLUG]) if fired else receipt(TODAY)])
    assert ("relapsed" in repo.status()["flags"]) == relapsed


def test_indirect_passes_count_from_the_day_the_rule_was_written(repo):
    repo.commit_rules(rule(created_at=ago(2)), day=ago(2))
    repo.ingest([receipt(ago(age), govbot_origin="replayed") for age in (3, 2, 1)])
    repo.ingest([receipt(TODAY, error=[SLUG], govbot_origin="replayed")])
    assert (repo.status()["quiet_runs"], repo.status()["flags"]) == (2, [])


def test_a_suppressed_finding_is_a_pass_that_shows_it_can_fire(repo):
    repo.commit_rules(rule(), day=ago(9))
    repo.ingest([receipt(TODAY, reasons=[{"rule": SLUG, "result": "pass", "suppressed": 1}])])
    assert (repo.status()["quiet_runs"], repo.status()["can_fire"]) == (1, True)


def test_a_stale_branch_with_nothing_in_scope_observes_nothing(repo):
    repo.commit_rules(rule(pattern="old"), day=ago(50))
    version = repo.govbot("lock", "--json").json["contract_version"]
    repo.commit_rules(rule(), day=ago(40))
    idle = [{"rule": SLUG, "result": "not_applicable"}]
    repo.ingest([receipt(TODAY, reasons=idle, contract_version=version)])
    assert repo.status()["last_observed"] is None


def test_a_self_test_that_abstained_neither_breaks_nor_proves(repo):
    repo.commit_rules(rule(), day=ago(9))
    repo.ingest([receipt(TODAY, reasons=[{"rule": SLUG, "result": "abstain"}], govbot_origin="selftest")])
    assert (repo.status()["flags"], repo.status()["can_fire"]) == (["unobserved"], False)


def test_broken_rules_come_before_sound_ones_and_then_the_soonest_to_expire(repo):
    ends = {"done/a": -60, "done/b": -50, "done/c": -70}
    repo.commit_rules(*(rule(slug, slug, expires_at=ago(days)) for slug, days in ends.items()), day=ago(9))
    repo.ingest([receipt(ago(1), *ends), receipt(TODAY, *ends, error=["done/c"])])
    assert list(repo.statuses()) == ["done/c", "done/b", "done/a"]
