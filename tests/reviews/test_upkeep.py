from datetime import UTC, datetime, timedelta

import pytest

from govbot.reviews.sending import send_decisions
from govbot.rules.history import RuleDecision
from govbot.store.opening import open_store
from govbot.work_tree import WorkTree
from tests.support.forge import MergeConflict
from tests.support.repo import RULES, TODAY, ago, quiet_runs, receipt, rule
from tests.support.world import SLUG, expired


def fire(world):
    world.quiet.append(receipt(TODAY, fail=[SLUG]))
    world.bot.ingest(world.quiet)


def test_a_proposal_is_withdrawn_when_its_rule_fires(world):
    world.start(rule(), expired("done/a"), quiet=[SLUG]).run()
    fire(world)
    world.run()
    pull = world.the_pull()
    assert "severity: info" not in world.on_branch(pull) and "weakens no rule" in pull.body
    assert len(world.said(pull)) == 1 and "withdrawn" in world.said(pull)[0]
    world.assert_settled()


def test_with_nothing_due_it_is_closed_with_a_reason_and_that_snoozes_nothing(world):
    world.start(expired("done/a")).run()
    pull = world.the_pull()
    world.change(f"expires_at: {ago(1)}", f"expires_at: {ago(-20)}")
    world.run()
    assert world.pulls() == [] and pull.branch not in world.branches()
    assert "nothing in it is due any more" in world.said(pull)[0]
    world.assert_settled()
    world.run_on(ago(-6))
    assert world.the_pull().number != pull.number


def test_newly_due_rules_join_unless_it_is_approved_and_withdrawals_never_wait(world):
    later = [expired(f"done/in{days}", expires_at=ago(-14 - days)) for days in (1, 2)]
    world.start(rule(), *later, quiet=[SLUG]).run()
    world.run_on(ago(-1))
    pull = world.the_pull()
    assert "done/in1" in pull.body
    world.approve(pull.number)
    assert list(world.run_on(ago(-2)).waiting) == ["done/in2"]
    assert world.the_pull().sha == pull.sha
    fire(world)
    world.run_on(ago(-2))
    assert "severity: info" not in world.on_branch(pull) and "done/in2" not in world.the_pull().body


@pytest.mark.parametrize("how", ["push", "amend", "reword"])
def test_a_persons_work_on_the_branch_is_never_rewritten_or_deleted(world, how):
    world.start(rule(), quiet=[SLUG]).run()
    pull, clone = world.the_pull(), world.main()
    clone.git("switch", pull.branch)
    if how != "reword":
        clone.write(RULES, clone.read().replace("severity: info", "severity: INFO"))
    clone.git(
        "commit",
        "-a",
        *{"push": ["-m", "Mine"], "amend": ["--amend", "--no-edit"], "reword": ["--amend", "-m", "Mine"]}[
            how
        ],
    )
    clone.git("push", "--force")
    world.run()
    fire(world)
    world.comment(pull.number, "/keep too late")
    world.run()
    assert world.branches()[pull.branch] == clone.git("rev-parse", "HEAD") and world.pulls()
    told = world.said(pull)
    assert len(told) == 3 and "edited by hand" in told[0] and "no longer supports" in told[2]
    world.assert_settled()


def test_a_persons_branch_is_not_reused_after_its_pull_request_closes(hub):
    hub.start(expired("done/a"), expired("done/b", expires_at=ago(-15))).run()
    pull = hub.the_pull()
    theirs = hub.push(pull.branch, {"mine.txt": "mine"})
    hub.close(pull.number)
    hub.run_on(ago(-1))
    assert hub.branches()[pull.branch] == theirs and hub.the_pull().branch == f"{pull.branch}.2"


def test_a_push_that_lands_mid_cycle_is_protected_by_the_lease(hub, monkeypatch):
    from govbot.reviews import writer

    hub.start(expired("done/a")).run()
    pull, build, theirs = hub.the_pull(), writer.build, []
    hub.comment(pull.number, "/delete")
    monkeypatch.setattr(
        writer, "build", lambda *given: theirs.append(hub.push(pull.branch, {"a": "b"})) or build(*given)
    )
    assert "Left for the next cycle" in hub.run(status=3).err
    assert [hub.branches()[pull.branch]] == theirs


def test_only_a_conflict_rebuilds_it_and_merging_the_base_is_not_an_edit(world):
    world.start(expired("done/a"), rule("done/far", "Far away.\n\n" * 5)).run()
    pull = world.the_pull()
    world.change("Far away.", "Further.")
    world.run()
    assert world.the_pull().sha == pull.sha
    clone = world.main()
    clone.git("switch", pull.branch)
    clone.git("merge", "main", "--no-edit")
    clone.git("push")
    world.assert_settled()
    world.change(f"expires_at: {ago(1)}", f"expires_at: {ago(2)}")
    world.run()
    world.merge(pull.number)
    assert world.said(pull) == [] and f"expires_at: {ago(-90)}" in world.main().read()


