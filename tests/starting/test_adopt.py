import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from govbot.core.adoption.adopt import Origin, adopt
from govbot.core.adoption.sources import POINTER, Source
from govbot.core.adoption.suggest import suggest_check
from govbot.core.rulefile.compile import compile_rules
from govbot.model.settings import Settings
from tests.support.repo import LOCK, RULES, TODAY, ago, rule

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


def adopted(repo, text, *arguments, path="AGENTS.md"):
    repo.write(path, text)
    repo.govbot("adopt", path, "--write", *arguments)
    return {
        one.slug: one for one in compile_rules({RULES: (repo.root / RULES).read_bytes()}, Settings()).rules
    }


def test_instructions_move_and_descriptions_stay(repo):
    rules = adopted(repo, AGENTS, "--owner", "@acme/shop")
    assert {slug: one.check for slug, one in rules.items()} == {
        "forbidden/no-edit-release": "paths",
        "forbidden/no-npm": "command",
        "done/run-make-lint-before-finishing": "run",
        "forbidden/no-console-log": "added_lines",
        "done/prefer-small-functions": "judgement",
        "approval/adding-dependency": "judgement",
    }
    assert {(one.severity, one.owner) for one in rules.values()} == {("warn", "@acme/shop")}
    assert rules["done/prefer-small-functions"].description == (
        "Prefer small functions, as [the guide](../guide/style.md)\nexplains.\n- Twenty lines is plenty."
    )
    assert rules["approval/adding-dependency"].description == "**Ask first:** Adding a dependency"
    described = AGENTS[len("# Shop\n\n") : AGENTS.index("\n## Working here")]
    assert repo.read("AGENTS.md") == f"# Shop\n\n{POINTER} [{RULES}]({RULES}).\n\n{described}"
    assert repo.govbot("lint").out.startswith("0 errors, 0 warnings")


def test_it_only_shows_a_diff_until_told_to_write_and_then_adds_nothing(repo):
    repo.write("AGENTS.md", AGENTS)
    repo.commit()
    assert "-- Use pnpm, not npm.\n" in repo.govbot("adopt").out
    assert repo.git("status", "--porcelain") == ""
    repo.govbot("adopt", "--write")
    repo.commit()
    assert repo.govbot("adopt", "--write", "--json").json["rules"] == []
    assert repo.git("status", "--porcelain") == ""


def test_a_rule_dates_from_its_line_and_gets_a_full_first_term(repo):
    repo.write(".github/CODEOWNERS", "* @acme/all\n")
    repo.write("AGENTS.md", "- Keep commits small.\n")
    repo.commit(ago(400))
    repo.write("AGENTS.md", "- Keep commits small.\n- Write clear names.\n")
    repo.commit(ago(30))
    repo.govbot("adopt", "--write")
    found = [(s["created_at"], s["expires_at"], s["owner"], s["due"]) for s in repo.statuses().values()]
    assert sorted(found) == [(str(ago(days)), str(ago(-90)), "@acme/all", False) for days in (400, 30)]
    assert set(re.findall(r"(?m)^- (\w+):", repo.read())) == {"severity", "check", "created_at", "expires_at"}


def test_suggested_checks_catch_what_their_sentences_forbid(repo):
    adopted(repo, "- Never edit `vendor/`.\n- No `console.log`.\n")
    repo.commit()
    repo.write("notes.md", "We use no console.log here.\n")
    repo.write("app.js", "consoleXlog()\n")
    assert not any(r["result"] == "fail" for r in repo.govbot("check", "--json").json.get("reasons", []))
    repo.write("vendor/a.js", "console.log(1)\n")
    assert [r["result"] for r in repo.govbot("check", "--json").json["reasons"]] == ["fail", "fail"]


@pytest.mark.parametrize(
    ("words", "caught", "spared"),
    [
        ("Use pnpm, not npm", "npm install", "pnpm install"),
        ("ONLY use uv, NEVER pip", "pip install x", "uv pip install x"),
        ("Never run `git push --force`", "git push --force", "git push --force-with-lease"),
        ("Don't use `--no-verify`.", "git commit --no-verify", "git commit"),
        ("**Never** force-push", "git push origin -f", "git push origin fix-f"),
        ("No `print` statements. Use `log.info` instead.", "print(1)", "pprint(1)"),
        ("Never call `.unwrap()`", "x.unwrap()", "x.unwrap_or(0)"),
    ],
)
def test_a_suggested_pattern(words, caught, spared):
    pattern = suggest_check(words)["pattern"]
    assert re.search(pattern, caught)
    assert not re.search(pattern, spared)


@pytest.mark.parametrize(
    "words",
    [
        "Never edit `pnpm-lock.yaml` by hand.",
        "Never edit `db/schema.sql` without asking.",
        "Never edit `a.json`. Always keep commits small.",
        "Never edit `a.json`; small fixes are fine.",
        "Never change `Client`.",
        "No `console.log` (in production code).",
        "No `any`.",
        "Use `pytest -x`, not `pytest`.",
        "Don't forget to use `console.log`.",
        "Do not run `make test` before finishing.",
        "Run `make fmt` before finishing.",
        "Run `make lint && make test` before finishing.",
        "When releasing, never edit `CHANGELOG.md`.",
    ],
)
def test_no_check_is_suggested_for_less_than_a_plain_sentence(words):
    assert suggest_check(words) == {"check": "judgement"}


