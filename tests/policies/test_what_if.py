import pytest

from tests.policies.test_values import DECISION, POLICY, refunds
from tests.support.repo import ago, json_lines, rule

MORE = 'strict = true\nlands = ["NO"]\nsizes = [1]\nday = "2026-01-01"\n[eu]\nmost = 1.5\n'
LONG_LINES = rule("convention/short", "At most ${refunds.low}.", pattern="`^.{${refunds.low}}.`")


def decision(name, **record):
    return {"record": {"id": name, **record}, "declared": {}}


@pytest.fixture
def what_if(repo):
    repo.write(POLICY, refunds(more=MORE + DECISION))
    lines = [decision("a", a=100), decision("b", a=100.01), decision("c", a=150), decision("d", a=151)]
    repo.write("log.jsonl", json_lines([*lines, decision("e")]))
    return lambda *more, status=0: repo.govbot(
        "policy", "verify", "refunds", "log.jsonl", *more, status=status
    )


def test_the_decisions_that_would_change_are_counted_and_listed(repo, what_if):
    before = repo.read(POLICY)
    assert what_if("--set", "low=150").out.splitlines() == [
        "log.jsonl:2: b would change from HIGH to LOW",
        "log.jsonl:3: c would change from HIGH to LOW",
        "With refunds.low = 150 (now 100):",
        "2 of 5 decisions would change: 2 from HIGH to LOW.",
    ]
    found = what_if("--set", "refunds.low=99.99", "--json").json
    assert found["changes"] == [{"line": 1, "record_id": "a", "old": "LOW", "new": "HIGH"}]
    assert repo.read(POLICY) == before and not (repo.root / ".govbot").exists()


def test_a_bad_line_is_named_and_the_rest_are_tried(repo, what_if):
    repo.write("log.jsonl", "{\n\n" + json_lines([decision("a", a=120)]))
    ran = what_if("--set", "low=150", status=2)
    assert "log.jsonl:1:" in ran.err and "1 of 1 decision would change" in ran.out
    repo.write("log.jsonl", "")
    assert "no decisions" in what_if("--set", "low=150", status=1).out


@pytest.mark.parametrize(
    ("setting", "new"),
    [
        ("strict=False", False),
        ("lands=SE, 010", ["SE", "010"]),
        ('lands=["a,b"]', ["a,b"]),
        ("sizes=2,2.5", [2, 2.5]),
        ("day=7", "7"),
        ("eu.most=-2", -2),
    ],
)
def test_a_new_value_is_read_as_the_kind_that_the_old_one_is(what_if, setting, new):
    ran = what_if("--set", setting, "--json")
    assert ran.json["set"][0]["new"] == new and "The decision does not read" in ran.err


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("lwo=1", "There is no value called lwo. Did you mean low?"),
        ("version=2", "There is no value called version"),
        ("eu=2", "There is no value called eu"),
        ("low", "low has no new value"),
        ("low=abc", 'refunds.low is 100 now, so it needs a number, and not "abc"'),
        ("low=true", "needs a number"),
        ("low=nan", "needs a number"),
        ("strict=1", "needs true or false"),
        ('sizes=["a"]', "needs a number"),
        ("sizes=[1", "needs a list"),
    ],
)
def test_a_wrong_name_or_kind_is_refused(what_if, setting, message):
    assert message in what_if("--set", setting, status=2).err


@pytest.fixture
def history(repo):
    repo.write(POLICY, refunds(200, more='word = "x"\nspare = 1'))
    other = rule("forbidden/say", "No.", check="command", pattern="${refunds.word}")
    repo.commit_rules(LONG_LINES, rule(pattern="${refunds.word}!"), other, day=ago(9))
    for width in (150, 200, 201, 300):
        repo.write(f"{width}.txt", "x" * width + "\n")
        repo.commit(ago(5), f"Add {width}")
    return repo


def test_the_commits_that_would_change_are_listed_and_nothing_is_stored(history):
    def changes(setting):
        [found] = history.govbot("backtest", "--set", setting, "--json").json["rules"]
        return found["hit"], found["would_hit"], [(c["title"], c["would_fail"]) for c in found["changes"]]

    assert changes("refunds.low=160") == (2, 3, [("Add 200", True)])
    assert changes("refunds.low=300") == (2, 0, [("Add 300", False), ("Add 201", False)])
    text = history.govbot("backtest", "--set", "refunds.low=160", "--hits", "--last", 3).out
    assert "1 of 3 commits would get a different result" in text and "200.txt:1 xxx" in text
    assert not (history.root / ".govbot").exists() and not history.git("status", "--porcelain")


def test_it_says_what_it_could_not_try(history):
    assert "Cannot replay forbidden/say" in history.govbot("backtest", "--set", "refunds.word=y").out
    assert "none of the rules reads" in history.govbot("backtest", "--set", "refunds.spare=2").out
    for arguments, message in (
        (["low=1"], "Did you mean refunds.low?"),
        (["refunds.word=("], "forbidden/no-print cannot run"),
        (["refunds.low=1", "--set", "refunds.low=2"], "set twice"),
        (["refunds.low=1", "--save"], "cannot be saved"),
        (["refunds.low=1", "--sessions"], "only on commits"),
    ):
        assert message in history.govbot("backtest", "--set", *arguments, status=2).err
