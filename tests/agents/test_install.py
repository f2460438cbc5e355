"""`govbot install`."""

import json
import re

import pytest

from govbot.checker.hooks.install import SETTINGS_FILES
from tests.checks.support import block, hook

THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "mine é"}]}


@pytest.mark.parametrize("agent", SETTINGS_FILES)
def test_it_can_be_repeated_and_undone_around_the_user_s_settings(repo, agent):
    path = SETTINGS_FILES[agent]
    settings = {"version": 1, "model": "x", "hooks": {"PreToolUse": [THEIRS], "enabled": True}}
    original = json.dumps(settings, indent=4, ensure_ascii=False).replace("\n", "\r\n") + "\r\n"
    repo.write(path, original)
    repo.govbot("install", agent, "--launcher", "uv run govbot")
    repo.govbot("install", agent)
    once = repo.read(path)
    assert (once.count(f'"govbot hook {agent}"'), "uv run" in once) == (3, False)
    assert "already" in repo.govbot("install", agent).out
    assert repo.read(path) == once
    repo.govbot("install", agent, "--remove")
    assert repo.read(path) == original


@pytest.mark.parametrize(
    ("agent", "tool"),
    [("claude", "Bash"), ("codex", "Bash"), ("cursor", "Shell"), ("gemini", "run_shell_command")],
)
def test_each_event_it_installs_is_one_the_hook_answers(repo, agent, tool):
    rules = [block("run", "startup/a", run="false"), block("run", "done/b", run="false")]
    repo.commit_rules(*rules, block("command", pattern="ls"))
    repo.govbot("install", agent)
    for event, [entry] in json.loads(repo.read(SETTINGS_FILES[agent]))["hooks"].items():
        assert re.search(entry.get("matcher", ""), tool)
        assert hook(repo, event, agent, tool_name=tool, tool_input={"command": "ls"})
    repo.govbot("install", agent, "--remove")
    assert not (repo.root / SETTINGS_FILES[agent]).exists()


@pytest.mark.parametrize("text", ['{"a": 1, // why\n}', "[]", '{"hooks": {"Stop": 1}}'])
def test_settings_it_cannot_read_are_left_alone(repo, text):
    repo.write(".claude/settings.json", text)
    assert ".claude/settings.json" in repo.govbot("install", "claude", status=2).err
    assert repo.read(".claude/settings.json") == text


def test_it_can_also_publish_on_push(repo):
    repo.govbot("install", "claude", "--publish")
    assert "govbot" in repo.read(".git/hooks/pre-push")
