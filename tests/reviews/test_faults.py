import re
from itertools import count

import pytest

from govbot.forge.threads import visible
from tests.support.forge import host
from tests.support.repo import TODAY, ago, receipt, rule
from tests.support.world import SLUG, World, expired


def busy_world(github, folder, monkeypatch):
    """Its next cycle obeys a command, withdraws a proposal, closes one review and opens another."""
    world = World(host(github), folder, monkeypatch)
    others = (
        expired("done/ends", owner="@maintainer"),
        expired("done/new", owner="@teammate", expires_at=ago(-50)),
    )
    world.start(rule(), expired("done/a"), *others, quiet=[SLUG]).run()
    world.comment(
        next(pull.number for pull in world.pulls() if pull.branch.endswith("writer")), "/delete done/a"
    )
    world.bot.ingest([receipt(TODAY, fail=[SLUG])])
    world.change(f"@maintainer\n- expires_at: {ago(1)}", f"@maintainer\n- expires_at: {ago(-60)}")
    world.change(str(ago(-50)), str(ago(1)))
    github.clear()
    return world


def picture(world):
    pulls = [(p.title, p.state, p.reviewers, visible(p.body), world.said(p)) for p in world.pulls("all")]
    files = [world.on_branch(pull) for pull in world.pulls()]
    seen = repr((pulls, files, sorted(world.branches()), [issue.body for issue in world.issues("all")]))
    return re.sub(r"acme/repo\d+(/blob/\w+)?", "this repository", seen)  # each world has its own


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["502", "rate-limit", "timeout"])
def test_whichever_request_fails_the_next_cycle_ends_in_the_same_state(github, tmp_path, monkeypatch, fault):
    unharmed = busy_world(github, tmp_path / "0", monkeypatch)
    unharmed.run()
    requests, expected = list(github.requests), picture(unharmed)
    assert len(github.writes) >= 8
    for number, request in zip(count(1), requests):
        world = busy_world(github, tmp_path / str(number), monkeypatch)
        github.fail(number, fault)
        ran = world.run(status=3 if request.method != "GET" or fault == "rate-limit" else 0)
        if request.method != "GET":
            assert "Left for the next cycle" in ran.err and len(github.requests) == number
        world.run()
        assert picture(world) == expected, request


def test_a_forge_that_fails_changes_nothing_more_and_names_what_is_left(hub):
    hub.start(expired("done/a"), expired("done/b", owner="@maintainer"))
    hub.server.fail_path("/pulls", 502, "POST")
    message = hub.run(status=3).err
    assert "govbot/review/maintainer: open" in message and "govbot/review/writer: push" in message
    assert len(hub.server.writes) == 1 and hub.env["GOVBOT_TOKEN"] not in message
    hub.server.heal()
    hub.run()
    assert len(hub.pulls()) == 2
