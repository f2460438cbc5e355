"""`govbot test`."""

import pytest

from tests.checks.support import SLUG, block, receipts
from tests.support.repo import RULES, ago

CASES = f"docs/agent-rules.cases/{SLUG}.toml"


def case(kind, body):
    return f'[[case]]\nkind = "{kind}"\n{body}\n'


def command(kind, line):
    return case(kind, f'command = "{line}"')


def test_a_passed_self_test_is_proof_but_no_run(repo):
    repo.commit_rules(block("command", pattern="^npm"), day=ago(5))
    repo.write(CASES, command("must_fail", "npm i") + command("must_pass", "ls") + command("uncertain", "'"))
    assert "1 rule proven" in repo.govbot("test").out
    repo.govbot("ingest", ".govbot/receipts")
    status = repo.status(slug=SLUG)
    assert (status["can_fire"], status["runs_90d"], status["violations_90d"]) == (True, 0, 0)


def test_each_kind_of_mistake_is_counted_apart_and_breaks_the_rule(repo):
    repo.commit_rules(block("command", pattern="^npm"), block("nowhere", "done/x"), day=ago(5))
    cases = [("bypass", "npx x"), ("must_fail", "yarn"), ("must_pass", "npm -v"), ("must_fail", "'")]
    repo.write(CASES, "".join(command(*one) for one in cases))
    repo.write("docs/agent-rules.cases/done/x.toml", case("must_fail", ""))
    found = repo.govbot("test", "--json", status=1).json
    assert [found[key] for key in ("false_acceptances", "false_rejections", "errors", "abstentions")] == [
        2,
        1,
        1,
        1,
    ]
    for status in repo.statuses().values():
        assert "broken" in status["flags"]
        assert status["violations_90d"] == 0


def test_without_a_case_that_fires_nothing_is_proven(repo):
    repo.commit_rules(block("command", pattern="^npm"))
    assert "No case ran" in repo.govbot("test", status=1).out
    repo.write(CASES, command("must_pass", "ls"))
    assert repo.govbot("test", "--json").json["unproven"] == [SLUG]
    assert receipts(repo) == []


def test_mutation_finds_the_argument_that_no_case_pins(repo):
    repo.commit_rules(block("paths", paths="prod/, *.pem", except_="*.md"))
    cases = case("bypass", 'files = {"prod/a" = ""}\nlinks = {"b" = "prod"}\nwrite = {"x/../b/a" = "x"}')
    cases += case("must_pass", 'write = {"prod/a.md" = "x"}')
    repo.write(CASES, cases)
    found = repo.govbot("test", "--mutate", "--json", status=1).json
    assert (found["mutants"], found["survivors"]) == (3, [{"rule": SLUG, "change": "`paths` lacks *.pem"}])
    repo.write(CASES, cases + case("bypass", 'files = {"a.pem" = "x"}\nrename = {"a.pem" = "a.txt"}'))
    assert "noticed 3 of 3" in repo.govbot("test", "--mutate").out


def test_cases_really_run_but_away_from_the_work_tree(repo):
    repo.write("check.sh", "touch ran; ! grep -q bad data")
    repo.write("data", "good")
    repo.commit_rules(block("run", run="sh check.sh"), block("fresh_file", "done/x", path="s", max_age="1h"))
    repo.write(CASES, case("must_fail", 'write = {data = "bad"}') + case("must_pass", ""))
    stale = case("stale_source", 'files = {s = ""}\nages = {s = "2h"}') + case(
        "must_pass", 'files = {s = ""}'
    )
    repo.write("docs/agent-rules.cases/done/x.toml", stale)
    repo.commit()
    assert repo.govbot("test", "--mutate", "--json").json["proven"] == [SLUG, "done/x"]
    assert not repo.git("status", "--porcelain")


@pytest.mark.parametrize(
    ("path", "text", "words"),
    [
        (CASES, case("must_fail", 'comand = "x"'), "Did you mean command?"),
        (CASES, case("fails", ""), "kind"),
        (CASES, case("must_fail", 'files = {"../x" = ""}'), "outside the repository"),
        ("docs/agent-rules.cases/old.toml", "", "belongs to no rule"),
    ],
)
def test_bad_cases_are_bad_input_and_not_a_broken_rule(repo, path, text, words):
    repo.write(RULES, block("command", pattern="^npm"))
    repo.write(path, text)
    assert words in repo.govbot("test", status=2).err
    assert receipts(repo) == []
