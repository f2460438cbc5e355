import pytest

from tests.support.repo import ago, rule


def checkup(fleet, *arguments, status):
    return fleet.govbot("health", "--json", *arguments, status=status).json


@pytest.mark.parametrize("was_seen", [True, False])
def test_a_listed_repository_that_the_bot_cannot_see_is_unhealthy_until_it_is_unlisted(
    fleet, database, was_seen
):
    fleet.describe('repositories = ["acme/a", "acme/b"]')
    fleet.add("a")
    if was_seen:
        fleet.add("b")
        fleet.run()
        checkup(fleet, status=0)
        fleet.server.delete_repo("acme/b")
    for _ in range(2):
        fleet.run(status=3)
        assert checkup(fleet, status=1)["unreachable"] == ["acme/b"]
    assert "cannot see acme/b" in fleet.govbot("health", "--repo", "acme/b", status=1).out
    checkup(fleet, "--repo", "acme/a", status=0)
    fleet.describe('repositories = ["acme/a"]')
    fleet.run()
    checkup(fleet, "--strict", status=0)


@pytest.mark.parametrize(("answer", "status"), [(403, 1), (500, 0)])
def test_an_organisation_that_is_denied_is_unhealthy_and_one_that_is_down_may_wait(fleet, answer, status):
    fleet.add("a")
    fleet.run()
    fleet.server.fail_path("/orgs/", answer)
    fleet.run(status=3)
    assert checkup(fleet, status=status)["unreachable"] == ["acme"] * status
    fleet.server.heal()
    fleet.run()
    checkup(fleet, status=0)


def test_a_skipped_repository_does_not_hide_that_all_the_others_fail(fleet, database):
    fleet.server.create_repo("acme/empty")
    fleet.template.commit_rules(rule(severity="urgent"))
    fleet.add("a")
    fleet.run(status=2)
    assert checkup(fleet, status=1)["last_success"] is None


def test_one_failure_is_only_named_but_a_whole_fleets_is_unhealthy(fleet, monkeypatch):
    fleet.server.create_repo("acme/empty")
    fleet.add("a", "b")
    fleet.server.fail_path("/repos/acme/a", 422)
    fleet.run(status=3)
    assert checkup(fleet, status=0)["failing"] == ["acme/a"]
    checkup(fleet, "--strict", status=1)
    fleet.server.fail_path("/repos/acme/b", 422)
    monkeypatch.setattr("govbot.bot.operation.today", lambda: ago(-1))
    fleet.run(status=3)
    assert checkup(fleet, status=1)["failing"] == ["acme/a", "acme/b"]


def test_a_turn_that_fails_before_its_cycle_is_named_too(fleet):
    fleet.add("a")
    (fleet.folder / ".govbot").mkdir()
    (fleet.folder / ".govbot/mirrors").write_text("not a folder")
    fleet.run(status=3)
    assert checkup(fleet, status=1)["failing"] == ["acme/a"]
