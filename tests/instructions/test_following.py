"""People go on editing their instruction files, and govbot follows."""

import re

import pytest

from tests.instructions.support import AGENTS, KIND, SLUG, WITHOUT, WORDS, edit, start, stated
from tests.support.repo import RULES, ago


def state(repo):
    status = repo.status()
    return [flag for flag in status["flags"] if flag != "silent"], status["proposal"]


def test_a_change_of_form_is_no_rewording(repo):
    edit(start(repo), f"- {WORDS}", "* **NEVER** call `print`\n  in library code")
    assert state(repo) == ([], "lower")


def test_a_reworded_rule_is_not_weakened_until_its_entry_is_updated(repo):
    start(repo, text=f"{WORDS}\n\nSee incident 42.")
    edit(repo, WORDS, "Do not use `print` in the library.", ago(9))
    edit(repo, "in the library.", "inside the shared packages, since callers own the terminal.", ago(8))
    assert state(repo) == (["reworded"], "keep")
    assert "reworded" in repo.govbot("lint").out and repo.govbot("check")
    for action in ("lower", "delete"):
        assert "adopt --write" in repo.govbot(action, SLUG, status=2).err
    assert repo.govbot("adopt", "--write", "--json").json["rules"] == []
    assert "callers own the terminal.\n\nSee incident 42." in repo.read()
    assert state(repo) == ([], "lower") and repo.status()["quiet_days"] == 151


def test_a_rewording_that_asks_for_more_is_not_retired_on_the_old_check(repo):
    edit(start(repo), "`print`", "`print` or `exit`")
    assert "covers: part" in repo.govbot("adopt", "--write").out
    assert state(repo) == (["partial"], "keep")


def test_other_words_in_its_place_are_another_instruction(repo):
    edit(start(repo), WORDS, "Never call `exit` in a handler.")
    assert state(repo) == (["withheld"], "lower")
    assert len(repo.govbot("adopt", "--write", "--json").json["rules"]) == 1


@pytest.mark.parametrize("path", ["CLAUDE.md", "lib/AGENTS.md"])
def test_a_moved_instruction_is_followed(repo, path):
    start(repo).write(path, f"- {WORDS}\n")
    edit(repo, AGENTS, WITHOUT)
    assert state(repo) == (["reworded"], "keep")
    repo.govbot("adopt", "--write")
    assert (repo.status()["stated_in"], state(repo)) == ([path], ([], "lower"))


def test_an_added_instruction_is_counted_as_untracked(repo):
    edit(start(repo), "- Be kind", "- Keep commits small.\n- Use tabs.\n- Be kind")
    for command in ("status", "lint"):
        assert "2 instructions in AGENTS.md are untracked" in repo.govbot(command).out
    repo.govbot("adopt", "--write")
    assert repo.govbot("status", "--json").json["untracked"] == 0


def test_a_removed_instruction_is_withheld_and_with_no_check_has_nothing_left_to_track(repo):
    edit(start(repo), AGENTS, "# Shop\n", ago(3))
    statuses = repo.statuses()
    assert [statuses[slug]["withheld_since"] for slug in (SLUG, KIND)] == [str(ago(3))] * 2
    assert statuses[KIND]["proposal"] == "delete"
    assert repo.govbot("lint").out.startswith("0 errors, 0 warnings")


@pytest.mark.parametrize("was_committed", [False, True])
def test_words_whose_entry_was_removed_are_never_adopted_again(repo, was_committed):
    repo.write("AGENTS.md", AGENTS)
    repo.commit()
    repo.govbot("adopt", "--write")
    if was_committed:
        repo.commit()
    repo.write(RULES, re.sub(r"(?s)## convention/.*", "", repo.read()))
    repo.commit()
    edit(repo, "Be kind to reviewers", "Be very kind to reviewers")
    assert repo.govbot("adopt", "--json").json["rules"] == []
    assert repo.govbot("status", "--json").json["untracked"] == 0


