import tomllib
from pathlib import Path

import pytest

from tests.support.repo import rule

LOW = "Do not escalate if the value is low."


def findings(repo, text, *options, name="AGENTS.md"):
    repo.write(name, text)
    return repo.govbot("audit", name, "--json", *options).json["findings"]


@pytest.mark.parametrize("half", ["tuning", "held_out"])
def test_precision_and_recall_on_model_labelled_instructions(repo, half):
    rows = [row.split("\t") for row in Path(__file__).with_name(f"{half}.tsv").read_text().splitlines()]
    found = {finding["line"] // 2 for finding in findings(repo, "\n\n".join(text for _, text in rows))}
    wanted = {number for number, (label, _) in enumerate(rows) if label == "finding"}
    right = len(found & wanted)
    print(f"{half}: precision {right}/{len(found)}, recall {right}/{len(wanted)}")
    assert right / len(found) >= 0.8 and right / len(wanted) >= 0.7


def test_a_finding_says_what_is_missing_and_fails_only_on_request(repo):
    [found] = findings(repo, f"# Support\n\nWrite clearly. Be concise.\n{LOW}\n")
    assert (found["path"], found["line"], found["instruction"]) == ("AGENTS.md", 4, LOW)
    assert (found["words"], found["consequence"], found["kind"]) == ("low", "escalate", "threshold")
    text = repo.govbot("audit", "--strict", status=1).out
    assert all(found[key] in text for key in ("id", "missing", "drift", "pin"))
    assert "${escalate.low_limit}" in text


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Intro.\nMerge it yourself if the\nchange is small.", [2]),
        ("Be kind\nDelete stale branches\nWrite tests", [2]),
        ("Escalate when:\n\n- it is a chargeback\n- the amount is large\n\nLarge teams use this.", [4]),
        ("Delete stale branches:\n\n- on origin\n- on forks", [1]),
        (f"<rules>\n    {LOW}\n</rules>", [2]),
        (f"---\nglobs: '*.py'\n---\n{LOW}", [4]),
        (f"<!--\n{LOW}\n-->\n```sh\n# {LOW}\n```\n```text\n{LOW}\n```", [8]),
        ("Do not escalate if the value is low, that is ${refunds.nosuch} at most.", [1]),
        ("Merge small changes (under 50 lines).", []),
        ("Delete branches older than 30 days if they look safe.", [1]),
        ("Delete `large` files.", []),
    ],
)
def test_reading_files_as_they_are_written(repo, text, lines):
    for data in (text, text.replace("\n", "\r\n").encode("utf-16")):
        assert [finding["line"] for finding in findings(repo, data)] == lines


def test_by_default_it_reads_the_agents_files_and_rule_descriptions(repo, tmp_path):
    repo.commit_rules(rule(text=LOW, review_reason="Delete it if it seems stale"))
    repo.write(".cursor/rules/support.mdc", LOW)
    (repo.root / "CLAUDE.md").symlink_to(repo.write("AGENTS.md", LOW))
    (tmp_path / "outside.md").write_text(LOW)
    (repo.root / "GEMINI.md").symlink_to(tmp_path / "outside.md")
    found = repo.govbot("audit", "--json").json["findings"]
    assert [(one["path"], one["line"]) for one in found] == [
        ("AGENTS.md", 1),
        (".cursor/rules/support.mdc", 1),
        ("docs/agent-rules.md", 11),
    ]


def test_a_dismissal_needs_a_reason_and_lasts_until_the_words_change(repo):
    repo.write("govbot.toml", '# ours\r\nrepo = "acme/shop"')
    [found] = findings(repo, LOW)
    repo.govbot("audit", "--dismiss", found["id"], status=2)
    repo.govbot("audit", "--dismiss", "nothing", "--reason", "x", status=2)
    repo.govbot("audit", "--dismiss", found["id"], "--reason", 'A "person" checks\neach one', "--strict")
    assert repo.read("govbot.toml").startswith('# ours\r\nrepo = "acme/shop"\r\n')
    assert tomllib.loads(repo.read("govbot.toml"))["audit"]["dismissed"][0]["id"] == found["id"]
    assert findings(repo, "Hello.\n\n" + LOW.replace(" if", "\nif")) == []
    [result] = repo.govbot("audit", "--format=sarif").json["runs"][0]["results"]
    assert result["suppressions"][0]["justification"] == 'A "person" checks each one'
    repo.write("AGENTS.md", LOW.replace("low", "high"))
    assert "matches nothing" in repo.govbot("audit", "--strict", status=1).err


def test_a_project_extends_the_vocabulary(repo):
    text = f"Defenestrate chunky orders.\n\n{LOW}\n\nDelete the big red button."
    assert [finding["words"] for finding in findings(repo, text)] == ["low", "big"]
    own = 'ignore = ["big red"]\n[[judgement]]\nname = "threshold"\nwords = ["chunky"]\n'
    repo.write(
        "config/audit-vocabulary.toml", own + '[[consequence]]\nname = "eject"\nverbs = ["defenestrate"]'
    )
    assert [(one["words"], one["consequence"], one["missing"]) for one in findings(repo, text)] == [
        ("chunky", "eject", "a numeric threshold"),
        ("low", "escalate", "a numeric threshold"),
    ]
    repo.write("config/audit-vocabulary.toml", own.replace("words", "word"))
    assert "Did you mean words?" in repo.govbot("audit", status=2).err


def test_sarif_gives_the_place_and_keeps_text_as_text(repo):
    repo.write("my prompt.md", "\nDelete stale [pages](x).")
    [run] = repo.govbot("audit", "my prompt.md", "--format=sarif").json["runs"]
    [result] = run["results"]
    assert result["ruleId"] == run["tool"]["driver"]["rules"][0]["id"] == "hidden-contract/age"
    place = {"artifactLocation": {"uri": "my%20prompt.md"}, "region": {"startLine": 2}}
    assert result["locations"] == [{"physicalLocation": place}]
    assert r"\[pages\](x)" in result["message"]["text"]


def test_bad_files_are_named_and_the_rest_are_audited(repo):
    assert "nothing to audit" in repo.govbot("audit", status=2).err
    bad = {"latin.md": "café au lait".encode("latin-1"), "big.md": "x" * 2**21, "image.md": b"PNG-\0\0\0"}
    for name, content in (bad | {"good.md": LOW}).items():
        repo.write(name, content)
    ran = repo.govbot("audit", *bad, "gone.md", "good.md", "--json", status=2)
    assert [line.split(":")[0] for line in ran.err.splitlines()] == [*bad, "gone.md"]
    assert len(ran.json["findings"]) == 1