def test_it_is_rebuilt_when_merging_would_leave_a_new_lock_stale(hub):
    hub.start(expired("done/a")).run()
    main = hub.main()
    main.govbot("lock")
    main.commit()
    main.git("push", "origin", "main")
    hub.run()
    hub.merge(hub.the_pull().number)
    hub.main().govbot("lock", "--check")


def test_two_owners_neighbouring_rules_both_merge_with_one_cycle_between(world):
    rules = [
        rule(f"done/{name}", name, severity="info", owner=f"@{name}") for name in ("writer", "maintainer")
    ]
    world.start(*rules, rule(), quiet=["done/writer", "done/maintainer"]).run()
    first, second = world.pulls()
    world.merge(first.number, how="squash")
    with pytest.raises(MergeConflict):
        world.merge(second.number)
    world.run()
    world.merge(second.number)
    assert list(world.main().statuses()) == [SLUG]


def test_closing_it_snoozes_its_rules_for_thirty_days_even_with_a_new_database(world):
    world.start(expired("done/a")).run()
    world.close(world.the_pull().number)
    world.run()
    assert f"`done/a` until {ago(-30)}" in world.issues()[0].body
    world.assert_settled(ago(-29))
    world.run_on(ago(-30))
    assert len(world.pulls()) == 1


def test_a_new_relapse_does_not_wait_but_a_refused_restore_does(hub):
    hub.start(rule(severity="info", lowered_from="warn", reviewed_at=ago(100)), quiet=[SLUG]).run()
    hub.close(hub.the_pull().number)
    fire(hub)
    hub.run()
    assert hub.the_pull().title.endswith("restore 1")
    hub.close(hub.the_pull().number)
    hub.run()
    assert hub.pulls() == []


@pytest.mark.parametrize("severity", ["warn", "info"])
def test_a_reverted_review_is_snoozed_and_the_rule_keeps_its_history(world, severity):
    world.start(rule(severity=severity), expired("done/a"), quiet=[SLUG]).run()
    world.merge(world.the_pull().number)
    main = world.main()
    main.git("revert", "-m1", "--no-edit", "HEAD")
    main.git("push", "origin", "main")
    world.lose_database()
    assert world.run_on(TODAY).snoozed == {SLUG: ago(-30), "done/a": ago(-30)}
    assert world.pulls() == []
    shown = main.govbot("show", SLUG, "--json").json
    assert (shown["created_at"], shown["decisions"][0]["reverted"]) == (str(ago(200)), str(TODAY))


def test_there_are_three_reminders_fourteen_days_apart(world):
    world.start(expired("done/a")).run()
    counts = []
    for days in (13, 14, 27, 28, 42, 99):
        world.run_on(ago(-days))
        counts.append(len(world.said(world.the_pull())))
    assert counts == [0, 1, 1, 2, 3, 3]
    assert "last reminder" in world.said(world.the_pull())[-1]


def test_an_answered_review_gets_no_reminder(hub):
    hub.start(expired("done/a")).run()
    hub.approve(hub.the_pull().number)
    hub.server.now = datetime.now(UTC) + timedelta(20)
    hub.assert_settled(ago(-40))


def test_a_source_that_cannot_be_read_holds_back_lowering_but_not_keeping(world):
    world.start(rule(), expired("done/a"), quiet=[SLUG])
    assert "no such file" in world.run("--reports", "reports", status=2).err
    assert world.the_pull().title.endswith(": keep 1") and "could not be read" in world.issues()[0].body
    world.bot.govbot("review")
    assert world.the_pull().title.endswith(": keep 1")
    (world.bot.root / "reports").mkdir()
    world.run("--reports", "reports")
    assert world.the_pull().title.endswith("lower 1, keep 1")


def test_an_approved_keep_is_never_turned_into_a_lowering(hub):
    hub.start(rule(expires_at=ago(1)), expired("done/later", expires_at=ago(-15))).run()
    pull = hub.the_pull()
    hub.approve(pull.number)
    hub.bot.ingest(quiet_runs())
    assert "already approved" in hub.run_on(ago(-1)).waiting["done/later"]
    assert hub.bot.status("--all")["proposal"] == "lower" and hub.the_pull().sha == pull.sha


def test_the_branch_of_a_review_that_a_person_closed_is_theirs_to_delete(hub):
    hub.start(expired("done/a")).run()
    pull = hub.the_pull()
    hub.close(pull.number)
    hub.run()
    assert pull.branch in hub.branches()


def test_a_rule_that_a_person_has_sent_a_decision_on_is_left_out_of_other_reviews(hub):
    hub.start(rule(), quiet=[SLUG]).run()
    work_tree = WorkTree(hub.main().root)
    with open_store(work_tree) as store:
        keep = RuleDecision(slug=SLUG, action="keep", day=TODAY, reason="Needed.", by="Ann", own_reason=True)
        send_decisions(store, work_tree, [keep])
    assert SLUG in hub.run_on(TODAY).waiting and hub.the_pull().branch.startswith("govbot/decision/")
    hub.close(hub.the_pull().number)
    hub.run()
    assert hub.the_pull().title.endswith("lower 1")
