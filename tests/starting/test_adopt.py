import pytest

from govbot.rules.compile import compile_rules
from govbot.work_tree import WorkTree
from tests.support.repo import RULES, TODAY, ago, rule

AGENTS = """# Shop

The shop sells things. It is written in TypeScript.

## Layout

- `src/` holds the code.
- Test files live in `tests/`.

## Working here

- Never edit `scripts/release.sh`.
- Use pnpm, not npm.
- Run `make lint` before finishing.
- No `console.log`.
- Prefer small functions, as [the guide](guide/style.md)
  explains.
  - Twenty lines is plenty.

**Ask first:**

- Adding a dependency
"""


def entries(repo):
    work_tree = WorkTree(repo.root)
    return {one.slug: one for one in compile_rules(work_tree.files(), work_tree.settings).rules}


def adopted(repo, text, *arguments, path="AGENTS.md"):
    file = repo.write(path, text)
    before = file.read_bytes()
    repo.govbot("adopt", "--write", *arguments)
    assert file.read_bytes() == before
    return entries(repo)


def test_each_instruction_gets_an_entry_and_descriptions_get_none(repo):
    rules = adopted(repo, AGENTS, "--owner", "@acme/shop")
    assert {slug: one.check for slug, one in rules.items()} == {
        "forbidden/no-edit-release": "paths",
        "forbidden/no-npm": "command",
        "done/run-make-lint-before-finishing": "run",
        "forbidden/no-console-log": "added_lines",
        "convention/prefer-small-functions": "judgement",
        "approval/adding-dependency": "judgement",
    }
    assert {(r.stated_in, r.severity, r.owner) for r in rules.values()} == {
        (("AGENTS.md",), "warn", "@acme/shop")
    }
    assert [slug for slug in rules if rules[slug].deterrent] == [
        "forbidden/no-edit-release",
        "approval/adding-dependency",
    ]
    assert rules["convention/prefer-small-functions"].description == (
        "Prefer small functions, as [the guide](guide/style.md)\nexplains.\n- Twenty lines is plenty."
    )
    assert rules["approval/adding-dependency"].description == "**Ask first:** Adding a dependency"
    assert repo.govbot("lint").out.startswith("0 errors, 0 warnings")


def test_it_only_shows_a_diff_until_told_to_write_and_then_adds_nothing(repo):
    repo.write("AGENTS.md", AGENTS)
    repo.commit()
    assert "+Use pnpm, not npm.\n" in repo.govbot("adopt").out
    assert repo.git("status", "--porcelain", "--ignored") == ""
    repo.govbot("adopt", "--write")
    repo.commit()
    assert repo.govbot("adopt", "--write", "--json").json["rules"] == []
    assert repo.git("status", "--porcelain") == ""


def test_a_rule_is_as_old_as_its_instruction_through_rewording_and_moves(repo):
    repo.git("config", "blame.ignoreRevsFile", "missing")
    repo.write("CLAUDE.md", "- Never edit `vendor/`.\n- Keep commits small.\n")
    repo.commit(ago(420))
    repo.git("mv", "CLAUDE.md", "AGENTS.md")
    repo.commit(ago(100))
    text = (
        "## Git\n\n* Keep your commits\n  small.\n\n## Code\n\n* Do not touch "
        "`vendor/`.\n* Write clear names.\n"
    )
    repo.write("AGENTS.md", text)
    repo.commit(ago(7))
    assert [one.created_at for one in adopted(repo, text).values()] == [ago(420), ago(420), ago(7)]


def test_first_terms_end_a_section_at_a_time_oldest_first(repo):
    text = ""
    for days, name in ((300, "Git"), (200, "Code"), (100, "Tests")):
        text = f"## {name}\n\n- Keep {name} tidy.\n- Explain {name} choices.\n\n{text}"
        repo.write("AGENTS.md", text)
        repo.commit(ago(days))
    assert [(one.expires_at - TODAY).days for one in adopted(repo, text).values()] == [90, 90, 60, 60, 30, 30]


def test_suggested_checks_catch_what_their_sentences_forbid_and_not_the_sentences(repo):
    repo.commit()
    adopted(repo, "- Never edit `vendor/`.\n- No `console.log`.\n", path=".cursorrules")
    repo.write("notes.md", "We use no console.log here.\n")
    repo.write("app.js", "consoleXlog()\n")
    assert not any(r["result"] == "fail" for r in repo.govbot("check", "--json").json.get("reasons", []))
    repo.write("vendor/a.js", "console.log(1)\n")
    assert [r["result"] for r in repo.govbot("check", "--json").json["reasons"]] == ["fail", "fail"]


