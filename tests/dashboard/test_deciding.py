from tests.support.dashboard import dashboard
from tests.support.repo import RULES, TODAY, ago, json_lines, receipt, rule
from tests.support.world import expired


async def test_nothing_changes_until_it_is_confirmed_and_then_as_the_cli_would(shop):
    before = shop.read()
    async with dashboard(shop.root) as user:
        await user.press("down", "down", "d")
        await user.type("Gone")
        await user.press("enter", "enter")
        assert "+- severity: info" in user.text and shop.read() == before
        await user.press("escape", "escape")
        assert shop.read() == before
        await user.press("d")
        await user.type("Gone")
        await user.press("enter", "w")
        await user.sees("5 due")
        assert "git commit -F .govbot/DECISION_MSG" in user.text
    written = shop.read()
    assert "jQuery" not in shop.read("web/AGENTS.md")
    shop.git("checkout", ".")
    shop.govbot("lower", "forbidden/no-jquery", "--reason", "Gone")
    assert written == shop.read() != before


async def test_several_are_kept_at_once_but_not_without_a_reason(shop):
    async with dashboard(shop.root) as user:
        await user.press("down", "down", "down", "space", "space", "d", "enter")
        assert "Decide on 2 rules" in user.text and "Nothing has changed yet" not in user.text
        await user.type("Needed")
        await user.press("enter")
        await user.click("Write to the work tree")
        await user.sees("4 due")
    assert shop.read().count("review_reason: Needed") == 2


async def test_deleting_against_the_evidence_is_cautioned(shop):
    shop.write("reports/bad.json", "{")
    async with dashboard(shop.root, (120, 45)) as user:
        await user.press("enter", "d", "down", "enter")
        for caution in ("does not call for this", "Nothing will measure", "holds back every rule"):
            assert caution in user.text
        await user.press("w")
        await user.sees("Deleted on")
    assert "no-console-log" not in shop.read()


async def test_words_are_taken_out_and_a_deleted_rule_is_brought_back(shop):
    words = shop.read("web/AGENTS.md")
    async with dashboard(shop.root, (120, 45)) as user:
        await user.press("down", "down", "d", "down", "down", "enter")
        assert "-- Do not add jQuery calls." in user.text
        await user.press("w")
        await user.sees("5 due")
        assert "jQuery" not in shop.read("web/AGENTS.md")
    shop.git("checkout", ".")
    shop.govbot("delete", "forbidden/no-jquery")
    shop.commit()
    async with dashboard(shop.root, (120, 45)) as user:
        await user.press("3")
        await user.click("Deleted")
        await user.press("enter", "d", "enter", "w")
        await user.sees("Stated in web/AGENTS.md:7")
    assert shop.read("web/AGENTS.md") == words


async def test_a_file_that_changed_after_the_preview_is_not_overwritten(shop):
    async with dashboard(shop.root) as user:
        await user.press("down", "d", "enter")
        edited = shop.write(RULES, shop.read() + "\nA new line.\n").read_text()
        await user.press("w")
        assert "nothing was written" in user.text
    assert shop.read() == edited


async def test_a_decision_is_sent_as_a_pull_request(world):
    repo = world.start(expired("done/a")).main()
    async with dashboard(repo.root) as user:
        await user.press("d")
        await user.type("Yes")
        await user.press("enter", "s")
        await user.sees("Sent as http://")
    assert "review_reason: Yes" in world.on_branch(world.the_pull())
    assert not repo.git("status", "--porcelain")


async def test_it_fetches_published_runs_and_open_pull_requests(hub):
    hub.start(expired("done/a"), rule(), day=ago(200)).run()
    hub.bot.write(".govbot/receipts/a.json", json_lines([receipt(TODAY)]))
    hub.bot.govbot("publish")
    async with dashboard(hub.main().root, (200, 50)) as user:
        await user.sees("0 unobserved")
        await user.press("enter")
        await user.sees(f"/pull/{hub.the_pull().number}")
        hub.server.fail_path("/repos/", 401)
        await user.press("r")
        await user.sees("Runs or pull requests may be missing")
