import csv
import json
from datetime import UTC, date, datetime, time, timedelta

import pytest

from govbot.reviews.prune.report import quarter_name, quarter_start
from tests.support.repo import TODAY, ago, quiet_runs, receipt, rule
from tests.support.world import SLUG, expired

QUARTER = quarter_name(TODAY, 1)
REPORT = f"docs/rule-reports/{QUARTER}.md"


def test_a_prune_adds_the_report_takes_commands_for_any_rule_and_happens_once(world):
    rules = rule(), rule("done/old", "Old.", severity="info"), expired("done/a"), rule("done/fine", "Fine.")
    world.start(*rules, quiet=[SLUG, "done/old"]).bot.govbot("prune")
    pull = world.the_pull()
    assert pull.title == f"Prune the agent rules for {QUARTER}: delete 1, lower 1"
    assert "**delete**" in world.on_branch(pull, REPORT)
    assert "has had its prune" in world.bot.govbot("prune").err
    world.comment(pull.number, "/keep done/old still wanted\n/delete done/fine")
    world.run()
    pruned, rolling = world.pulls()
    assert "done/fine" not in world.on_branch(pruned) and "**keep**" in world.on_branch(pruned, REPORT)
    assert rolling.title.endswith(": keep 1")
    world.assert_settled()
    world.merge(pull.number)
    assert "has had its prune" in world.bot.govbot("prune").err
    assert len(world.pulls("all")) == 2


def test_a_prune_never_overrides_an_owner(hub):
    slugs = ["done/snoozed", "done/open", "done/reviewed"]
    rules = rule(slugs[0], "A."), rule(slugs[1], "B.", owner="@maintainer")
    hub.start(
        *rules, rule(slugs[2], "C.", reviewed_at=ago(80), expires_at=TODAY, owner="@o"), quiet=slugs
    ).run()
    by_owner = {pull.branch[14:]: pull.number for pull in hub.pulls()}
    hub.close(by_owner["writer"])
    hub.close(by_owner["o"])
    report = hub.bot.govbot("prune", "--json").json
    assert {
        line["slug"]: (line["proposal"], line["change"], line["spared"][:10]) for line in report["rules"]
    } == {
        "done/snoozed": ("lower", None, "snoozed un"),
        "done/open": ("lower", None, "in another"),
        "done/reviewed": ("lower", None, "snoozed un"),
    }
    later = hub.bot.govbot("prune", "--json", "--as-of", ago(-5)).json
    assert not any(line["change"] for line in later["rules"])


def test_a_rule_reviewed_in_the_last_ninety_days_is_reported_and_not_changed(repo):
    repo.commit_rules(rule(reviewed_at=ago(80), expires_at=TODAY), day=ago(200))
    repo.ingest(quiet_runs())
    (line,) = repo.govbot("prune", "--dry-run", "--json").json["rules"]
    assert (line["proposal"], line["change"], line["spared"]) == ("lower", None, f"reviewed on {ago(80)}")


def test_with_rolling_reviews_off_the_prune_is_the_one_review(hub):
    hub.start(
        rule(), expired("done/a"), quiet=[SLUG], files={"govbot.toml": "[review]\nrolling = false\n"}
    ).run()
    assert hub.pulls() == []
    hub.run_on(TODAY, prunes=True)
    assert hub.the_pull().title.endswith("lower 1, keep 1")


def test_the_scheduler_prunes_once_a_quarter_has_begun(hub):
    start = quarter_start(TODAY, 1)
    hub.server.now = datetime.combine(start - timedelta(2), time(), UTC)
    hub.start(rule())
    for day, prunes in ((start - timedelta(2), 0), (start - timedelta(1), 0), (start, 1), (TODAY, 1)):
        hub.run_on(day, prunes=True)
        assert len(hub.pulls("all")) == prunes
    hub.close(hub.the_pull().number)
    hub.lose_database()
    hub.run_on(TODAY, prunes=True)
    assert len(hub.pulls("all")) == 1


@pytest.mark.parametrize(
    ("day", "first_month", "name", "start"),
    [("2027-03-31", 1, "2027-Q1", "2027-01-01"), ("2027-01-31", 2, "2026-Q4", "2026-11-01")],
)
def test_quarters(day, first_month, name, start):
    day = date.fromisoformat(day)
    assert (quarter_name(day, first_month), str(quarter_start(day, first_month))) == (name, start)


def test_the_report_in_all_four_forms(repo):
    hostile = "=cmd|<script>alert</script>"
    fixed = (
        rule("done/old", "Five words to be dropped.", severity="info", pattern="old"),
        rule("done/twin", "Twin."),
    )
    for days in (400, 300, 200, 100):
        kept = rule("done/faith", "Faith.", pattern="f", reviewed_at=ago(days) if days < 400 else None)
        repo.commit_rules(*fixed, kept, rule(), day=ago(days))
    lowered = rule(severity="info", lowered_from="warn", reviewed_at=ago(30))
    repo.write("govbot.toml", "[prune]\nbudget = 3\n")
    repo.commit_rules(*fixed, kept, lowered, rule(hostile, "New.", pattern="n", owner=None), day=ago(30))
    repo.ingest([*quiet_runs("done/old"), receipt(ago(2), fail=[SLUG])])

    printed = repo.govbot("prune", "--dry-run", "--output", "out").out
    saved = {end: repo.read(f"out/{QUARTER}.{end}") for end in ("md", "json", "csv", "html")}
    report = json.loads(saved["json"])
    assert saved["md"].split("-->")[1].split("<!--")[0] in printed and "1 over its budget of 3" in printed
    assert (report["size"], report["size_after"], report["added"], report["words_removed"]) == (5, 4, 1, 16)
    assert report["duplicates"] == [["done/twin", SLUG]]
    assert (report["kept_without_firing"], report["unowned"]) == (["done/faith"], [hostile])
    assert [one["outcome"] for one in report["lowered"]] == [f"broken again, last on {ago(2)}"]
    assert {slug for one in report["upcoming"] for slug in one["slugs"]} == {
        "done/twin",
        "done/faith",
        hostile,
    }
    cells = [cell for row in csv.reader(saved["csv"].splitlines()) for cell in row]
    assert f"'{hostile}" in cells and not any(cell.startswith(("=", "@")) for cell in cells)
    assert "<script" not in saved["html"] and "<svg" in saved["html"] and "http:" not in saved["html"]
    assert repo.git("branch", "--list", "govbot/*") == ""


def test_a_prune_weakens_nothing_on_an_unread_source_and_renews_only_what_is_due(repo):
    repo.write("govbot.toml", 'sources = ["absent"]\n[review]\nrolling = false\n')
    repo.commit_rules(rule(), expired("done/a"), expired("done/b", expires_at=ago(-50)), day=ago(200))
    repo.ingest(quiet_runs())
    lines = repo.govbot("prune", "--dry-run", "--json").json["rules"]
    assert {line["slug"]: line["change"] for line in lines} == {SLUG: None, "done/a": "keep", "done/b": None}