def test_a_heading_keeps_its_hold_on_the_words_below_it(repo):
    text = (
        "## Don'ts\n\nPush to main.\n\n### Tools\n\n- Use `npm`\n\n## When releasing\n\n- Never edit `a/`\n"
    )
    push, npm, edit = adopted(repo, text).values()
    assert (push.slug, push.description) == ("forbidden/no-push-main", "Don'ts: Push to main.")
    assert (npm.slug, npm.check) == ("forbidden/no-npm", "command")
    assert (edit.check, edit.notes) == ("judgement", {"section": "When releasing"})


def test_a_list_is_many_instructions_a_procedure_one_and_pasted_docs_none(repo):
    bullets = "".join(f"- Keep part {n} simple.\n" for n in range(9))
    steps = "## Releasing\n\n1. Update the version.\n2. Run the tests.\n3. Tag it.\n"
    docs = "<api_docs>\n## Setup\n\n- Set `timeout` to 2.0-3.0\n- Use a key.\n</api_docs>\n"
    rules = adopted(
        repo, f"<rules>\nRun the checks first. In particular:\n{bullets}</rules>\n\n{steps}\n{docs}"
    )
    assert [one.description for one in rules.values()][:9] == bullets.replace("- ", "").splitlines()
    assert list(rules)[9:] == ["convention/releasing"]


def test_words_that_look_like_fields_or_pinned_values_stay_words(repo):
    text = (
        "- Severity: block, always.\n- Owner: @nobody must approve.\n- Be brief.\n  - check: "
        "run\n- Never log `${a.env}`.\n"
    )
    rules = adopted(repo, text, "--every-bullet").values()
    assert [(one.severity, one.owner, one.check) for one in rules] == [("warn", None, "judgement")] * 4
    assert [one["flags"] for one in repo.statuses().values()] == [["unmeasured", "unowned"]] * 4
    repo.govbot("lint")


def test_every_file_that_an_agent_loads_is_found_at_any_depth(repo):
    loaded = [
        *("AGENTS.override.md", "GEMINI.md", ".cursorrules", ".claude/CLAUDE.md", ".claude/rules/a/b.md"),
        *("a/b/c/AGENTS.md", "web/.cursor/rules/x/y.mdc", ".github/copilot-instructions.md", "docs/deep.md"),
        *(".github/instructions/go.instructions.md", "docs/style.md", "shared/one.md", "handbook.md"),
    ]
    others = ["README.md", "docs/other.md", "docs/quoted.md", "build/AGENTS.md", "fixtures/AGENTS.md"]
    for number, path in enumerate(loaded + others):
        repo.write(path, f"# Title\n\n## Agents\n\n- Keep thing{number} small.\n")
    repo.write("CLAUDE.md", "See @docs/style.md and @README.md, but not `@docs/quoted.md`.\n")
    repo.write("docs/style.md", "@deep.md\n\n- Keep style plain.\n\n## Old\n\n- Use tabs.\n")
    repo.write("handbook.md", "## Agents\n\n- Be kind.\n\n## People\n\n- Be on time.\n")
    repo.write(".gitignore", "build/\n")
    (repo.root / "web/.claude").mkdir()
    (repo.root / "web/.claude/rules").symlink_to("../../shared")
    repo.write(
        "govbot.toml",
        '[instructions]\ninclude = ["handbook.md#Agents"]\nignore = ["fixtures/", "docs/style.md#Old"]\n',
    )
    found = repo.govbot("adopt", "--json").json["rules"]
    assert sorted(one["path"] for one in found) == sorted(loaded)
    assert [one["path"] for one in repo.govbot("adopt", "a", "--json").json["rules"]] == ["a/b/c/AGENTS.md"]


def test_copies_are_one_rule_and_each_file_keeps_its_scope(repo):
    repo.commit_rules(rule())
    repo.govbot("lock")
    repo.write("AGENTS.md", "- Keep commits small.\n")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.write(".github/copilot-instructions.md", "## Git\n\nKeep commits small\n")
    repo.write(".cursor/rules/web.mdc", "---\n# web only\nglobs: app/[id]/**\n---\n- No `console.log`\n")
    repo.write(".cursor/rules/manual.mdc", "---\nalwaysApply: false\n---\n- No `alert()`\n")
    repo.commit()
    assert repo.govbot("adopt", "--write", "--json").json["repeated"] == 1
    rules = entries(repo)
    assert rules["convention/keep-commits-small"].stated_in == (
        "AGENTS.md",
        ".github/copilot-instructions.md",
    )
    assert rules["forbidden/no-alert"].check == "judgement"
    repo.govbot("lock", "--check")
    for folder in ("app/i", "app/[id]"):
        repo.write(f"{folder}/a.js", "console.log(1)\n")
    assert [one["detail"] for one in repo.govbot("check", "--json").json["reasons"]] == ["app/[id]/a.js:1"]


