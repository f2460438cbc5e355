"""The checks that run a command or read a file."""

import json
import os
import time
from hashlib import sha256

import pytest

from tests.checks.support import block, reason, receipts, result
from tests.support.repo import json_lines


@pytest.mark.parametrize(
    ("run", "expected", "detail"),
    [
        ("true", "pass", None),
        ("sh -c 'echo secret; exit 3'", "fail", "exit 3"),
        ("no-such-program", "error", "cannot start"),
        ("sh -c 'sleep 60 & wait'", "error", "timed out"),
        ("false || true", "error", "bad arguments"),
        ("test $(true)x = x", "fail", "exit 1"),
    ],
)
def test_run(repo, run, expected, detail):
    repo.commit_rules(block("run", run=run, timeout="0.3s" if "sleep" in run else None))
    found = reason(repo)
    assert (found["result"], found.get("detail")) == (expected, detail)
    assert "secret" not in str(receipts(repo))


def test_run_waits_for_a_change_in_when(repo):
    repo.write("src/a", "a")
    repo.commit_rules(block("run", run="sh -c 'echo why; false'", when="src/"))
    assert result(repo) == "not_applicable"
    repo.git("mv", "src/a", "a")
    assert "> why" in repo.govbot("check", status=1).out


def test_fresh_file(repo):
    repo.commit_rules(block("fresh_file", path="état.json", max_age="2 hours"))
    assert result(repo) == "fail"
    state = repo.write("état.json", "{}")
    for hours, expected in ((1, "pass"), (3, "fail"), (-1, "abstain")):
        os.utime(state, (time.time() - hours * 3600,) * 2)
        assert result(repo) == expected
    state.unlink()
    state.symlink_to(repo.write("../outside.json", "{}"))
    assert result(repo) == "error"


@pytest.mark.parametrize(
    "rule",
    [
        block("fresh_file", path="s"),
        block("feedback", run="x", log="s"),
        block("questions", state="s", notes="n"),
    ],
    ids=range(3),
)
def test_an_agent_s_state_is_left_out_of_ci(repo, monkeypatch, rule):
    repo.commit_rules(rule)
    assert result(repo)
    assert result(repo, "--base", "main") is None
    monkeypatch.setenv("CI", "true")
    assert result(repo) is None


def record(code, command=("pytest", "-q"), **more):
    return json_lines([{"command": command, "exit_code": code} | more])


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (record(1) + record(0) + record(1, ["ls"]), "pass"),
        ("\ufeff" + record(0, "pytest  '-q'").replace("\n", "\r\n"), "pass"),
        (record(0) + record(1), "fail"),
        (record(1, started_at=9) + record(0, started_at=5), "fail"),
        (record(None), "fail"),
        (record(0, ["echo", "pytest", "-q"]) + record(0, "pytest -q || true"), "fail"),
        ("", "fail"),
        (record(0) + '{"command": ["pytest", "-q"], "exit', "abstain"),
    ],
)
def test_feedback(repo, log, expected):
    repo.commit_rules(block("feedback", run="pytest -q", log="log.jsonl"))
    repo.write("log.jsonl", log)
    assert result(repo) == expected


@pytest.mark.parametrize(
    ("assumptions", "note", "expected"),
    [
        ([{"text": "Prices are in euros", "source": "docs/money.md"}], "", "pass"),
        (["Prices are in euros."], "Is it so that prices\nare in *euros*?", "pass"),
        ([{"id": "A-7", "text": "x y"}], "About A-7: is it?", "pass"),
        (["Prices are in euros"], "Something else?", "fail"),
        ([{"id": 1, "text": "x y", "source": " "}], "1. Something else?", "fail"),
        ("none", "", "abstain"),
    ],
)
def test_questions(repo, assumptions, note, expected):
    repo.commit_rules(block("questions", state="state.json", notes="questions"))
    assert result(repo) == "not_applicable"
    repo.write("state.json", json.dumps({"assumptions": assumptions}))
    repo.write("questions/one.md", note)
    assert result(repo) == expected


