import csv
import json
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal, localcontext
from pathlib import Path

import pytest

from govbot.policy import Policy, PolicyError
from tests.support.repo import json_lines

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "docs/examples/policy"
BOUNDARY = ROOT.parent / "shared/samples/refund-boundary.csv"
OUTCOMES = ("matched", "mismatched", "stale", "wrong_record", "abstained")


def line(amount=50, **declared):
    usual = {"policy_version": "2026-07-30", "record_id": "r1", "result": "LOW"}
    return {"record": {"id": "r1", "amount": amount}, "declared": usual | declared}


@pytest.fixture
def verify(repo):
    repo.write("policy/refunds.toml", (EXAMPLES / "refunds.toml").read_bytes())

    def run(lines, status):
        repo.write("decisions.jsonl", json_lines(lines) if isinstance(lines, list) else lines)
        return repo.govbot("policy", "verify", "refunds", "decisions.jsonl", "--json", status=status)

    return run


@pytest.fixture
def testing(tmp_path):
    def load(test, **values):
        decision = {"test": test, "if_true": True, "if_false": False}
        path = tmp_path / "limits.json"
        path.write_text(
            json.dumps({"version": 1, "owner": "@a", "limit": 0.3, "decision": decision} | values)
        )
        return Policy(path)

    return load


@pytest.mark.skipif(not BOUNDARY.exists(), reason="the published refund counts are not here")
def test_published_answers_mismatch_and_the_policy_does_not(verify):
    conditions = defaultdict(list)
    for row in csv.DictReader(BOUNDARY.read_text().splitlines()):
        for result, column in (("LOW", "answered_low"), ("NOT_LOW", "answered_not_low"), ("?", "unreadable")):
            answers = [line(int(row["amount"]), result=result)] * int(row[column])
            conditions[row["model"], row["context"]] += answers
    assert [verify(lines, 1).json["mismatched"] for lines in conditions.values()] == [323, 491, 142, 498]
    policy = Policy(EXAMPLES / "refunds.toml")
    records = [one["record"] for lines in conditions.values() for one in lines]
    own = verify([{"record": r, "declared": policy.decide(r).declared} for r in records], 0).json
    assert (own["matched"], own["mismatched"]) == (len(records), 0)


@pytest.mark.parametrize(
    ("decision", "outcome"),
    [
        (line(100), "matched"),
        (line("100.00"), "matched"),
        (line(100.01), "mismatched"),
        (line(result=None), "mismatched"),
        (line(None), "abstained"),
        (line(None, record_id="r2"), "wrong_record"),
        (line(None, record_id="r2", policy_version="old"), "stale"),
        ({"record": {"amount": 1}, "declared": line(record_id=None)["declared"]}, "wrong_record"),
    ],
)
def test_a_line_counts_as_the_first_outcome_that_fits(verify, decision, outcome):
    counts = verify([decision], int(outcome != "matched")).json
    assert [name for name in OUTCOMES if counts[name]] == [outcome]
    assert Policy(EXAMPLES / "refunds.toml").check(**decision) == outcome


def test_money_is_exact_past_what_a_float_holds(verify):
    assert verify(json_lines([line(77)]).replace("77", "100.000000000000000001"), 1).json["mismatched"] == 1


def test_a_record_cannot_shadow_a_value(verify):
    decision = line(500)
    decision["record"] |= {"low_max_usd": 999, "policy": {"low_max_usd": 999}, "policy.low_max_usd": 999}
    assert verify([decision], 1).json["mismatched"] == 1


def test_no_decisions_is_not_a_pass(verify):
    assert verify("\n", 1).json["checked"] == 0


