import re

import pytest
from rich.cells import cell_len
from textual.events import Key

from tests.support.dashboard import dashboard
from tests.support.repo import RULES, TODAY, ago, receipt, rule, span


def slugs(user):
    return [status.slug for status in user.app.rules.table.rows]


async def test_it_opens_on_what_needs_its_owner_and_why(shop):
    async with dashboard(shop.root) as user:
        assert "15 rules · 6 due · 4 silent · 1 unobserved · 1 broken" in user.text
        assert "data arrived just now" in user.text
        assert user.cursor.split()[1:3] == ["restore", "forbidden/no-console-log"]
        assert "after it was lowered" in user.text
        assert "keep forbidden/no-raw-sql in 5d no evidence" in user.text
        assert slugs(user) == list(shop.statuses())
        await user.press("q")
    assert user.app.return_code == 0


async def test_searching_filtering_and_sorting(shop):
    async with dashboard(shop.root, (200, 50)) as user:
        await user.press("/")
        await user.type("logger")
        assert slugs(user) == ["forbidden/no-console-log"]
        await user.press("escape", "f")
        await user.type("block")
        await user.press("enter")
        assert "5 shown: severity block" in user.text
        await user.press("m")
        await user.type("acme/payments")
        await user.press("enter")
        assert slugs(user) == ["approval/large-refunds"]
        await user.click("4 silent")
        assert "No rule matches" in user.text
        await user.press("escape", "s")
        await user.type("violations")
        await user.press("enter")
        assert "done/tests-pass" in user.cursor
        await user.click("Expires")
        assert "forbidden/no-python2-imports" in user.cursor


async def test_search_covers_flags_and_forgives_one_typo(shop):
    wanted = {
        "relapsed": ["forbidden/no-console-log"],
        "relasped": ["forbidden/no-console-log"],
        "jqury": ["forbidden/no-jquery"],
        "trial inlyne": ["forbidden/no-inline-styles"],
        "stale": [],
        "(.*": [],
    }
    async with dashboard(shop.root) as user:
        for query, found in wanted.items():
            await user.press("/")
            await user.type(query)
            assert slugs(user) == found, query
            await user.press("escape")


async def test_keys_that_arrive_together_with_the_slash_are_all_searched_for(shop):
    async with dashboard(shop.root, (200, 50)) as user:
        for character in "/forbidden/no-jq":
            user.app.post_message(Key({"/": "slash", "-": "minus"}.get(character, character), character))
        await user.press("u")
        assert "“forbidden/no-jqu”" in user.text


async def test_it_shows_what_agents_load_and_what_is_on_trial(shop):
    shop.write("CLAUDE.md", "Three short words\n")
    async with dashboard(shop.root, (200, 50)) as user:
        assert "Agents load " in user.text and "3 words (Claude Code)" in user.text
        await user.click("2 on trial")
        assert slugs(user) == ["forbidden/no-python2-imports", "forbidden/no-inline-styles"]
        await user.press("end")
        days = re.search(r"on trial (\d+)/60", user.cursor)[1]
        await user.press("enter")
        assert f"On trial ■■□□□□ {days} of 60 days" in user.text
        await user.press("escape", "escape")
        await user.click("forbidden/no-jquery")
        await user.press("enter")
        assert "Agents read it in web/AGENTS.md:7" in user.text


async def test_a_chart_tells_the_four_kinds_of_day_apart_and_marks_changes(repo):
    repo.commit_rules(rule(), day=ago(200))
    repo.commit_rules(rule(pattern="print!"), day=ago(5))
    failing = receipt(ago(10), input_identity="git:abcdef123456")
    failing["reasons"] = [{"rule": "forbidden/no-print", "result": "fail", "detail": "src/a.py:7"}]
    errors = [receipt(day, error=["forbidden/no-print"]) for day in span(ago(14), ago(12))]
    repo.ingest([*map(receipt, span(ago(100), ago(20))), failing, *errors])
    async with dashboard(repo.root, (200, 50)) as user:
        await user.press("enter", "c")
        assert "last 365 days" in user.text and "_ clean 81" in user.text
        await user.press("c")
        assert "█ violated 1 x errors 3 _ clean 10 · no data 16" in user.text
        axis = next(number for number, line in enumerate(user.lines) if "─C─" in line)
        marks = user.lines[axis - 1].strip("│ ")
        assert "".join(a for a, b in zip(marks, f" {marks}", strict=False) if a != b) == "_·x·█·"
        assert "abcdef1234 src/a.py:7" in user.text
        await user.press("escape")
        assert "1 rule · 0 due" in user.text