def test_words_that_were_deleted_and_are_written_again_are_adopted_again(repo):
    repo.write("AGENTS.md", AGENTS)
    slug = repo.govbot("adopt", "--write", "--json").json["rules"][1]["slug"]
    repo.commit()
    repo.govbot("delete", slug)
    repo.commit()
    repo.write("AGENTS.md", AGENTS)
    assert len(repo.govbot("adopt", "--json").json["rules"]) == 1


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"AGENTS.md": f"{AGENTS}\n## Legacy\n\n- {WORDS}\n"}, "twice, under different headings"),
        ({"AGENTS.md": f"{AGENTS}- Keep logs clean. {WORDS}\n"}, "part of a longer text"),
        (
            {"AGENTS.md": f"{WITHOUT}- Keep logs clean\n  - {WORDS}\n  - Use levels\n"},
            "part of a longer text",
        ),
        ({"AGENTS.md": f"{WITHOUT}\n| a | b |\n|---|---|\n| Logs | {WORDS} |\n"}, "part of a longer text"),
        ({"AGENTS.md": f"{WITHOUT}<!-- x:start -->\n- {WORDS}\n<!-- x:end -->\n"}, "another tool writes"),
        ({"AGENTS.md": b"PNG-\0\0"}, "not text"),
        ({"AGENTS.md": AGENTS + "x" * 2**20}, "over 1 MB"),
        ({"govbot.toml": '[instructions]\nignore = ["AGENTS.md#Output"]\n'}, "does not edit"),
    ],
)
def test_words_that_cannot_be_placed_with_certainty_are_neither_withheld_nor_touched(repo, files, cause):
    for path, content in files.items():
        repo.write(path, content)
    start(repo, files.get("AGENTS.md", AGENTS))
    assert state(repo) == ([], "keep")
    for action in ("lower", "delete"):
        assert re.search(rf"AGENTS\.md(:\d+)?: .*{cause}", repo.govbot(action, SLUG, status=2).err)
    assert cause in repo.govbot("lint", status=None).out
    assert repo.git("status", "--porcelain") == ""


def test_words_that_two_rules_quote_are_not_taken_out_for_one(repo):
    start(repo).write(RULES, repo.read() + stated("done/twin", pattern="echo"))
    assert "done/twin quotes these words too" in repo.govbot("lower", SLUG, status=2).err


def test_a_nested_rule_is_not_withheld_while_the_root_says_the_same(repo):
    repo.write("lib/AGENTS.md", f"- {WORDS}\n")
    start(repo, stated_in="lib/AGENTS.md")
    assert "for more of the repository" in repo.govbot("lower", SLUG, status=2).err
    edit(repo, AGENTS, WITHOUT)
    repo.govbot("lower", SLUG)
    assert repo.read("lib/AGENTS.md") == ""


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("../AGENTS.md", "outside the"),
        ("/etc/a.md", "outside the"),
        ("app.py", "not Markdown"),
        ("local/AGENTS.md", "ignores it"),
        ("out.md", "is a link"),
    ],
)
def test_a_stated_in_that_govbot_may_not_edit_is_refused(repo, tmp_path, path, cause):
    repo.write(".gitignore", "local/\n")
    kept = [repo.write(name, AGENTS) for name in ("local/AGENTS.md", "../AGENTS.md", "app.py")]
    (repo.root / "out.md").symlink_to(tmp_path / "AGENTS.md")
    repo.commit_rules(stated(stated_in=path))
    refusal = repo.govbot("lower", SLUG, status=2).err
    assert cause in refusal and path in refusal
    assert [file.read_text() for file in kept] == [AGENTS] * 3


LIMIT = "Keep refunds at ${refunds.most} dollars or less, 100% of the time."


@pytest.fixture
def pinned(repo):
    repo.write("policy/refunds.toml", 'version = "1"\nowner = "@a"\nmost = 100\n')
    return start(repo, AGENTS.replace(WORDS, LIMIT.replace("${refunds.most}", "100")), text=LIMIT)


