import json
import subprocess

import pytest

from tests.support.repo import GOVBOT, LOCK, RULES, TODAY, ago, receipt, rule, self_test, span

SLUG = "forbidden/no-print"

pytestmark = pytest.mark.usefixtures("database")


def passes(first, last, step=1, **more):
    """Plain ones come after a self-test."""
    return [self_test(first)] * (not more) + [receipt(day, **more) for day in span(first, last, step)]


def fired(day, **reason):
    return [receipt(day, reasons=[{"rule": SLUG, "result": "fail", **reason}])]


def errors(first, last):
    return passes(first, last, error=[SLUG])


@pytest.mark.parametrize(
    ("history", "edited", "quiet_days", "flags", "proposal"),
    [
        (passes("2026-10-03", "2026-12-01"), None, 60, ["silent"], "lower"),
        (passes("2026-10-04", "2026-12-01"), None, 59, [], None),
        (fired("2026-10-02") + passes("2026-10-03", "2026-12-01"), None, 60, ["silent"], "lower"),
        (passes("2026-08-01", "2026-09-15"), None, 46, ["unobserved"], None),
        (passes("2026-08-01", "2026-08-31") + passes("2026-11-12", "2026-12-01"), None, 51, [], None),
        (passes("2026-09-07", "2026-11-30", 7), None, 85, ["silent"], "keep"),
        (
            passes("2026-08-01", "2026-10-31") + errors("2026-11-01", "2026-12-01"),
            None,
            92,
            ["broken", "unobserved"],
            None,
        ),
        (passes("2026-08-01", "2026-12-01"), "2026-11-10", 21, [], None),
    ],
)
def test_worked_examples(repo, history, edited, quiet_days, flags, proposal):
    repo.commit_rules(rule(expires_at="2027-03-15"), day="2026-07-01")
    if edited:
        repo.commit_rules(rule(expires_at="2027-03-15", pattern="echo"), day=edited)
    repo.ingest(history)
    status = repo.status("--as-of", "2026-12-01")
    assert (status["quiet_days"], status["flags"], status["proposal"]) == (quiet_days, flags, proposal)
    assert status["due"] == (proposal is not None)


QUIET = passes(ago(99), TODAY)
INFERRED = passes(ago(99), TODAY, govbot_origin="inferred")


@pytest.mark.parametrize(
    ("fields", "history", "proposal", "because"),
    [
        ({"check": "judgement", "expires_at": ago(1)}, QUIET, "keep", "only a person"),
        (
            {"severity": "info", "lowered_from": "warn", "reviewed_at": ago(9)},
            fired(ago(8)),
            "restore",
            "still needed",
        ),
        (
            {"severity": "info", "lowered_from": "warn", "reviewed_at": ago(9)},
            fired(ago(10)),
            None,
            "violation",
        ),
        ({"expires_at": TODAY}, [], "keep", "no evidence"),
        ({}, QUIET[:-1] + errors(TODAY, TODAY), "keep", "only errors"),
        ({}, QUIET + errors(TODAY, TODAY), "lower", "No violation in 100 days"),
        ({"severity": "block"}, QUIET, "keep", "cannot be undone"),
        ({"severity": "block", "deterrent": "no"}, QUIET, "lower", "100 runs"),
        ({"severity": "block", "deterrent": "no"}, INFERRED + fired(ago(100)), "keep", "never merged"),
        ({"covers": "part"}, QUIET, "keep", "only part of it"),
        ({"severity": "info"}, passes(ago(116), TODAY, 2), "keep", "not had enough days and runs"),
        ({"severity": "info"}, passes(ago(118), TODAY, 2), "delete", "whole trial"),
        ({"deterrent": "yes"}, QUIET, "keep", "cannot be undone"),
        ({"expires_at": ago(-14)}, QUIET + fired(ago(3)), "keep", "broken recently"),
        ({"expires_at": ago(-15)}, QUIET + fired(ago(3)), None, "The last was on"),
        ({}, QUIET + fired(ago(89), violations=12, waived=3), "lower", "The last was on"),
        ({}, QUIET + fired(ago(3), violations=12, waived=3), "keep", "make its check narrower"),
        ({}, QUIET + fired(ago(3), violations=13, waived=3), None, "3 overridden"),
        ({}, QUIET + fired(ago(3), violations=9, waived=9), None, "9 overridden"),
        ({}, passes(ago(72), TODAY, 4), "keep", "too few times"),
        ({}, passes(ago(76), TODAY, 4), "lower", "20 runs"),
        ({}, INFERRED, "keep", "unproven"),
        ({}, INFERRED + fired(ago(100)), "lower", "100 inferred"),
        ({}, [*INFERRED, receipt(ago(1), govbot_origin="selftest")], "lower", "100 inferred"),
        ({}, [*QUIET, receipt(ago(1), fail=[SLUG], govbot_origin="selftest")], "keep", "self-test failed"),
        ({"severity": "info"}, QUIET, "delete", "nobody broke it"),
        ({"reviewed_at": ago(89)}, QUIET, None, "not due yet"),
        ({"reviewed_at": ago(90)}, QUIET, "lower", "No violation"),
    ],
)
def test_proposals(repo, fields, history, proposal, because):
    repo.commit_rules(rule(**fields), day=ago(200))
    if history:
        repo.ingest(history)
    status = repo.status()
    assert status["proposal"] == proposal
    assert because in status["reason"]