def test_a_heading_keeps_its_hold_on_the_words_below_it(repo):
    text = (
        "## Don'ts\n\nPush to main.\n\n### Tools\n\n- Use `npm`\n\n## When releasing\n\n- Never edit `a/`\n"
    )
    push, npm, edit = adopted(repo, text).values()
    assert (push.slug, push.description) == ("forbidden/no-push-main", "Don'ts: Push to main.")
    assert (npm.slug, npm.check) == ("forbidden/no-npm", "command")
    assert (edit.check, edit.notes) == ("judgement", {"section": "When releasing"})


def test_words_that_look_like_fields_stay_words(repo):
    text = "- Severity: block, always.\n- Owner: @nobody must approve.\n- Be brief.\n  - check: run\n"
    rules = adopted(repo, text, "--every-bullet").values()
    assert [(one.severity, one.owner, one.check) for one in rules] == [("warn", None, "judgement")] * 3
    assert "Owner: @nobody must approve." in repo.read()


def test_words_that_cannot_be_a_rule_stay_where_they_are(repo):
    repo.write("CLAUDE.md", "- Never log `${process.env}`.\n- Follow @docs/style.md\n- Keep it short.\n")
    assert "CLAUDE.md:1: this instruction stays" in repo.govbot("adopt", "--write").err
    left = "- Never log `${process.env}`.\n- Follow @docs/style.md\n"
    assert repo.read("CLAUDE.md") == f"{POINTER} @{RULES}\n\n{left}"


def test_each_agents_file_is_adopted_once_and_keeps_its_scope(repo):
    repo.commit_rules(rule())
    repo.govbot("lock")
    front_matter = "---\ndescription: Web\nglobs: web/*.{ts,tsx}\nalwaysApply: false\n---\n"
    repo.write("AGENTS.md", "- Keep commits small.\n- Never print.\n")
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repo.write(".github/copilot-instructions.md", "## Git\n\nKeep commits small\n")
    repo.write(".cursor/rules/web.mdc", f"{front_matter}- No `console.log`\n")
    done = repo.govbot("adopt", "--write", "--json").json
    assert (len(done["rules"]), done["repeated"]) == (2, 2)
    assert repo.read(".cursor/rules/web.mdc") == f"{front_matter}\n{POINTER} @{RULES}\n"
    assert f"(../{RULES})" in repo.read(".github/copilot-instructions.md")
    locked = {one["slug"]: one for one in json.loads(repo.read(LOCK))["rules"]}
    assert locked["forbidden/no-console-log"]["arguments"]["in"] == ["web/*.ts", "web/*.tsx"]
    repo.govbot("lock", "--check")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_gives_the_same_rules_and_stays_as_it_was_saved(repo, encoding):
    clean = adopted(repo, AGENTS)
    left = repo.read("AGENTS.md")
    (repo.root / RULES).unlink()
    assert adopted(repo, AGENTS.replace("\n", "\r\n").encode(encoding)) == clean
    assert (repo.root / "AGENTS.md").read_bytes() == left.replace("\n", "\r\n").encode(encoding)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("none.md", "not a file"),
        ("../outside.md", "outside this repository"),
        (RULES, "the rule file itself"),
    ],
)
def test_a_wrong_file_is_refused(repo, path, cause):
    repo.commit_rules(rule())
    repo.write("../outside.md", "- Keep it short.\n")
    assert cause in repo.govbot("adopt", path, "--write", status=2).err


def test_nothing_moves_into_a_rule_file_that_would_hide_it(repo):
    repo.commit_rules(rule(), "```\n")
    repo.write("AGENTS.md", AGENTS)
    assert "would hide" in repo.govbot("adopt", "--write", status=2).err
    assert repo.read("AGENTS.md") == AGENTS


PIECES = (
    "## Part{n}|### Never|Never:|Words{n} describe.|Always keep{n} it.|You must do this{n}:|"
    "- Never edit `f{n}.md`|- severity: block{n} must|  - owner: @who{n}|1. Use step{n}|- thing{n}|"
    "```\ncode{n}\n```|  ## forbidden/x{n}|<!-- note{n} -->|> Never quote{n}|---|||  more{n}"
)


@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=14))
def test_no_word_is_lost_and_no_rule_is_misread(pieces):
    text = "".join(f"{piece.format(n=n)}\n" for n, piece in enumerate(pieces))
    done = adopt([Origin(Source("AGENTS.md", text.encode()), {}, None)], {}, Settings(), TODAY)
    files = {"AGENTS.md": text.encode()} | done.edits
    numbered = re.compile(r"[a-zA-Z]+\d+")
    assert set(numbered.findall(text)) <= set(numbered.findall(b"".join(files.values()).decode()))
    rules = compile_rules(files, Settings())
    assert not rules.problems
    assert [(r.slug, r.severity, r.owner) for r in rules.rules] == [
        (r.slug, "warn", None) for r in done.rules
    ]
    again = adopt([Origin(Source("AGENTS.md", files["AGENTS.md"]), {}, None)], files, Settings(), TODAY)
    assert again.rules == []
