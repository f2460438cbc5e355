"""A project's own checks."""

from tests.checks.support import block, denial, result, results

CODE = "docs/agent-rules.checks/mine.py"
FUNCTIONS = """
import os
from govbot.checks import Abstain, NotApplicable, Violation
from helper import MOST

def long_files(context):
    print("chatter")
    for change in context.changes:
        if len(change.added) > int(context.arguments["most"]) + MOST:
            yield Violation("too long", change.path, 2)

def holds(context): return True
def unsure(context): raise Abstain("who knows")
def idle(context): raise NotApplicable
def raises(context): return 1 / 0
def forgets(context): pass
def exits(context): os._exit(0)
def hangs(context):
    while True: pass
"""


def test_each_way_a_function_can_end(repo):
    expected = {
        **dict.fromkeys(("hangs", "raises", "forgets", "exits", "missing"), "error"),
        **{"long_files": "fail", "holds": "pass", "unsure": "abstain", "idle": "not_applicable"},
    }
    repo.write(CODE, FUNCTIONS)
    repo.write("docs/agent-rules.checks/helper.py", "MOST = 0")
    rules = (block(name, name, most=1, timeout=0.5 if name == "hangs" else None) for name in expected)
    repo.commit_rules(*rules)
    repo.write("a.txt", "1\n2\n")
    found = results(repo.govbot("check", "--json", status=1).json)
    assert {name: one["result"] for name, one in found.items()} == expected
    assert found["long_files"]["detail"] == "a.txt:2"


def test_a_change_cannot_rewrite_the_code_that_judges_it(repo):
    repo.write(CODE, "def mine(context): return False")
    base = repo.commit_rules(block("mine"))
    repo.write(CODE, "def mine(context): return True")
    repo.write("govbot/__init__.py", "raise SystemExit")
    assert result(repo, "--base", base) == "fail"
    assert result(repo) == "pass"


def test_the_change_that_mends_an_erroring_check_passes(repo):
    repo.write(CODE, "def mine(context): return oops")
    base = repo.commit_rules(block("mine"))
    repo.write(CODE, "def mine(context): return True")
    assert "raised NameError at mine.py:1" in repo.govbot("check", "--base", base).out
    repo.write("src/other.py", "")
    repo.govbot("check", "--base", base, status=1)


def test_a_function_can_judge_commands(repo):
    repo.write(CODE, "def short(context): return len(context.commands[0]) < 5")
    repo.commit_rules(block("short", on="command"))
    assert not denial(repo, "Bash", command="ls")
    assert denial(repo, "Bash", command="ls -la /")
    assert result(repo) is None