async def test_a_value_and_the_rule_that_reads_it_are_a_key_apart(shop):
    async with dashboard(shop.root, (200, 50)) as user:
        await user.press("2")
        assert "50 → 100" in user.text and "Read by approval/large-refunds" in user.text
        await user.press("enter")
        assert "─P─" in user.text and "${" not in user.text and "refunds.low_max_usd" in user.text
        await user.press("p")
        assert "refunds.low_max_usd" in user.cursor


async def test_reviews_open_coming_past_and_pruned(shop):
    shop.govbot("delete", "forbidden/no-python2-imports", "--reason", "Python 2 is gone.")
    shop.git("commit", "-qaF", ".govbot/DECISION_MSG")
    async with dashboard(shop.root) as user:
        await user.press("3")
        assert "No open reviews were found" in user.text
        await user.click("Prune")
        assert "lower forbidden/no-jquery" in user.text
        await user.press("right")
        shop.govbot("review")
        await user.press("r")
        await user.sees("3 open reviews")
        await user.press("right")
        assert "will come due in the next 13 weeks" in user.text and "done/tests-pass" in user.text
        await user.press("right")
        assert "deleted by Tester" in user.text and "Python 2 is gone." in user.text
        await user.press("right", "enter")
        assert f"Deleted on {TODAY}" in user.text


async def test_help_the_palette_themes_and_the_mouse(shop):
    async with dashboard(shop.root, (140, 45)) as user:
        await user.press("?", "end")
        await user.sees("so there is no evidence")
        await user.press("escape", "t")
        assert not user.app.current_theme.dark
        await user.click("done/tests-pass")
        assert "done/tests-pass" in user.cursor
        await user.click("done/tests-pass")
        assert "Past decisions" in user.text
        await user.press("ctrl+p")
        await user.type("policies")
        await user.sees("Show the pinned values")
        await user.press("enter")
        await user.sees("[2 Policies]")


async def test_it_follows_the_store_and_the_cursor_stays_on_its_rule(shop):
    async with dashboard(shop.root) as user:
        await user.press("down", "down")
        assert "lower" in user.cursor
        shop.ingest([receipt(TODAY, "forbidden/no-jquery", fail=["forbidden/no-jquery"])])
        await user.sees("5 due")
        assert "forbidden/no-jquery" in user.cursor and "lower" not in user.cursor


async def test_a_failure_is_a_message_and_clears_when_fixed(shop):
    settings = shop.read("govbot.toml")
    async with dashboard(shop.root) as user:
        shop.write("govbot.toml", "sorces = []\n")
        await user.sees("This page is out of date")
        assert "15 rules" in user.text
        shop.write("govbot.toml", settings)
        await user.press("r", "!")
        await user.sees("There are no notices.")


async def test_an_empty_store_says_what_to_do(repo):
    async with dashboard(repo.root, is_fleet=True) as user:
        await user.sees("The database is empty. Fill it with `govbot run")
        await user.press("enter", "d", "a", "v", "e", "*", "space", "2", "3", "1")
    repo.commit_rules(rule())
    async with dashboard(repo.root) as user:
        assert "No runs are stored yet" in user.text


async def test_a_fleet_pools_shared_slugs_and_is_decided_only_at_home(repo):
    fired = receipt(TODAY, fail=["forbidden/no-print"], contract_id="acme/a")
    repo.ingest([fired, receipt(TODAY, contract_id="acme/b")])
    async with dashboard(repo.root, is_fleet=True) as user:
        await user.sees("violated in 1/2 repos")
        await user.press("f")
        await user.type("acme/b")
        await user.press("enter", "enter")
        assert "govbot acme/b" in user.text and "_ clean 1" in user.text
        await user.press("d")
        await user.sees("run govbot in a clone of acme/b")


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_users_text_stays_text(repo, size):
    nasty = "[/keep] [bold]x \x1b[31m \x1b]0;t\x07 漢字 $primary"
    slug = "forbidden/[bold]" + "漢x" * 150
    repo.write("policy/p.json", '{"version": "[/]", "owner": "@a", "v": "[/keep]\\u001b[2J"}')
    repo.commit_rules(rule(slug, nasty + " ${p.v}", expires_at=ago(1)), day=ago(9))
    repo.ingest([receipt(TODAY, slug, reasons=[{"rule": slug, "result": "fail", "detail": nasty}])])
    seen = ""
    async with dashboard(repo.root, size) as user:
        for key in ("enter", "pagedown", "2", "3", "left", "1", "f", "escape", "d", "[", "/", "]", "enter"):
            await user.press(key)
            assert {cell_len(line) for line in user.lines} == {size[0]}
            seen += user.text
    assert "[/keep] [bold]x" in seen and "Nothing has changed yet" in seen
    assert "\x1b" not in seen and "\x07" not in seen


def test_without_a_terminal_it_points_to_status(repo):
    assert RULES in repo.govbot("tui", status=2).err
    repo.commit_rules(rule())
    assert "govbot status" in repo.govbot("tui", status=2).err
