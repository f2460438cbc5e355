from threading import Event

import pytest

from govbot.checker.what_if import WhatIf
from tests.policies.test_values import POLICY, READER, refunds
from tests.support.dashboard import dashboard
from tests.support.repo import ago, receipt, span


async def test_each_change_shows_its_subject_and_the_rates_on_both_sides(repo):
    repo.write(POLICY, refunds())
    repo.commit_rules(READER, day=ago(60))
    for low, days, subject in ((150, 20, "Trust it more"), (200, 10, "[bold]Again[/] \x1b[31m")):
        repo.write(POLICY, refunds(low, str(low)))
        repo.commit(ago(days), f"{subject}\n\nA body.")
    fired = (ago(25), ago(24), ago(15))
    repo.ingest(receipt(day, fail=["forbidden/no-print"] * (day in fired)) for day in span(ago(30), ago(0)))
    async with dashboard(repo.root, (200, 50)) as user:
        await user.press("2")
        assert "100 → 150 · Trust it more" in user.text and "A body" not in user.text
        assert "2 of 10 (20.0%) before → 1 of 9 (11.1%) after" in user.text
        assert "1 of 9 (11.1%) before → 0 of 10 (0.0%) after" in user.text
        assert "[bold]Again[/]" in user.text and "\x1b" not in user.text


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_another_value_is_tried_on_the_commits(shop, size):
    async with dashboard(shop.root, size) as user:
        await user.press("2", "down", "w")
        await user.type("wide")
        await user.press("enter")
        assert 'it needs a number, and not "wide"' in user.text
        await user.type("50")
        await user.press("enter")
        assert "Commits that fail: 1 now, 5 with the new value." in user.text
        assert "would fail" in user.text and "Hide sold-out sizes" in user.text
        await user.press("5", "enter", "down", "down")
        assert "Show the delivery date" in user.text  # near the end of a longer list
        await user.press("escape", "up", "w", "9", "enter")
        assert "Cannot replay approval/large-refunds" in user.text
        assert "govbot policy verify refunds FILE" in user.text
    assert not shop.git("status", "--porcelain")


async def test_keys_work_while_it_replays(shop, monkeypatch):
    finished = Event()
    monkeypatch.setattr("govbot.tui.screens.what_if.what_if", lambda *_: finished.wait(30) and WhatIf(set=[]))
    async with dashboard(shop.root) as user:
        await user.press("2", "w", "9")
        await user.pilot.press("enter")
        await user.sees("Replaying the commits")
        await user.pilot.press("escape")
        await user.sees("Read by")
        finished.set()
        await user.settle()
        assert "What if refunds" not in user.text