def raise_limit(repo):
    edit(repo, '"1"\nowner = "@a"\nmost = 100', '"2"\nowner = "@a"\nmost = 150', path="policy/refunds.toml")


@pytest.mark.parametrize("typed", ["100", "1,000", "${refunds.most}"])
def test_lint_fix_writes_a_pinned_value_into_its_instruction(pinned, typed):
    wanted = pinned.read("AGENTS.md").replace("at 100", "at 150")
    pinned.govbot("lint")
    raise_limit(pinned)
    edit(pinned, "at 100", f"at {typed}")
    assert "AGENTS.md:5: this disagrees with the pinned value" in pinned.govbot("lint", status=1).out
    assert pinned.govbot("adopt", "--json").json["diff"] == ""
    pinned.govbot("lint", "--fix")
    assert pinned.read("AGENTS.md") == wanted


def test_the_old_value_elsewhere_in_the_line_does_not_excuse_a_new_one(pinned):
    edit(pinned, "at 100", "at 250 (ticket 100)")
    assert "disagrees" in pinned.govbot("lint", status=1).out


def test_a_rewording_keeps_its_pinned_value_or_fails_lint(pinned):
    edit(pinned, "or less, 100% of the time", "at the most")
    pinned.govbot("lint")
    pinned.govbot("adopt", "--write")
    assert "Keep refunds at ${refunds.most} dollars at the most." in pinned.read()
    edit(pinned, "at 100 dollars at the most", "under 200 dollars at most")
    pinned.govbot("lint", "--fix", status=1)


def test_restored_words_have_today_s_values(pinned):
    wanted = pinned.read("AGENTS.md").replace("at 100", "at 150")
    pinned.govbot("lower", SLUG)
    pinned.commit()
    raise_limit(pinned)
    pinned.govbot("restore", SLUG)
    assert pinned.read("AGENTS.md") == wanted


def test_an_entry_is_updated_in_a_folder_whose_name_needs_quoting(repo):
    start(repo).write(".claude/rules/a, b.md", AGENTS)
    repo.git("rm", "-q", "AGENTS.md")
    repo.govbot("adopt", "--write")
    assert repo.status()["stated_in"] == [".claude/rules/a, b.md"] and repo.govbot("lint")


@pytest.mark.parametrize("text", [f"Background: INC-9.\n\n{WORDS}", f"{WORDS}\nSee INC-9."])
def test_notes_around_a_quote_are_kept(repo, text):
    assert state(start(repo, text=text)) == ([], "lower")
    edit(repo, "library code", "the library code")
    repo.govbot("adopt", "--write")
    assert text.replace("library code", "the library code") in repo.read()


def test_a_reversed_instruction_does_not_inherit_the_check(repo):
    edit(start(repo), "Never call", "Always call")
    assert "the opposite" in repo.govbot("adopt", "--write").err
    assert WORDS in repo.read() and state(repo) == (["reworded"], "keep")


def test_a_ban_does_not_come_back_under_a_heading_that_allows(repo):
    repo.write("AGENTS.md", "## Never\n\n- Push to main.\n- Use tabs.\n")
    repo.commit_rules(stated(text="Never: Push to main."), day=ago(9))
    repo.govbot("lower", SLUG)
    repo.commit()
    edit(repo, "Never", "Allowed")
    repo.govbot("restore", SLUG)
    assert repo.read("AGENTS.md") == "## Allowed\n\n- Use tabs.\n\n## Rules\n\n- Never: Push to main.\n"


def test_a_generated_copy_stays_generated_as_its_source_shrinks(repo):
    for path in (".rulesync/rules/a.md", ".claude/rules/a.md"):
        repo.write(path, "- Keep functions short.\n- Prefer plain words.\n- Write tests first.\n")
    for rule in repo.govbot("adopt", "--write", "--json").json["rules"]:
        repo.commit()
        repo.govbot("delete", rule["slug"])
    assert (repo.read(".rulesync/rules/a.md"), repo.read(".claude/rules/a.md").count("\n")) == ("", 3)


