from datetime import date

import pytest

from govbot.rules.compile import compile_rules
from govbot.settings.keys import Settings
from tests.support.repo import RULES, rule

CLEAN = """\
## forbidden/no-release-edits
- severity: block
- check: paths
- paths: scripts/release.sh, config/prod/**
- owner: @acme/platform
- expires_at: 2027-03-14

Never edit the release script.
"""
HEADING, *FIELDS = CLEAN.splitlines()[:6]


def read(text):
    return compile_rules({RULES: text.encode() if isinstance(text, str) else text}, Settings())


def typed(line):
    fields = (line(*field[2:].split(": ")) for field in FIELDS)
    return "\n".join([HEADING, *fields, "", "Never edit the release script.\n"])


SPELLINGS = {
    "stars": typed(lambda name, value: f"* {name}: {value}"),
    "numbers": typed(lambda name, value: f"1. {name}: {value}"),
    "dots": typed(lambda name, value: f"• {name}: {value}"),
    "no bullets": typed(lambda name, value: f"{name}: {value}"),
    "indented": typed(lambda name, value: f"    - {name} : {value}  "),
    "loose list": typed(lambda name, value: f"\n- {name}: {value}"),
    "capitals": typed(lambda name, value: f"- {name.upper()}: {value}").replace("block", "BLOCK"),
    "bold with colon": typed(lambda name, value: f"**{name.title()}:** {value}"),
    "bold": typed(lambda name, value: f"- **{name.replace('_', ' ')}**: {value}"),
    "hyphens": CLEAN.replace("expires_at", "expires-at"),
    "backticks": typed(lambda name, value: f"- {name}: `{value.replace(', ', '`, `')}`"),
    "no blank line": CLEAN.replace("\n\n", "\n"),
    "description first": "\n".join([HEADING, "Never edit the release script.", *FIELDS]),
    "nested list": CLEAN.replace(" scripts/release.sh, ", "\n  - scripts/release.sh\n  - "),
    "wrapped list": CLEAN.replace("sh, ", "sh,\n    "),
    "title": CLEAN.replace("## forbidden/no-release-edits", "#### Forbidden/No Release Edits — hands off"),
    "title in brackets": CLEAN.replace("-edits", "-edits (since May)"),
    "code heading": CLEAN.replace("forbidden/no-release-edits", "`forbidden/no-release-edits`: why"),
    "front matter": "---\ntitle: Rules\nowner: me\n# severity: x\n---\n" + CLEAN,
    "ruler": CLEAN + "---\n",
    "crlf": CLEAN.replace("\n", "\r\n"),
    "bom": "\ufeff" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "synonyms": CLEAN.replace("expires_at", "Review by").replace("block", "blocking"),
    "comment": CLEAN.replace("block", "block <!-- for now -->\n<!--\n- severity: info\n-->"),
    **{
        spelled: CLEAN.replace("2027-03-14", spelled)
        for spelled in (
            *("14/03/2027", "3/14/2027", "14.03.27", "2027/3/14", "March 14, 2027", "14th Mar 2027"),
            *("2027-03-14 (after the launch)", "14 March 2027, ask first", "2027-03-14T10:00:00Z"),
            *("Sunday, March 14, 2027", "14-Mar-2027", "2027-03-14 - 2 more weeks"),
        )
    },
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_every_way_of_typing_a_rule_reads_the_same(text):
    assert (read(text).rules, read(text).problems) == (read(CLEAN).rules, ())


def test_what_a_clean_rule_reads_as():
    (found,) = read(CLEAN).rules
    assert (found.category, found.deterrent, found.expires_at) == ("forbidden", True, date(2027, 3, 14))
    assert found.arguments == {"paths": ("scripts/release.sh", "config/prod/**")}
    assert found.description == "Never edit the release script."


def test_a_pattern_is_one_value_and_a_quoted_item_may_hold_commas():
    (found,) = read(rule(pattern="a{1,3}, b", **{"in": "`*.{js,ts}`, src/**"}, incident="INC-42")).rules
    assert found.arguments == {"pattern": "a{1,3}, b", "in": ("*.{js,ts}", "src/**")}
    assert found.notes == {"incident": "INC-42"}


def test_sentences_with_colons_stay_in_the_description():
    prose = "Note: ask first.\nCheck: that it still builds\nSee https://example.com\n\n- Good: use the logger"
    (found,) = read(f"## done/x\n- check: my_check\n{prose}\n").rules
    assert (found.description, found.arguments) == (prose, {})


def test_fences_comments_and_prose_headings_hold_no_rules():
    hidden = f"```md\n{rule('done/a')}{rule('done/b')}```\n<!--\n{rule('done/c')}-->\n"
    found = read(f"# Rules\n## How to use this\nWords.\n{hidden}{CLEAN}")
    assert ([one.slug for one in found.rules], found.problems) == (["forbidden/no-release-edits"], ())


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (CLEAN.replace("2027-03-14", "03/04/2027"), 6, "ambiguous"),
        (CLEAN.replace("2027-03-14", "March 2027"), 6, "not a date"),
        (CLEAN.replace("2027-03-14", "90"), 6, "not a date"),
        (CLEAN.replace("2027-03-14", "2027-02-30"), 6, "not a date"),
        (CLEAN.replace("2027-03-14", "2027-13-01"), 6, "not a date"),
        (CLEAN.replace("block", "urgent"), 2, "not a severity"),
        (CLEAN.replace("@acme/platform", "the platform team"), 5, "not an owner"),
        (CLEAN + CLEAN, 9, "already a rule"),
        (CLEAN + "- severity: info\n", 9, "set twice"),
        (CLEAN + "## done/later\nWords.\n", 9, "has no fields"),
        (CLEAN + "##### done/deep\n- check: x\n", 10, "belongs to no rule"),
        (CLEAN + "##done/tight\n", 9, "looks like a rule"),
        (CLEAN + "```\n" + rule(), 9, "never closed"),
        (CLEAN + "<!-- oops\n" + rule(), 9, "never closed"),
        (CLEAN.replace("Never", "Né").encode("latin-1"), None, "line 8 is neither UTF-8"),
    ],
)
def test_nothing_rule_like_is_skipped_quietly(text, line, cause):
    (fault,) = read(text).faults
    assert (fault.path, fault.line) == (RULES, line)
    assert cause in fault.cause and fault.fix