@pytest.mark.parametrize(("lowered", "proposal"), [(59, "keep"), (60, "delete")])
def test_an_info_rule_gets_time_to_relapse(repo, lowered, proposal):
    repo.commit_rules(rule(), day=ago(200))
    repo.commit_rules(rule(severity="info"), day=ago(lowered))
    repo.ingest(QUIET)
    assert repo.status()["proposal"] == proposal


@pytest.mark.parametrize(("apart", "quiet_days"), [(14, 15), (15, 2)])
def test_a_gap_is_covered_up_to_fourteen_days(repo, apart, quiet_days):
    repo.commit_rules(rule(), day=ago(200))
    repo.ingest([receipt(ago(apart)), receipt(TODAY)])
    assert repo.status()["quiet_days"] == quiet_days


@pytest.mark.parametrize(("last_seen", "flags"), [(14, ["silent"]), (15, ["unobserved"])])
def test_no_data_is_not_silence(repo, last_seen, flags):
    repo.commit_rules(rule(), day=ago(200))
    repo.ingest(passes(ago(150), ago(last_seen)))
    assert repo.status()["flags"] == flags


@pytest.mark.parametrize(("result", "days"), [("not_applicable", 70), ("abstain", 0), ("not_evaluated", 0)])
def test_only_passes_are_quiet_runs(repo, result, days):
    repo.commit_rules(rule(), day=ago(200))
    repo.ingest(passes(ago(69), TODAY, reasons=[{"rule": SLUG, "result": result}]))
    status = repo.status()
    assert (status["quiet_days"], status["quiet_runs"], status["runs_90d"]) == (days, 0, 0)


def test_the_recent_figures_span_ninety_days_with_today(repo):
    repo.commit_rules(rule(), day=ago(200))
    repo.ingest(fired(ago(90), violations=5) + fired(ago(89), violations=2) + passes(TODAY, TODAY))
    assert (repo.status()["violations_90d"], repo.status()["runs_90d"]) == (2, 2)


def test_indirect_passes_count_only_once_the_rule_exists(repo):
    repo.commit_rules(rule(), day=ago(9))
    repo.ingest(passes(ago(99), TODAY, govbot_origin="replayed"))
    status = repo.status()
    assert (status["created_at"], status["quiet_days"], status["quiet_replayed"]) == (str(ago(9)), 10, 10)


def test_a_live_run_before_the_first_commit_dates_the_rule(repo):
    repo.commit_rules(rule(expires_at=None), day=ago(9))
    repo.ingest(QUIET)
    status = repo.status()
    assert (status["created_at"], status["expires_at"], status["quiet_days"]) == (
        str(ago(99)),
        str(ago(9)),
        100,
    )


def test_what_happens_after_the_as_of_day_is_ignored(repo):
    repo.commit_rules(rule(), day=ago(200))
    repo.commit_rules(rule(pattern="echo"), day=ago(5))
    repo.ingest(QUIET + fired(ago(3)))
    assert repo.status("--as-of", ago(10))["quiet_days"] == 90


def test_passes_from_a_stale_branch_are_ignored_but_its_violations_count(repo):
    repo.commit_rules(rule(), day=ago(200))
    old = repo.govbot("lock", "--json").json["contract_version"]
    (repo.root / LOCK).unlink()
    repo.commit_rules(rule(pattern="echo"), day=ago(100))
    repo.ingest(passes(ago(99), TODAY, contract_version=old))
    assert repo.status()["flags"] == ["unobserved"]
    repo.ingest([receipt(ago(1), fail=[SLUG], contract_version=old)])
    assert repo.status()["last_fired"] == str(ago(1))


def test_a_version_that_differs_only_in_other_things_still_counts(repo):
    repo.commit_rules(rule(pattern="first"), day=ago(300))
    repo.commit_rules(rule(), rule("done/other"), day=ago(200))
    old = repo.govbot("lock", "--json").json["contract_version"]
    repo.commit_rules(rule(text="Reworded."), rule("done/other", pattern="x"), day=ago(100))
    repo.ingest(passes(ago(99), TODAY, contract_version=old))
    assert repo.status()["quiet_runs"] == 100


