import pytest

from tests.support.repo import RULES, rule

WORDS = "Leave the vendored code alone."


def test_flags_write_a_rule_that_works_and_keep_the_lock_fresh(repo):
    repo.commit_rules(rule())
    repo.govbot("lock")
    before = repo.read()
    flags = (
        "--slug",
        "forbidden/vendor",
        "--severity",
        "block",
        "--check",
        "paths",
        "--set",
        "paths=vendor/",
    )
    repo.govbot("new", WORDS, *flags)
    added = (
        f"## forbidden/vendor\n- stated_in: AGENTS.md\n- severity: block\n- check: "
        f"paths\n- paths: vendor/\n\n{WORDS}\n"
    )
    added = f"<!-- prettier-ignore-start -->\n\n{added}\n<!-- prettier-ignore-end -->\n"
    assert (repo.read(), repo.read("AGENTS.md")) == (before + added, f"- {WORDS}\n")
    repo.govbot("lock", "--check")
    repo.commit()
    repo.write("vendor/a.c", "")
    repo.govbot("check", status=1)


def test_questions_lead_to_a_check_and_its_arguments(repo):
    typed = f"{WORDS}\n" + "y\n" * 5 + "added_lines\n^TODO  `x` \n"
    made = repo.govbot("new", "--json", stdin=typed.encode()).json
    assert (made["layer"], made["rule"]["arguments"]) == ("deterministic rule", {"pattern": "^TODO  `x`"})


def test_a_plain_sentence_needs_no_flags(repo):
    assert repo.govbot("new", "Never edit `vendor/`.", "--json").json["rule"]["check"] == "paths"


@pytest.mark.parametrize(
    ("flags", "placement", "layer", "check"),
    [
        ([], "a model's or a person's judgement", "human acceptance", "judgement"),
        (["--set", "judge=./judge"], "a model's or a person's judgement", "model judgement", "judgement"),
        (["--not-known-consequence"], "escalate", "human acceptance", "judgement"),
        (["--not-known-consequence", "--set", "paths=vendor/"], "escalate", "human acceptance", "approved"),
        (["--check", "run", "--set", "run=make test"], "a deterministic check", "validator", "run"),
    ],
)
def test_the_answers_choose_the_layer(repo, flags, placement, layer, check):
    made = repo.govbot("new", WORDS, "--json", *flags).json
    assert (made["placement"], made["rule"]["check"]) == (placement, check)
    assert layer in repo.govbot("show", made["rule"]["slug"]).out


@pytest.mark.parametrize(
    ("answers", "placement"),
    [("n", "a versioned task contract"), ("yn", "instrument first"), ("yyyyn", "still only an intent")],
)
def test_what_is_not_yet_a_rule_is_not_written(repo, answers, placement):
    typed = "".join(f"{line}\n" for line in (WORDS, *answers))
    assert placement in repo.govbot("new", stdin=typed.encode(), status=1).out
    assert not (repo.root / RULES).exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--check", "paths"], "needs `paths`"),
        (["--check", "command", "--set", "pattern=("], "not a regular expression"),
        (["--check", "command", "--set", "pattern=a\n- owner: @b"], "line break"),
        (["--check", "paths", "--not-decidable"], "no program can decide"),
        (["--decidable"], "needs a check"),
        (["--slug", "forbidden/no-print"], "already a rule"),
        (["--slug", "done/a: b"], "cannot be a slug"),
        (["--category", "forbiden"], "Did you mean forbidden?"),
        (["--set", "expires_at=03/04/2027"], "ambiguous"),
    ],
)
def test_a_rule_that_would_not_work_is_refused(repo, flags, cause):
    repo.commit_rules(rule())
    assert cause in repo.govbot("new", WORDS, *flags, status=2).err
    assert repo.git("status", "--porcelain") == ""


def test_the_sentence_goes_in_the_file_named_with_real_values_and_its_cases_come_too(repo):
    repo.write("policy/limits.toml", 'version = "1"\nowner = "@a"\nlines = 40\n')
    repo.write("api/AGENTS.md", "## Never\n\n- guess\n")
    repo.govbot("new", "Keep functions under ${limits.lines} lines.", "--in", "api/AGENTS.md")
    repo.govbot("new", "Never edit `vendor/`.", "--in", "api/AGENTS.md")
    added = "## Rules\n\n- Keep functions under 40 lines.\n- Never edit `vendor/`.\n"
    assert repo.read("api/AGENTS.md") == f"## Never\n\n- guess\n\n{added}"
    assert "${limits.lines}" in repo.read("docs/agent-rules.api.md")
    assert "- paths: api/vendor/" in repo.read("docs/agent-rules.api.md")
    assert repo.govbot("test", "--mutate", "--json").json["proven"] == ["forbidden/no-edit-vendor"]
