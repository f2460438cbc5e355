import re

import requests
from markdown_it import MarkdownIt

from govbot.forge.threads import Marker, hide, read_marker
from tests.support.repo import TODAY, ago, quiet_runs, receipt, rule, span
from tests.support.world import SLUG, expired

HOSTILE = "@victim <img src=x> | `a` ``` [link](http://example.com) #1 </sub>"


def outside_code(body):
    """What a forge would act on: the text and HTML that are not code."""
    tokens = MarkdownIt().enable("table").parse(body)
    parts = [child for token in tokens for child in token.children or [token]]
    return " ".join(part.content + part.type for part in parts if part.type not in ("fence", "code_inline"))


def test_users_text_stays_text(hub):
    look_alike = hide("", Marker(kind="issue")).strip()
    slug = "done/@victim|<b>x</b>"
    earlier = {"reviewed_at": ago(100), "review_reason": f"so {HOSTILE}"}
    hub.start(rule(slug, f"{HOSTILE}\n````\n{look_alike}\n````", pattern=f"x{HOSTILE}"), quiet=[slug])
    hub.change("- owner", "".join(f"- {name}: {value}\n" for name, value in earlier.items()) + "- owner")
    hub.run()
    pull = hub.the_pull()
    hub.comment(pull.number, f"/delete {slug} {HOSTILE}\n/keep x/{HOSTILE}")
    hub.run()
    for text in (pull.body, hub.the_pull().body, *hub.said(pull), hub.issues()[0].body):
        assert not any(part in outside_code(text) for part in ("victim", "<img", "<b>"))
        addresses = re.findall(r'href="([^"]*)', MarkdownIt().enable("table").render(text))
        assert all(address.startswith(hub.server.url) for address in addresses)
    assert read_marker(pull.body).kind == "review"
    table = MarkdownIt().enable("table").render(pull.body).partition("</table>")[0]
    assert table.count("<td>") == 4 and "done/@victim|&lt;b&gt;x&lt;/b&gt;" in table


def test_the_body_fits_with_five_hundred_rules_and_still_names_them_all_for_a_snooze(hub):
    slugs = [f"done/{'界' * 40}-{number}" for number in range(500)]
    hub.start(*map(expired, slugs), rule(), quiet=[SLUG]).run()
    pull = hub.the_pull()
    assert len(pull.body.encode()) < 65_536 and "The diff has them all" in pull.body
    assert pull.body.index(f"Lower `{SLUG}`") < pull.body.index("500 rules to renew")
    hub.close(pull.number)
    assert len(hub.run_on(TODAY).snoozed) == 501


def test_the_evidence_shows_gaps_indirect_runs(repo):
    repo.commit_rules(rule(expires_at=TODAY), day=ago(200))
    days = span(ago(80), ago(61)) + span(ago(30), TODAY)
    repo.ingest([receipt(day, govbot_origin="inferred") for day in days])
    body = repo.govbot("review", "--dry-run").out
    assert f"Not checked: {ago(60)} to {ago(31)}" in body and "51 runs (51 inferred)" in body
    assert "Check proven: not yet" in body


def test_it_shows_a_pinned_value_and_the_firing_rate_on_each_side_of_its_change(repo):
    for days, limit in ((80, 50), (20, 100)):
        repo.write("policy/refunds.toml", f'version = "{limit}"\nowner = "@a"\nmost = {limit}\n')
        repo.commit_rules(rule(text="Refund ${refunds.most} at most.", expires_at=ago(1)), day=ago(days))
    repo.ingest([receipt(ago(30), fail=["forbidden/no-print"]), receipt(ago(10)), receipt(ago(9))])
    body = repo.govbot("review", "--dry-run").out
    assert (
        "refunds.most = 100" in body and "1 violation in 1 run before, 0 violations in 2 runs after" in body
    )


def test_it_opens_with_who_asks_then_the_table_then_how_to_answer_and_links_what_it_names(world):
    words = "Never call `print`."
    world.person.write("AGENTS.md", f"# Shop\n\n- {words}\n")
    world.person.commit_rules(
        rule(text=words, stated_in="AGENTS.md"), rule("a/log", pattern="log", expires_at=TODAY), day=ago(200)
    )
    world.person.write("a.py", "x = 1\nlog(x)\n")
    commit = world.person.commit(ago(5))
    world.start(
        rule(text=words, stated_in="AGENTS.md"), rule("a/log", pattern="log", expires_at=TODAY), quiet=[SLUG]
    ).run()
    body = world.the_pull().body
    assert body.startswith("govbot is a bot that") and "`@writer` owns 2 rules" in body
    parts = (
        "| Merging will",
        f"`/keep {SLUG} your reason`",
        "Agents will stop reading",
        words,
        "If an agent breaks",
    )
    assert sorted(parts, key=body.index) == list(parts) and body.count("No violation in") == 1
    addresses = set(re.findall(r"\]\((http[^)]*)\)", body))
    ends = {re.sub(r".*/(.*)\?.*#", r"\1#", address) for address in addresses}
    assert {"AGENTS.md#L3", "agent-rules.md#L3", "a.py#L2"} <= ends and f"{commit}/a.py" in body
    if world.server.kind == "gitea":  # which serves its pages too
        for address in addresses:
            assert f'id="{address.rpartition("#")[2]}"' in requests.get(address, timeout=60).text


def test_sixty_rules_that_only_expired_are_one_short_table_and_ten_others_are_given_in_detail(repo):
    slugs = [f"forbidden/quiet-{number}" for number in range(12)]
    expired_rules = [expired(f"done/old-{number}") for number in range(60)]
    repo.commit_rules(*expired_rules, day=ago(200))
    [review] = repo.govbot("review", "--dry-run", "--json").json["reviews"]
    assert (
        review["body"].count("\n") < 120 and "done/old-59" in review["body"] and "###" not in review["body"]
    )
    repo.commit_rules(*expired_rules, *map(rule, slugs), day=ago(200))
    repo.ingest(quiet_runs(*slugs))
    [review] = repo.govbot("review", "--dry-run", "--json").json["reviews"]
    assert review["body"].count("### Lower") == review["body"].count("### ") == 10
    assert all(slug in review["body"] for slug in slugs) and "the other 2" in review["body"]