DIGEST = sha256(b"one").hexdigest()


@pytest.mark.parametrize(
    "listing",
    [
        f"{DIGEST}  data/é a.csv\n",
        f"{DIGEST.upper()} *./é a.csv\r\n",
        json.dumps({"subject": [{"name": "data/é a.csv", "digest": {"sha256": DIGEST}}]}),
    ],
)
def test_manifest(repo, listing):
    repo.write("data/SUMS", listing)
    file = repo.write("data/é a.csv", "one")
    repo.commit_rules(block("manifest", manifest="data/SUMS", in_="data/"))
    assert result(repo) == "pass"
    file.write_text("two")
    assert reason(repo)["violations"] == 1
    file.rename(repo.root / "data/b.csv")
    assert reason(repo)["violations"] == 2


@pytest.mark.parametrize(
    ("listing", "expected"),
    [("", "not_applicable"), ("abc x", "abstain"), (f"{DIGEST}  ../outside", "error"), (None, "error")],
)
def test_a_manifest_that_proves_nothing_is_no_pass(repo, listing, expected):
    repo.write("../outside", "one")
    repo.write("SUMS" if listing is not None else "other", listing or "")
    repo.commit_rules(block("manifest", manifest="SUMS"))
    assert result(repo) == expected


POLICY = """version = "2"
owner = "@writer"
most = 100
[decision]
test = "record.amount <= policy.most"
if_true = "LOW"
if_false = "HIGH"
"""


def decision(amount, version="2", about=1):
    declared = {"policy_version": version, "record_id": about, "result": "LOW"}
    return {"record": {"id": 1, "amount": amount}, "declared": declared}


@pytest.mark.parametrize(
    ("decisions", "expected", "violations"),
    [
        ([decision(100)], "pass", None),
        ([decision(101)] * 30 + [decision(1, version="1"), decision(1, about=2)], "fail", 32),
        ([decision(1), decision(None)], "abstain", None),
        ([], "not_applicable", None),
    ],
)
def test_policy_is_that_of_the_base(repo, decisions, expected, violations):
    repo.write("policy/refunds.toml", POLICY)
    base = repo.commit_rules(block("policy", policy="refunds", decisions="made.jsonl"))
    repo.write("policy/refunds.toml", POLICY.replace("100", "999"))
    repo.write("made.jsonl", json_lines(decisions))
    found = reason(repo, "--base", base)
    assert (found["result"], found.get("violations")) == (expected, violations)


def test_rules_that_govbot_cannot_check_are_not_in_its_receipt(repo):
    repo.commit_rules(block("external", reported_as="ruff:F401"), block("judgement", "done/tidy"))
    repo.write("a.py", "import os")
    assert repo.govbot("check", "--json").json["checks_executed"] == []


@pytest.mark.parametrize(
    ("script", "expected", "detail"),
    [
        ("echo broken", "not_evaluated", "opinion of sh: broken"),
        ("echo Followed", "not_evaluated", "opinion of sh: followed"),
        ("echo unsure", "abstain", "sh: unsure"),
        ("echo not broken", "abstain", "sh: no permitted answer"),
        ("echo followed; exit 1", "abstain", "sh: no permitted answer"),
    ],
)
def test_a_judge_gives_an_opinion_that_cannot_block(repo, script, expected, detail):
    repo.commit_rules(block("judgement", judge=f"sh -c 'cat > ../packet; {script}'"))
    for number in range(30):
        repo.write(f"{number}.txt", "word\n" * 1_000)
    [found] = repo.govbot("check", "--json", "--strict").json["reasons"]
    assert (found["result"], found["detail"]) == (expected, detail)
    packet = json.loads(repo.read("../packet"))
    assert (packet["rule"]["text"], packet["truncated"]) == ("Do it right.", True)
    assert "unsure" in packet["answers"]
    assert sum(len(one["diff"]) for one in packet["excerpts"]) == 40_000
