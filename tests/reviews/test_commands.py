import pytest
from hypothesis import given
from hypothesis import strategies as st

from govbot.forge.threads import hide
from govbot.reviews.requests import CommentCommand, read_commands
from tests.support.repo import TODAY, ago, receipt, rule
from tests.support.world import SLUG, expired


def test_a_choice_is_applied_recorded_acknowledged_once_and_survives_rebuilds(world):
    world.start(rule(), expired("done/a"), expired("done/b", severity="block"), quiet=[SLUG]).run()
    pull = world.the_pull()
    world.comment(
        pull.number, f"Thanks!\r\n/keep {SLUG} It saved us in May\r\n/lower `done/b` to warn", "maintainer"
    )
    world.comment(pull.number, "/DELETE done/a")
    world.run()
    assert len(world.said(pull)) == 2 and f"will now keep `{SLUG}`" in world.said(pull)[0]
    assert world.the_pull().title.endswith("delete 1, lower 1, keep 1")
    world.assert_settled()

    world.change("Mind done/a.", "Reworded, which conflicts with deleting it.")
    world.run()
    world.merge(pull.number)
    main = world.main()
    assert "done/a" not in main.read() and "severity: info" not in main.read()
    (past,) = main.govbot("show", SLUG, "--json").json["decisions"]
    assert (past["by"], past["reason"], past["own_reason"]) == ("@maintainer", "It saved us in May", True)
    assert past["proposed"] == "lower"
    assert "deleted by @writer" in main.govbot("show", "done/a").out


def test_a_command_that_cannot_be_obeyed_changes_nothing_and_is_answered_once(world):
    world.start(rule(), rule("done/not-due", "Fine."), quiet=[SLUG]).run()
    pull = world.the_pull()
    refusals = [
        ("/delete", "reader", "write access"),
        ("/delete", "outsider", "write access"),
        ("/keep", "writer", "needs a reason"),
        ("/delete forbidden/no-prnt", "writer", "There is no rule"),
        ("/delete done/not-due", "writer", "not in this pull request"),
        ("/restore", "writer", "nothing to restore"),
    ]
    for text, user, _ in refusals:
        world.comment(pull.number, text, user)
    world.run()
    assert [why in said for said, (*_, why) in zip(world.said(pull), refusals, strict=True)] == [True] * 6
    assert world.the_pull().sha == pull.sha
    world.assert_settled()


def test_the_slug_may_be_left_out_only_where_there_is_one_rule(hub):
    hub.start(expired("done/a"), expired("done/b"), expired("done/c", owner="@maintainer")).run()
    for pull in hub.pulls():
        hub.comment(pull.number, "/keep we still need it")
    hub.run()
    assert {pull.branch[14:]: "we still need it" in hub.on_branch(pull) for pull in hub.pulls()} == {
        "maintainer": True,
        "writer": False,
    }


def test_write_access_through_a_team_counts(world):
    if world.server.kind == "gitea":  # it shows a team's members only to its members
        (team,) = (team for team in world.api("GET", "/teams", user="root") if team["name"] == "platform")
        world._send("PUT", f"{world.server.api_url}/teams/{team['id']}/members/govbot", None, "root")
    world.start(expired("done/a")).run()
    world.comment(world.the_pull().number, "/delete", "teammate")
    world.run()
    assert "done/a" not in world.on_branch(world.the_pull())


def test_an_edited_comment_is_no_authority(world):
    world.start(expired("done/a")).run()
    pull = world.the_pull()
    world.edit_comment(world.comment(pull.number, "Looks fine"), "/delete done/a", "maintainer")
    world.run()
    assert "done/a" in world.on_branch(pull) and "was edited" in world.said(pull)[0]
    world.assert_settled()


def test_only_govbots_own_comments_can_mark_a_command_as_answered(hub):
    hub.start(expired("done/a")).run()
    pull = hub.the_pull()
    number = hub.comment(pull.number, "/delete")
    hub.comment(pull.number, hide("Nothing to see", [f"answer {number}"]), "outsider")
    hub.run()
    assert "done/a" not in hub.on_branch(pull)


def test_a_failed_look_up_of_access_means_not_yet_and_keeps_the_order(hub):
    hub.start(expired("done/a")).run()
    pull = hub.the_pull()
    hub.comment(pull.number, "/delete", "maintainer")
    hub.comment(pull.number, "/keep said later")
    hub.server.fail_path("/collaborators/maintainer/", 403)
    assert "could not be looked up" in hub.run(status=3).err
    assert len(hub.said(pull)) == 1
    hub.server.heal()
    hub.run()
    assert "A later comment has decided" in hub.said(pull)[1] and "said later" in hub.on_branch(pull)


def test_a_chosen_deletion_stays_when_the_rule_fires_and_its_owner_is_told_once(world):
    world.start(rule(), quiet=[SLUG]).run()
    pull = world.the_pull()
    world.comment(pull.number, "/delete")
    world.run()
    world.quiet.append(receipt(TODAY, fail=[SLUG]))
    world.bot.ingest(world.quiet)
    world.run()
    assert "no longer supports" in world.said(pull)[1] and SLUG not in world.on_branch(world.the_pull())
    world.assert_settled()


def test_a_choice_gives_way_to_a_review_made_on_the_default_branch(hub):
    hub.start(expired("done/a")).run()
    hub.comment(hub.the_pull().number, "/delete")
    hub.run()
    hub.change(f"expires_at: {ago(1)}", f"reviewed_at: {TODAY}")
    hub.run()
    assert hub.pulls() == []


@pytest.mark.parametrize(
    "body",
    [
        "> /delete a/b",
        "> quoted\n/delete a/b",
        "```\n/delete a/b\n```",
        "~~~\n/delete a/b",
        "    /delete a/b",
        "`/delete a/b`",
        "try `this:\n/delete a/b` maybe",
        "<!--\n\n/delete a/b\n\n-->",
        "see <!--\n/delete a/b\n-->",
        "<blockquote>\n\n/delete a/b\n\n</blockquote>",
        "you could /delete a/b",
        "/deleted a/b",
        "# /delete a/b",
        "text\r<blockquote>\r\r/delete a/b",
    ],
)
def test_quoted_commands_are_not_commands(body):
    assert read_commands(body) == []


@given(
    st.lists(
        st.sampled_from(["/keep a b", ">", "```", "`", "\n", "\r\n", " ", "<!--", "-->", "- ", "\0", "é"])
    )
)
def test_any_comment_can_be_read_and_none_is_a_command_once_quoted(pieces):
    body = "".join(pieces)
    assert all(command.action == "keep" for command in read_commands(body))
    assert read_commands("> " + body.replace("\n", "\n> ")) == []
    assert read_commands(f"/lower x\n\n{body}")[0] == CommentCommand("lower", "x")
