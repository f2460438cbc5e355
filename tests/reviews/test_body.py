from markdown_it import MarkdownIt

from govbot.forge.threads import Marker, hide, read_marker
from tests.support.repo import TODAY, ago, receipt, rule, span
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
        assert not any(part in outside_code(text) for part in ("victim", "<img", "<b>", "link_open"))
    assert read_marker(pull.body).kind == "review"
    table = MarkdownIt().enable("table").render(pull.body).partition("</table>")[0]
    assert table.count("<td>") == 4 and "done/@victim|&lt;b&gt;x&lt;/b&gt;" in table


def test_the_body_fits_with_five_hundred_rules_and_still_names_them_all_for_a_snooze(hub):
    slugs = [f"done/{'界' * 40}-{number}" for number in range(500)]
    hub.start(*map(expired, slugs), rule(), quiet=[SLUG]).run()
    pull = hub.the_pull()
    assert len(pull.body.encode()) < 65_536 and "The diff has them all" in pull.body
    assert pull.body.index(f"Lower `{SLUG}`") < pull.body.index("Keep `done/")
    hub.close(pull.number)
    assert len(hub.run_on(TODAY).snoozed) == 501


def test_the_evidence_shows_gaps_indirect_runs_and_asks_for_a_reason(repo):
    repo.commit_rules(rule(expires_at=TODAY), day=ago(200))
    days = span(ago(80), ago(61)) + span(ago(30), TODAY)
    repo.ingest([receipt(day, govbot_origin="inferred") for day in days])
    body = repo.govbot("review", "--dry-run").out
    assert f"Gaps: {ago(60)} to {ago(31)}" in body and "51 runs (51 inferred)" in body
    assert "Can it fire? unknown" in body and "Please give your own reason" in body


def test_it_shows_a_pinned_value_and_the_firing_rate_on_each_side_of_its_change(repo):
    for days, limit in ((80, 50), (20, 100)):
        repo.write("policy/refunds.toml", f'version = "{limit}"\nowner = "@a"\nmost = {limit}\n')
        repo.commit_rules(rule(text="Refund ${refunds.most} at most.", expires_at=ago(1)), day=ago(days))
    repo.ingest([receipt(ago(30), fail=["forbidden/no-print"]), receipt(ago(10)), receipt(ago(9))])
    body = repo.govbot("review", "--dry-run").out
    assert (
        "refunds.most = 100" in body and "1 violation in 1 run before, 0 violations in 2 runs after" in body
    )