def test_a_self_test_of_an_earlier_definition_proves_nothing(repo):
    repo.commit_rules(rule(), day=ago(200))
    repo.commit_rules(rule(pattern="echo"), day=ago(100))
    repo.ingest([*INFERRED, receipt(ago(150), govbot_origin="selftest")])
    assert repo.status()["proposal"] == "keep"


def test_the_owner_falls_back_to_codeowners_and_then_the_default(repo):
    repo.write(RULES, rule(owner=None))
    assert "unowned" in repo.status()["flags"]
    repo.write("govbot.toml", 'default_owner = "acme/all"')
    assert repo.status()["owner"] == "@acme/all"
    repo.write(".github/CODEOWNERS", "* @acme/core\n/docs/ docs@example.com @acme/docs\n")
    assert repo.status()["owner"] == "@acme/docs"


def test_thresholds_are_settings_and_a_misspelt_one_is_refused(repo):
    repo.commit_rules(rule(), day=ago(200))
    repo.ingest(passes(ago(29), TODAY))
    repo.write("govbot.toml", "[lifecycle]\nsilent_days = 30\n")
    assert repo.status()["proposal"] == "lower"
    repo.write("govbot.toml", "silent_day = 30\n")
    assert "Did you mean lifecycle.silent_days?" in repo.govbot("status", status=2).err


def test_status_lists_what_needs_attention_first_and_filters(repo):
    slugs = ["done/fine", "done/dark", "done/silent"]
    repo.commit_rules(
        rule(slugs[0], severity="block"), rule(slugs[1], owner="@Other"), rule(slugs[2]), day=ago(200)
    )
    repo.ingest([receipt(day, slugs[0], slugs[2], fail=slugs[:1]) for day in span(ago(99), TODAY)])
    assert list(repo.statuses()) == slugs[::-1]
    assert list(repo.statuses("--owner", "other")) == ["done/dark"]
    assert list(repo.statuses("--flag", "silent")) == ["done/silent"]
    assert list(repo.statuses("--severity", "block")) == ["done/fine"]
    assert "Did you mean silent?" in repo.govbot("status", "--flag", "silnt", status=2).err
    text = repo.govbot("status").out
    assert text.index("Due for review") < text.index("done/silent") < text.index("No evidence")


def test_all_shows_other_repositories_and_follows_new_runs(repo):
    repo.commit_rules(rule(), day=ago(200))
    repo.ingest(
        QUIET + [receipt(day, "done/theirs", contract_id="acme/other") for day in span(ago(99), TODAY)]
    )
    both = repo.statuses("--all")
    assert both[SLUG] == repo.status()
    assert (both["done/theirs"]["flags"], both["done/theirs"]["due"]) == (["silent"], False)
    repo.ingest([receipt(TODAY, "done/theirs", fail=["done/theirs"], contract_id="ACME/Other")])
    assert repo.statuses("--all")["done/theirs"]["quiet_days"] == 0


def test_show_keeps_control_characters_off_the_terminal(repo):
    repo.commit_rules(rule(text="Never \x1b[2J [bold]print[/keep]."), day=ago(200))
    repo.ingest(QUIET + fired(ago(2), detail="app.py:3"))
    shown = repo.govbot("show", SLUG).out
    assert "[bold]print[/keep]" in shown and "app.py:3" in shown and "\x1b" not in shown
    assert f"Did you mean {SLUG}?" in repo.govbot("show", "no-print", status=2).err


def test_runs_follow_a_repository_that_gains_a_name(repo, monkeypatch):
    monkeypatch.delenv("GOVBOT_DATABASE_URL", raising=False)
    repo.commit_rules(rule(), day=ago(9))
    repo.ingest([receipt(ago(1), fail=["forbidden/no-print"])])
    repo.write("govbot.toml", 'repo = "acme/shop"\n')
    assert [(s["repo"], s["violations_90d"]) for s in repo.statuses("--all").values()] == [("acme/shop", 1)]


def test_a_large_fleet_is_assessed_alike_in_several_processes(repo, database):
    names = [f"acme/r{number}" for number in range(450)]
    repo.ingest([receipt(ago(1), fail=["forbidden/no-print"], contract_id=name) for name in names])
    done = subprocess.run([*GOVBOT, "status", "--all", "--json"], cwd=repo.root, capture_output=True)
    printed = json.loads(done.stdout)
    assert sorted(one["repo"] for one in printed["rules"]) == sorted(names)
    assert printed["shared"]["forbidden/no-print"]["firing"] == 450
    assert {one["violations_90d"] for one in printed["rules"]} == {1}


def test_it_prints_where_the_encoding_has_no_chart_characters(repo, monkeypatch):
    repo.commit_rules(rule())
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert b"??? violations" in subprocess.check_output([*GOVBOT, "status"], cwd=repo.root)
