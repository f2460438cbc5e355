from tests.support.dashboard import dashboard
from tests.support.repo import RULES, TODAY, ago, json_lines, quiet_runs, receipt, rule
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
        for caution in ("does not support this", "Nothing checks a deleted", "holds back every rule"):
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
        await user.sees("Agents read it in web/AGENTS.md:7")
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
        user.app.clear_notifications()
        await user.press("3")
        await user.sees("1 open review")
        assert "keep done/a @writer" in user.text and "sent by a person" in user.text
    assert "review_reason: Yes" in world.on_branch(world.the_pull())
    assert not repo.git("status", "--porcelain")


async def test_with_no_forge_a_sent_decision_is_listed_as_a_branch(shop):
    async with dashboard(shop.root) as user:
        await user.press("a", "s")
        await user.sees("Sent as the local branch govbot/decision/")
        user.app.clear_notifications()
        await user.press("3")
        await user.sees("1 open review")
        assert "restore forbidden/no-console-log" in user.text and "sent by a person" in user.text


async def test_the_marked_proposals_are_accepted_in_one_pull_request(world):
    rules = (expired("done/a"), rule(), rule("forbidden/not-due"))
    repo = world.start(*rules).main()
    repo.ingest(quiet_runs("forbidden/no-print"))
    async with dashboard(repo.root) as user:
        await user.press("end", "a")
        await user.sees("There is no proposal to accept")
        await user.press("space", "*", "a")
        assert "lower forbidden/no-print to info keep done/a Not decided: 1 other" in user.text
        assert not world.pulls()
        await user.press("s")
        await user.sees("Sent as http://")
    sent = world.on_branch(world.the_pull())
    assert sent.count(f"reviewed_at: {TODAY}") == 2 and sent.count("severity: info") == 1


async def test_each_marked_rule_gets_its_own_decision_and_reason(shop):
    async with dashboard(shop.root) as user:
        await user.press("space", "space", "space", "d", "down", "enter")
        assert "Rule 1 of 3: forbidden/no-console-log" in user.text
        await user.press("enter", "down", "enter", "up", "enter")
        assert "Rule 3 of 3" in user.text and "needs a reason" in user.text
        await user.press("escape")
        assert "Rule 2 of 3" in user.text and user.app.screen.table.current.label == "Skip"
        await user.press("enter", "up")
        await user.type("[b]Used")
        await user.press("enter")
        assert "restore forbidden/no-console-log to warn keep forbidden/no-jquery" in user.text
        await user.press("w")
        await user.sees("4 due")
    assert shop.read().count("Used") == 1 and "no-python2-imports" in shop.read()
    assert shop.read(".govbot/DECISION_MSG").startswith("Review 2 rules")


async def test_keeping_a_relapsed_rule_warns_here_and_on_the_command_line(shop):
    async with dashboard(shop.root) as user:
        await user.press("d", "up", "up", "up", "up", "x", "enter")
        assert "clears the `relapsed` flag" in user.text
    keep = ("--reason", "Needed", "--dry-run")
    assert "clears the `relapsed` flag" in shop.govbot("keep", "forbidden/no-console-log", *keep).err
    assert "relapsed" not in shop.govbot("keep", "forbidden/no-inline-styles", *keep).err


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