@pytest.mark.parametrize(
    "data",
    [b"caf\xe9\n", b"---\nauthor: @bob\ntitle: React: hooks\n---\n", b"---\npaths: [a\n---\n"],
)
def test_a_slip_in_an_instruction_file_fails_nothing(repo, data):
    start(repo).write("AGENTS.md", data + AGENTS.encode())
    assert repo.govbot("lint") and repo.govbot("adopt", "--write")
    assert "withheld" not in repo.status()["flags"]


def test_an_order_that_a_list_completes_is_adopted(repo):
    repo.write("AGENTS.md", "Never edit these files:\n- `a.lock`\n\nRun these before committing:\n- `make`\n")
    assert len(repo.govbot("adopt", "--json").json["rules"]) == 2


@pytest.mark.parametrize(("path", "check"), [("pkg/db/a.sql", "paths"), ("db/a.sql", "judgement")])
def test_no_check_is_suggested_that_looks_in_the_wrong_folder(repo, path, check):
    repo.write(path, "")
    repo.write("pkg/AGENTS.md", "- Never edit `db/`.\n")
    assert [rule["check"] for rule in repo.govbot("adopt", "--json").json["rules"]] == [check]


def test_new_refuses_words_that_are_tracked(repo):
    assert SLUG in start(repo).govbot("new", WORDS, status=2).err


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Only use `eval` when:\n- Nothing else works\n- The text is a constant\n", 1),
        ("-\xa0Keep\xa0functions short.\n-\xa0Write tests first.\n", 2),
        ("- **take_snapshot**: Use it to see the page.\n- **src/db**: Never edit it.\n", 1),
    ],
)
def test_what_is_adopted_goes_and_returns_whole(repo, text, count):
    repo.write("AGENTS.md", text)
    slugs = [rule["slug"] for rule in repo.govbot("adopt", "--write", "--json").json["rules"]]
    repo.commit()
    repo.govbot("delete", *slugs)
    assert len(slugs) == count and not any(
        word in repo.read("AGENTS.md") for word in ("Nothing", "Keep", "Never")
    )
    repo.commit()
    repo.govbot("restore", *slugs)
    assert repo.read("AGENTS.md") == text


SCOPED = ".claude/rules/a.md"


def adopt_scoped(repo, globs):
    repo.write(SCOPED, f"---\npaths: {globs}\n---\n- No `debugger`.\n")
    repo.govbot("adopt", "--write", "--owner", "@a")
    repo.commit(ago(9))
    return "forbidden/no-debugger"


@pytest.mark.parametrize(
    "files",
    [
        {SCOPED: "---\npaths: src/**, lib/**\n---\n- No `debugger`.\n"},
        {SCOPED: "", "AGENTS.md": "- No `debugger`.\n"},
    ],
)
def test_a_wider_scope_is_not_retired_on_the_old_check(repo, files):
    slug = adopt_scoped(repo, "src/**")
    for path, text in files.items():
        repo.write(path, text)
    assert "reworded" in repo.status(slug=slug)["flags"]
    repo.govbot("adopt", "--write")
    assert {"partial", "reworded"}.intersection(repo.status(slug=slug)["flags"]) == {"partial"}


def test_a_suggested_check_reads_globs_as_their_agent_does(repo):
    adopt_scoped(repo, "['!**/*.test.ts', 'web/**/*.@(ts|tsx)', '!**/*.spec.ts']")
    assert repo.govbot("test")
    repo.write("web/a.spec.ts", "debugger\n")
    assert "debugger" not in repo.govbot("check").out
    repo.write("web/a.tsx", "debugger\n")
    assert "web/a.tsx" in repo.govbot("check").out


def test_swapping_what_is_wanted_and_what_is_banned_is_a_reversal(repo):
    start(repo, "- Use `pnpm`, not `npm`.\n", text="Use `pnpm`, not `npm`.")
    edit(repo, "`pnpm`, not `npm`", "`npm`, not `pnpm`")
    assert "the opposite" in repo.govbot("adopt", "--write").err
