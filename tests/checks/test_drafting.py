"""`adopt --prompt`, the gate that it sends an agent to, and what a replay shows."""

import re

import pytest

from tests.support.repo import RULES, rule

SLUG = "forbidden/no-print"
CASES = f"docs/agent-rules.cases/{SLUG}.toml"
AGENT = "Work\n\nCo-authored-by: Claude <noreply@anthropic.com>"


def entry(**fields):
    return rule(SLUG, check="code", language="python", pattern="`print($$$)`", **fields)


def cases(*failing, passing=("x = 1",)):
    kinds = [("must_fail", one) for one in failing] + [("must_pass", one) for one in passing]
    return "".join(f'[[case]]\nkind = "{kind}"\nwrite = {{ "a.py" = "{text}" }}\n' for kind, text in kinds)


def test_the_prompt_lists_the_rules_with_no_check_and_changes_nothing(repo):
    assert "adopt --write" in repo.govbot("adopt", "--prompt", status=2).err
    repo.write("AGENTS.md", "- Never edit `vendor/`.\n- Always explain {{ why }} in comments.\n")
    repo.govbot("adopt", "--write")
    repo.commit()
    task = repo.govbot("adopt", "--prompt").out
    assert "> Always explain {{ why }} in comments." in task and "vendor" not in task
    assert "### `ran`" in task and "- `trigger`:" in task and ".md)" not in task.partition("## Writing")[0]
    assert not repo.git("status", "--porcelain")


def test_the_checks_that_adopt_suggests_pass_the_gate(repo):
    repo.write("vendor/lib.c", "int a;\n")
    repo.write("AGENTS.md", "- Never edit `vendor/`.\n- Never use npm.\n- No `console.log`.\n")
    repo.commit()
    repo.govbot("adopt", "--write")
    assert "3 of 3 checks proven" in repo.govbot("test", "--replay").out


def test_a_replay_names_the_latest_commit_that_gave_no_result(repo):
    repo.commit_rules(rule(check="code", language="python", pattern="`print($$$)`"))
    repo.write("a.py", "def f(:\n")
    repo.commit()
    assert f"The latest is {repo.git('rev-parse', 'HEAD')[:10]}: a.py:1" in repo.govbot("backtest").out


def test_the_prompt_s_own_example_passes_the_gate(repo):
    repo.commit_rules(rule("convention/clear", check="judgement", pattern=None))
    example = dict(re.findall(r"(?s)```(\w+)\n(.*?)```", repo.govbot("adopt", "--prompt").out))
    repo.write(RULES, example["markdown"])
    repo.write("docs/agent-rules.checks/no-sleep-in-tests.yml", example["yaml"])
    repo.write("docs/agent-rules.cases/forbidden/no-sleep-in-tests.toml", example["toml"])
    assert "1 of 1 check proven" in repo.govbot("test", "--replay").out


@pytest.mark.parametrize(
    ("fields", "written", "lack"),
    [
        ({}, cases("print()", "print(1)", "print(1, 2)"), None),
        ({"covers": "part"}, cases("print()"), None),
        ({}, cases("print()", "print(1)"), "2 different `must_fail` cases, and needs 3"),
        ({}, cases("print()", "print()", "print()"), "1 different `must_fail` case,"),
        ({"covers": "part"}, cases("print()", passing=()), "no `must_pass` case"),
        ({"covers": "part"}, cases("print()", "echo()"), "1 case gave the wrong result"),
        ({"covers": "part"}, "", "no `must_pass` case"),
    ],
)
def test_the_gate_asks_for_enough_cases(repo, fields, written, lack):
    repo.write(CASES, written)
    others = rule("a/taste", check="judgement", pattern=None), rule("a/lint", check="external", pattern=None)
    repo.commit_rules(entry(**fields), *others)
    out = repo.govbot("test", "--replay", status=int(bool(lack))).out
    assert (lack or f"{SLUG}: proven") in out and "judges them: a/taste, a/lint" in out


def test_the_gate_refuses_a_rule_whose_folder_was_renamed(repo):
    repo.write("src/a.py", "x = 1\n")
    repo.write(CASES, cases("print()").replace("a.py", "src/a.py"))
    repo.commit_rules(entry(covers="part", **{"in": "src/"}))
    repo.govbot("test", "--replay")
    repo.git("mv", "src", "lib")
    repo.commit()
    assert (
        "it is broken: the files of `in: src/` were renamed" in repo.govbot("test", "--replay", status=1).out
    )


@pytest.fixture
def history(repo):
    """The words were written on 1 November. Each commit has a day, a hit or not, and an agent or not."""
    repo.write(CASES, cases("print()"))
    repo.commit_rules(entry(covers="part", created_at="2026-11-01"), day="2026-10-01")
    commits = [
        ("10-10", 1, 0),
        ("10-11", 1, 1),
        ("10-12", 0, 0),
        ("11-01", 1, 0),
        ("11-10", 0, 1),
        ("11-11", 1, 0),
    ]
    for number, (day, prints, is_agent_s) in enumerate(commits):
        repo.write(f"m{number}.py", f"{'print' if prints else 'log'}('line {number}')\n")
        repo.commit(f"2026-{day}", AGENT if is_agent_s else "Work")
    return repo


def test_the_gate_shows_the_lines_hit_and_warns_of_a_broad_check(history):
    out = history.govbot("test", "--replay", SLUG).out
    assert "m5.py:1  print('line 5')" in out and "may be too broad" in out


def test_backtest_prints_every_hit_and_stores_no_line(history):
    [summary] = history.govbot("backtest", SLUG, "--hits", "--json").json["rules"]
    assert [hit["text"] for hit in summary["hits"]] == [f"print('line {n}')" for n in (5, 3, 1, 0)]
    history.govbot("backtest", "--hits", "--save")
    stored = (file.read_bytes() for file in history.root.glob(".govbot/**/*") if file.is_file())
    assert not any(b"line 5" in data for data in stored)


@pytest.mark.parametrize("gathering", [("backtest", "--save"), ("review",)])
def test_before_and_after_with_agents_apart(history, gathering):
    everyone = "2 of 3 (66.7%) before it was written on 2026-11-01, and 1 of 2 (50.0%) after"
    agents = "1 of 1 (100.0%) before, and 0 of 1 (0.0%) after"
    history.govbot(*gathering)
    for command in (("backtest",), ("show", SLUG)):
        out = " ".join(history.govbot(*command).out.split())
        assert everyone in out and agents in out and "does not show a cause" in out
    history.write(RULES, history.read().replace("print($$$)", "log($$$)"))
    assert "66.7%" not in history.govbot("show", SLUG).out
