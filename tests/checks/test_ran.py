"""The `ran` check, in hooks and traces."""

import time

import pytest

from tests.checks.support import SLUG, block, hook, receipts, result, results, trace

EDIT = {"tool_name": "Write", "tool_input": {"file_path": "src/a.py", "content": "x\n"}}
OTHER = {"tool_name": "Write", "tool_input": {"file_path": "README.md", "content": "x\n"}}


@pytest.fixture
def shop(repo):
    repo.commit_rules(block("ran", when="src/", commands="make lint, ruff format"))
    return repo


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([EDIT], "fail"),
        ([EDIT, "make test"], "fail"),
        ([EDIT, "echo make lint"], "fail"),
        (["make lint", EDIT], "fail"),
        ([EDIT, "make lint", EDIT], "fail"),
        ([EDIT, "cd . && make -j4 lint"], "pass"),
        ([EDIT, "uv run ruff format .", OTHER], "pass"),
        ([OTHER], "not_applicable"),
    ],
)
def test_the_command_must_follow_the_last_edit(shop, steps, expected):
    assert result(shop, *trace(shop, *steps)) == expected
    hook(shop, "UserPromptSubmit")
    for number, step in enumerate(steps):
        call = {"tool_name": "Bash", "tool_input": {"command": step}} if isinstance(step, str) else step
        hook(shop, "PreToolUse", **call)
        if "file_path" in call["tool_input"]:
            shop.write(call["tool_input"]["file_path"], f"{number}\n")
    assert at_stop(shop) == expected


def at_stop(repo):
    hook(repo, "Stop")
    return results(receipts(repo)[-1]).get(SLUG, {}).get("result")


def shell(repo, line, writes=None):
    hook(repo, "PreToolUse", tool_name="Bash", tool_input={"command": line})
    if writes:
        time.sleep(0.02)  # a file's time is coarser than the clock
        repo.write("src/a.py", writes)


def test_a_shell_s_edit_counts_but_not_the_command_s_own(shop):
    hook(shop, "UserPromptSubmit")
    shell(shop, "make lint")
    shell(shop, "echo secret-word > src/a.py", writes="x\n")
    assert "Run make lint or ruff format after your last edit" in hook(shop, "Stop")["reason"]
    shell(shop, "ruff format", writes="y\n")
    shell(shop, "ls")
    assert at_stop(shop) == "pass"
    assert not any(b"secret-word" in file.read_bytes() for file in shop.root.glob(".govbot/*/*"))


def test_an_earlier_turn_s_command_does_not_count(shop):
    hook(shop, "UserPromptSubmit")
    shell(shop, "ruff format", writes="x\n")
    assert at_stop(shop) == "pass"
    hook(shop, "UserPromptSubmit")
    shell(shop, "sed -i s/x/y/ src/a.py", writes="y\n")
    assert at_stop(shop) == "fail"


def test_where_commands_are_not_known_it_is_left_out(shop):
    shop.write("src/a.py", "x\n")
    assert result(shop) is None