def test_status_shows_the_other_rules_and_exits_2(repo):
    repo.write(RULES, rule() + rule("done/bad", severity="urgent"))
    ran = repo.govbot("status", "--json", status=2)
    assert [one["slug"] for one in ran.json["rules"]] == ["forbidden/no-print"]
    assert f"{RULES}:11: 'urgent' is not a severity" in ran.err


def test_commands_work_from_any_folder_and_without_git(repo):
    from shutil import rmtree

    from tests.support.repo import govbot

    repo.write(RULES, rule())
    rmtree(repo.root / ".git")
    assert govbot(repo.root / "docs", "status", "--json").json["rules"][0]["repo"] == "shop"


@pytest.mark.parametrize("bullet", ["-\xa0", "-", "◦ ", "- [ ] "])
@pytest.mark.parametrize("day", ['"2027-03-01"', "_2027-03-01_", "2027–03–01—later", "the 1st of March 2027"])
def test_what_a_word_processor_leaves_reads_the_same(repo, bullet, day):
    fields = ("severity: block", "check: judgement", "owner: **@a**", f"expires: {day}")
    repo.write("docs/agent-rules.md", "## done/a\n" + "".join(f"{bullet}{field}\n" for field in fields))
    status = repo.status(slug="done/a")
    assert [status[key] for key in ("severity", "owner", "expires_at")] == ["block", "@a", "2027-03-01"]