def test_a_nested_file_s_rules_have_a_file_and_an_owner_of_their_own(repo):
    repo.write("CODEOWNERS", "* @acme/all\n/packages/api/ @acme/api\n")
    for folder in ("", "packages/api/", "packages/web/"):
        repo.write(f"{folder}AGENTS.md", "- Never edit `vendor/`.\n")
    repo.govbot("init", "--owner", "@me")
    repo.govbot("adopt", "--write")
    assert {one["stated_in"][0]: one["owner"] for one in repo.statuses().values()} == {
        "AGENTS.md": "@me",
        "packages/api/AGENTS.md": "@acme/api",
        "packages/web/AGENTS.md": "@me",
    }
    assert "- paths: packages/api/vendor/\n" in repo.read("docs/agent-rules.packages-api.md")


@pytest.mark.parametrize(
    "text",
    [
        "<!-- Generated by a tool. DO NOT EDIT. -->\n\n- Use tabs.\n",
        "# Rules\n\n> This file is auto-generated from the wiki.\n\n- Use tabs.\n",
        "<!-- BEGIN:nextjs-agent-rules -->\n- Use tabs.\n<!-- END:nextjs-agent-rules -->\n",
        "<!-- nx configuration start-->\n\n- Use tabs.\n\n<!-- nx configuration end-->\n",
    ],
)
def test_generated_text_is_left_alone_and_named(repo, text):
    repo.write("AGENTS.md", text)
    repo.write(
        "CLAUDE.md",
        "Do not edit generated files.\n\n<!-- prettier-ignore-start -->\n- Be "
        "kind.\n<!-- prettier-ignore-end -->\n",
    )
    assert "left alone" in repo.govbot("adopt", "--write").err
    assert [one.stated_in for one in entries(repo).values()] == [("CLAUDE.md",)] * 2


def test_a_generated_file_s_source_is_tracked_and_its_copy_keeps_the_rule_stated(repo):
    for path in (".rulesync/rules/main.md", "AGENTS.md"):
        repo.write(path, "- Never edit `vendor/`.\n- Be kind.\n- Be brief.\n")
    assert ".rulesync/rules/main.md" in repo.govbot("adopt", "--write").err
    repo.commit()
    assert "Run the tool that writes AGENTS.md" in repo.govbot("lower", "forbidden/no-edit-vendor").err
    assert "vendor" in repo.read("AGENTS.md") and "vendor" not in repo.read(".rulesync/rules/main.md")
    assert not repo.status(slug="forbidden/no-edit-vendor")["withheld_since"]
    repo.write("AGENTS.md", repo.read(".rulesync/rules/main.md"))
    assert repo.status(slug="forbidden/no-edit-vendor")["withheld_since"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_gives_the_same_rules(repo, encoding):
    clean = adopted(repo, AGENTS)
    (repo.root / RULES).unlink()
    assert adopted(repo, AGENTS.replace("\n", "\r\n").encode(encoding)) == clean


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("none.md", "no file or folder"),
        ("../outside.md", "outside this repository"),
        (RULES, "govbot's own file"),
        ("app.py", "not Markdown"),
        ("private.md", "git ignores"),
        ("binary.md", "not text"),
        ("large.md", "over 1 MB"),
        ("broken.mdc", "not YAML"),
    ],
)
def test_a_wrong_file_is_refused(repo, path, cause):
    files = {
        ".gitignore": "private.md",
        "binary.md": b"PNG-\0\0",
        "large.md": "x" * 2**21,
        "broken.mdc": '---\na: "b\n---\n',
    }
    for name, content in (
        dict.fromkeys(["../outside.md", "app.py", "private.md"], "- Be brief.\n") | files
    ).items():
        repo.write(name, content)
    repo.commit_rules(rule())
    assert cause in repo.govbot("adopt", path, "--write", status=2).err
    assert repo.git("status", "--porcelain") == ""


def test_nothing_is_added_to_a_rule_file_that_would_hide_it(repo):
    repo.commit_rules(rule(), "```\n")
    repo.write("AGENTS.md", AGENTS)
    assert "would hide" in repo.govbot("adopt", "--write", status=2).err


def test_an_existing_rule_gets_stated_in_once_its_words_are_back(repo):
    guide = rule("done/guide", "Follow [the guide](../guide.md).", check="judgement", pattern=None)
    repo.commit_rules(rule(), guide, rule("done/other", "Stated nowhere."), day=ago(100))
    rules = adopted(repo, "We have a logger. Never print.\n\n- Follow [the guide](guide.md).\n")
    assert [one.stated_in for one in rules.values()] == [("AGENTS.md",), ("AGENTS.md",), ()]
    assert (repo.status()["created_at"], repo.status()["flags"]) == (str(ago(100)), ["unobserved"])
