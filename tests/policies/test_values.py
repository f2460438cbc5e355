import json
from decimal import Decimal

import pytest

from tests.support.repo import LOCK, ago, receipt, rule, span

POLICY = "policy/refunds.toml"
READER = rule(text="Escalate above ${refunds.low}.")
HEAD = 'version: 1\nowner: "@a"\n'
DECISION = '[decision]\ntest = "record.a <= policy.low"\nif_true = "LOW"\nif_false = "HIGH"\n'


def refunds(low=100, version="1", more=""):
    return f'version = "{version}"\nowner = "@acme/support"\nlow = {low}\n{more}'


def problems(repo, status):
    found = repo.govbot("lint", "--json", status=status).json["problems"]
    return [(problem["level"], problem["cause"]) for problem in found]


def shown(repo):
    return json.loads(repo.govbot("policy", "show", "refunds", "--json").out, parse_float=Decimal)


@pytest.mark.parametrize(
    ("ending", "text"),
    [
        ("toml", 'version = 1.10\nowner = "@a"\nlands = ["NO", "010"]\n[eu]\nmax = 0.10000000000000000001'),
        (
            "json",
            '{"version": 1.10, "owner": "@a", "lands": ["NO", "010"], "eu": {"max": 0.10000000000000000001}}',
        ),
        ("yaml", 'version: 1.10\nowner: "@a"\nlands: [NO, 010]\neu:\n  <<: {max: 0.10000000000000000001}'),
    ],
)
def test_every_format_gives_the_same_exact_values(repo, ending, text):
    repo.write(f"policy/refunds.{ending}", text)
    repo.commit()
    for view in (shown(repo), shown(repo)):  # the second comes from the cache
        assert view["version"] == "1.10"
        assert {value["name"]: value["value"] for value in view["values"]} == {
            "refunds.lands": ["NO", "010"],
            "refunds.eu.max": Decimal("0.10000000000000000001"),
        }


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("ending", "text", "cause"),
    [
        ("toml", "low = ", "does not parse"),
        ("toml", "low = nan", "low is NaN"),
        ("toml", "low = 1e999999", "ordinary number"),
        ("toml", '"a.b" = 1\n[a]\nb = 2', "refunds.a.b is set twice"),
        ("toml", "#" * 300_000, "over 256 KB"),
        ("json", '{"low": -Infinity}', "low is -Infinity"),
        ("json", '{"low": 1, "low": 2}', "low is set twice"),
        ("json", "[]", "a policy is a table"),
        ("json", '{"version": [1]}', "version is not a piece of text"),
        ("yaml", HEAD + "low: .inf", "low is Infinity"),
        ("yaml", HEAD + "low: 1\nlow: 2", "line 4 sets low a second time"),
        ("yaml", "owner: @acme/support", "in quotes"),
        ("yaml", HEAD + "low: !money 1", "has the tag"),
        ("yaml", HEAD + "low: &a [*a]", "does not parse"),
        ("yaml", HEAD + ALIASES, "aliases expand"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_policy_that_cannot_be_read_names_the_file_and_the_cause(repo, ending, text, cause):
    repo.write(f"policy/refunds.{ending}", text)
    message = repo.govbot("policy", "list", status=2).err
    assert message.startswith(f"policy/refunds.{ending}: ") and cause in message


def test_values_are_resolved_into_the_lock_with_their_version(repo):
    repo.write(POLICY, refunds(more='kept = ["a/**", "b"]\n[by_land]\nno = 1.50\nse = 2'))
    for path in ("a/one", "b", "c"):
        repo.write(path, "")
    text = "Up to ${refunds.low}, or ${refunds.by_land}."
    repo.commit_rules(rule(text=text, check="paths", pattern=None, paths="${refunds.kept}, c"))
    repo.govbot("lock")
    [locked] = json.loads(repo.read(LOCK))["rules"]
    assert locked["description"] == "Up to 100, or (no: 1.50, se: 2)."
    assert locked["arguments"]["paths"] == ["a/**", "b", "c"]
    assert locked["pinned"]["refunds.by_land.se"] == {"value": 2, "version": "1"}
    assert problems(repo, 0) == []


def test_an_argument_cannot_be_a_whole_table(repo):
    repo.write(POLICY, refunds(more="[by_land]\nno = 1"))
    repo.commit_rules(rule(pattern="${refunds.by_land}"))
    assert "Did you mean refunds.by_land.no?" in repo.govbot("lint", status=1).out


def test_what_is_missing_is_an_error_and_what_is_unread_a_warning(repo):
    repo.write("policy/refunds.yaml", "low:\nspare: 1")
    repo.commit_rules(READER)
    assert problems(repo, 1) == [
        ("error", "no policy holds the value refunds.low"),
        ("error", "this policy has no version"),
        ("error", "this policy has no owner"),
        ("error", "refunds.low has no setting"),
        ("warning", "nothing reads refunds.spare"),
    ]


def test_a_decision_reads_values_and_is_versioned_like_them(repo):
    repo.write(POLICY, refunds(more=DECISION))
    repo.commit_rules(rule())
    assert problems(repo, 0) == []
    repo.write(POLICY, refunds(more=DECISION.replace("<=", "<")))
    assert "refunds.decision.test changed" in problems(repo, 1)[0][1]
    repo.write(POLICY, refunds(version="2", more=DECISION.replace("<=", "=<")))
    assert "decision.test does not parse" in problems(repo, 2)[0][1]


def test_a_change_is_an_error_until_the_version_moves(repo):
    error = [("error", "refunds.low changed from 100 to 200 without a new version")]
    repo.write(POLICY, refunds())
    repo.commit_rules(READER)
    repo.write(POLICY, refunds(200))
    assert problems(repo, 1) == error
    repo.commit()
    repo.write(POLICY, refunds(200, more="# a later edit"))
    repo.commit()
    assert problems(repo, 1) == error
    repo.write(POLICY, refunds(200, "2"))
    repo.commit()
    assert problems(repo, 0) == []
    repo.write(POLICY, refunds(200, "1"))
    assert problems(repo, 1) == error


def test_a_change_is_in_the_history_and_restarts_only_its_readers(repo):
    repo.write(POLICY, refunds())
    repo.commit_rules(READER, rule("forbidden/other", "Other."), day=ago(100))
    repo.write(POLICY, refunds(250, "2"))
    commit = repo.commit(ago(10))
    slugs = ["forbidden/no-print", "forbidden/other"]
    repo.ingest(receipt(day, *slugs, fail=slugs[:1] * (day == ago(20))) for day in span(ago(29), ago(0)))
    assert [repo.status(slug=slug)["quiet_days"] for slug in slugs] == [10, 30]
    facts = repo.govbot("show", slugs[0]).out
    assert "refunds.low = 250 (version 2)" in facts
    assert "1 violation in 19 runs before, 0 violations in 10 runs after" in facts
    history = repo.govbot("policy", "show", "refunds").out
    assert f"{ago(10)}  low changed from 100 to 250 in version 2  Tester {commit[:10]}" in history
    assert f"read by forbidden/no-print; last changed {ago(10)}" in repo.govbot("policy", "list").out
    [listed] = repo.govbot("policy", "list", "--json").json["policies"]
    assert (listed["owner"], listed["rules"]) == ("@acme/support", slugs[:1])


def test_a_repository_with_no_policies_says_where_they_go(repo):
    assert "policy/" in repo.govbot("policy", "list").out