@pytest.mark.parametrize(
    "bad",
    [b"{", b"[]", b'{"record": {}}', b'{"record": {"id": "\xff"}, "declared": {}}']
    + [json.dumps(line(amount)).encode() for amount in ("lots", True, [1], float("nan"))],
)
def test_a_bad_line_is_named_and_the_rest_are_checked(verify, bad):
    good = json.dumps(line()).encode()
    ran = verify(b"\n".join([good, bad, good]), 2)
    assert ran.err.startswith("decisions.jsonl:2: ")
    assert (ran.json["matched"], ran.json["unreadable"], ran.json["ok"]) == (2, 1, False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_decisions_saved_on_windows(verify, encoding):
    assert verify(json_lines([line()] * 2).replace("\n", "\r\n").encode(encoding), 0).json["matched"] == 2


def test_text_lists_the_first_mismatches_from_standard_input(repo, verify):
    out = repo.govbot(
        "policy", "verify", "refunds", "-", stdin=json_lines([line(101)] * 25).encode(), status=1
    ).out
    assert '-:1: mismatched: declared "LOW", but the policy gives "NOT_LOW"' in out
    assert out.endswith("5 more.\n25 decisions checked against refunds 2026-07-30: 25 mismatched.\n")


def test_an_unknown_policy_or_file_is_bad_input(repo, verify):
    assert "Did you mean refunds?" in repo.govbot("policy", "verify", "refund", "x", status=2).err
    assert "gone.jsonl" in repo.govbot("policy", "verify", "refunds", "gone.jsonl", status=2).err


def test_a_wrong_expression_names_the_policy_file(repo, verify):
    repo.write(
        "policy/refunds.toml", repo.read("policy/refunds.toml").replace("policy.low_max", "policy.lo_max")
    )
    message = verify([line()], 2).err
    assert message.startswith("policy/refunds.toml: ") and "Did you mean policy.low_max_usd?" in message


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        ("record.a <= ", "does not parse"),
        ("record.a < 1 && record.b", "does not parse"),
        ("amount < 1", "amount is not a value"),
        ("record.a + 1", "neither true nor false"),
        ("record.a < '$100'", "Write a number or a day"),
        ("open('x')", "not a function"),
        ("record.a.upper() == 'X'", "not a function"),
        ("record.a ** 9 > 1", "not allowed"),
        ("record.a == None", "has(record.x)"),
        ("min(1, 2) > 1", "wrong arguments"),
        ("any(policy.limit > 1 for policy in record.a)", "new name"),
        ("not " * 390 + "record.a", "nested"),
        ("1 < " * 2000 + "1", "over 4,000"),
    ],
    ids=lambda text: text[:30],
)
def test_a_wrong_expression_is_refused_before_any_record(testing, test, cause):
    with pytest.raises(PolicyError, match=r"limits\.json") as refusal:
        testing(test)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("test", "record", "result"),
    [
        ("record.a + record.b == policy.limit", {"a": 0.1, "b": 0.2}, True),
        ("record.a == 0.1 + 0.2", {"a": Decimal("0.3")}, True),
        ("record.a < record.b", {"a": "9", "b": "100"}, True),
        ("record.day < '2026-10-01'", {"day": "2026-09-30"}, True),
        ("sum(record.items.price) == 3.3", {"items": [{"price": 1.1}, {"price": 2.2}]}, True),
        ("count(s for s in record.a if s.n > policy.limit) == 1", {"a": [{"n": 0.3}, {"n": 1}]}, True),
        ("record.country not in ['NO', 'SE']", {"country": "NO"}, False),
        ("has(record.a.b) and record.a.b > 1", {}, False),
        ("abs(-record.a) / 4 * 2 - 1 == (1 if record.b else 0)", {"a": 4, "b": True}, True),
        ("record.a > 1 or record.b > 1", {"a": 2}, True),
        ("record.a > 1 or record.b > 1", {"a": 0}, None),
        ("not record.flagged", {}, None),
        ("mean(record.a) > 1", {"a": []}, None),
        ("min(record.a.n) > 1", {"a": [{"n": 2}, {}]}, None),
        ("has(record.a.__class__)", {"a": {}}, False),
    ],
)
def test_what_expressions_mean(testing, test, record, result):
    decision = testing(test).decide(record)
    assert (decision.result, decision.abstained) == (result, result is None)


@pytest.mark.parametrize(
    ("test", "value"),
    [
        ("record.a", "false"),
        ("record.a == true", 1),
        ("count(record.a) > 2", "abc"),
        ("'a' in record.a", "abc"),
        ("1 / record.a > 1", 0),
        ("record.a.b > 1", 5),
        ("record.a > 1", object()),
    ],
)
def test_the_wrong_kind_of_thing_is_an_error_and_never_a_result(testing, test, value):
    with pytest.raises(PolicyError, match="record"):
        testing(test).decide({"a": value})


def signals(scores=(0.72, 0.72, 0.72), sources="abc", categories=("identity", "ownership", "device")):
    each = zip(sources, categories, scores, strict=True)
    return {"signals": [{"source": s, "category": c, "score": n} for s, c, n in each]}


@pytest.mark.parametrize(
    ("record", "result"),
    [
        (signals(), "ENOUGH"),
        (signals((0.40, 0.88, 0.88)), "ENOUGH"),
        (signals((0.39, 1, 1)), "NOT_ENOUGH"),
        (signals((0.72, 0.72, 0.7199)), "NOT_ENOUGH"),
        (signals(sources="aab"), "NOT_ENOUGH"),
        (signals(categories=("identity", "identity", "device")), "NOT_ENOUGH"),
        ({"signals": []}, "NOT_ENOUGH"),
        (signals((1, 1, None)), None),
    ],
)
def test_the_evidence_example(record, result):
    with localcontext(prec=1):  # an application's own settings change nothing
        assert Policy(EXAMPLES / "evidence.yaml").decide(record).result == result


def test_the_api_cannot_be_misused_quietly():
    policy = Policy(EXAMPLES / "refunds.toml")
    policy.values["low_max_usd"] = 999
    assert (policy.name, policy.owner, policy.values) == ("refunds", "@acme/support", {"low_max_usd": 100})
    with pytest.raises(TypeError, match="Compare its `result`"):
        bool(policy.decide({"amount": 500}))
    assert policy.verify(["\ufeff" + json.dumps(line())]).ok


def test_threads_share_a_policy():
    policy = Policy(EXAMPLES / "refunds.toml")
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda n: policy.decide({"amount": n % 200}).result, range(2000)))
    assert results == ["LOW" if n % 200 <= 100 else "NOT_LOW" for n in range(2000)]
