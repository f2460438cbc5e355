import re

import pytest

from govbot.instructions.adopt.naming import category_of, guards_harm
from govbot.instructions.adopt.suggest import suggest_check


@pytest.mark.parametrize(
    ("words", "caught", "spared"),
    [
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
        "Don't forget to use `console.log`.",
        "Do not run `make test` before finishing.",
        "Run `make fmt` before finishing.",
        "Run `make lint && make test` before finishing.",
        "When releasing, never edit `CHANGELOG.md`.",
    ],
)
def test_no_check_is_suggested_for_less_than_a_plain_sentence(words):
    assert suggest_check(words) == {"check": "judgement"}


@pytest.mark.parametrize(
    "words",
    [
        "Never edit `vendor/`, `*.lock` or `config/prod/**`.",
        "Use pnpm, not npm or yarn.",
        "Never run `rm -rf`.",
        "Don't use `--no-verify`.",
        "Never force-push.",
        "No `print` statements.",
        "Never call `.unwrap()` or `console.log`.",
    ],
)
def test_a_suggested_check_comes_with_cases_that_prove_it(repo, words):
    repo.write("AGENTS.md", f"- {words}\n")
    repo.write("web/AGENTS.md", f"- {words}\n")
    checked = [
        r["slug"]
        for r in repo.govbot("adopt", "--write", "--json").json["rules"]
        if r["check"] != "judgement"
    ]
    assert repo.govbot("test", "--mutate", "--json").json["proven"] == checked != []


@pytest.mark.parametrize(
    ("words", "category", "is_deterrent"),
    [
        ("Never commit secrets.", "forbidden", True),
        ("Do not push directly to main.", "forbidden", True),
        ("Never run migrations against production.", "forbidden", True),
        ("Never delete the backups.", "forbidden", True),
        ("Do not publish the package.", "forbidden", True),
        ("Ask before adding a dependency.", "approval", True),
        ("Never build with the release profile.", "forbidden", False),
        ("No `console.log` in production code.", "forbidden", False),
        ("Run the linter before you commit.", "done", False),
        ("Read CONTRIBUTING.md first.", "startup", False),
        ("If you are unsure, say so.", "uncertainty", False),
        ("Use assertions at the start of functions to check assumptions.", "convention", False),
    ],
)
def test_its_category_and_whether_it_guards_something_irreversible(words, category, is_deterrent):
    assert (category_of(words), guards_harm(words, category)) == (category, is_deterrent)
