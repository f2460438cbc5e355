"""`govbot install`."""

import json
import re
from pathlib import Path

import pytest

from govbot.checker.hooks.places import SETTINGS_FILES
from tests.checks.support import block, hook
from tests.support.repo import Repo

THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "mine é"}]}


@pytest.mark.parametrize("agent", SETTINGS_FILES)
def test_it_can_be_repeated_and_undone_around_the_user_s_settings(repo, agent):
    path = SETTINGS_FILES[agent]
    settings = {"version": 1, "model": "x", "hooks": {"PreToolUse": [THEIRS], "enabled": True}}
    original = json.dumps(settings, indent=4, ensure_ascii=False).replace("\n", "\r\n") + "\r\n"
    repo.write(path, original)
    repo.govbot("install", agent, "--launcher", "uv run govbot")
    repo.govbot("install", agent, "--launcher", "govbot")
    once = repo.read(path)
    assert (once.count(f'"govbot hook {agent} ') >= 5, "uv run" in once) == (True, False)
    assert "already" in repo.govbot("install", agent).out
    assert repo.read(path) == once
    repo.govbot("install", agent, "--remove")
    assert repo.read(path) == original


@pytest.mark.parametrize("agent", SETTINGS_FILES)
@pytest.mark.parametrize("launcher", ["uv run govbot", "/opt/tools/govbot"])
def test_the_launcher_is_kept_unless_another_is_given(repo, agent, launcher):
    repo.govbot("install", agent, "--launcher", launcher)
    once = repo.read(SETTINGS_FILES[agent])
    assert "already" in repo.govbot("install", agent, "--publish").out
    assert repo.read(SETTINGS_FILES[agent]) == once


def test_cursor_is_answered_at_each_event_of_its_published_protocol(repo):
    rules = [block("run", "startup/a", run="false"), block("run", "done/b", run="false")]
    repo.commit_rules(*rules, block("command", commands="ls", severity="warn"))
    repo.govbot("install", "cursor")
    events = json.loads(repo.read(SETTINGS_FILES["cursor"]))["hooks"]
    answers = {}
    for event, [entry] in events.items():
        assert re.search(entry.get("matcher", ""), "Shell")
        repo.write(f"{event}.txt", "")
        answers[event] = list(hook(repo, event, "cursor", tool_name="Shell", tool_input={"command": "ls"}))
    assert answers == {
        "sessionStart": ["additional_context"],
        "beforeSubmitPrompt": ["continue"],
        "preToolUse": ["user_message"],
        "postToolUse": ["additional_context"],
        "stop": ["followup_message"],
    }


def test_the_user_s_hooks_answer_only_in_the_clones_that_were_chosen(repo, tmp_path):
    def is_denied(clone):
        given = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}
        return "deny" in clone.govbot("hook", "claude", "--user", stdin=json.dumps(given).encode()).out

    repo.commit_rules(block("command", commands="ls"))
    other = Repo(tmp_path / "other", repo.root)
    repo.govbot("install", "claude", "--user")
    assert is_denied(repo) and not is_denied(other)
    other.govbot("install", "claude", "--user")
    repo.govbot("install", "claude", "--user", "--remove")
    assert is_denied(other) and not is_denied(repo) and (Path.home() / ".claude/settings.json").exists()
    other.govbot("install", "claude", "--user", "--remove")
    assert not (Path.home() / ".claude/settings.json").exists()


def test_doctor_says_when_no_hook_has_run_or_they_are_outdated(repo):
    repo.commit_rules(block("command", commands="ls"))
    repo.write(
        ".codex/hooks.json", json.dumps({"hooks": {"Stop": [{"hooks": [{"command": "govbot hook codex"}]}]}})
    )
    said = repo.govbot("doctor", status=None).out
    assert "none has ever run here" in said and "an older govbot's" in said
    repo.govbot("install", "codex")
    hook(repo, "SessionStart", "codex")
    said = repo.govbot("doctor", status=None).out
    assert "A hook of codex last ran" in said and "older" not in said


@pytest.mark.parametrize("text", ['{"a": 1, // why\n}', "[]", '{"hooks": {"Stop": 1}}'])
def test_settings_it_cannot_read_are_left_alone(repo, text):
    repo.write(".claude/settings.json", text)
    assert ".claude/settings.json" in repo.govbot("install", "claude", status=2).err
    assert repo.read(".claude/settings.json") == text


def test_it_can_also_publish_on_push(repo):
    repo.govbot("install", "claude", "--publish")
    assert "govbot" in repo.read(".git/hooks/pre-push")
