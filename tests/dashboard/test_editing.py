import json
import shlex
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

from govbot.tui.views.editor import editor_command
from tests.support.dashboard import dashboard
from tests.support.repo import RULES, ago, rule

_EDITOR = """
import json, pathlib, sys
log, file = map(pathlib.Path, (sys.argv[1], sys.argv[-1]))
log.write_text(json.dumps(sys.argv[2:]))
file.write_text(file.read_text().replace("@writer", "@editor"))
"""


@pytest.fixture(autouse=True)
def no_terminal_to_hand_over(monkeypatch):
    monkeypatch.setattr("govbot.tui.app.Dashboard.suspend", lambda _: nullcontext())
    monkeypatch.delenv("VISUAL", raising=False)


async def test_the_entry_and_the_instruction_open_at_their_lines(repo, tmp_path, monkeypatch):
    log, stated_in = tmp_path / "arguments", "+$(touch x) [b]/AGENTS.md"
    monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", _EDITOR, str(log)]))
    repo.write(stated_in, "# Notes\n\n- Be brief.\n- Never print.\n")
    repo.commit_rules(rule(stated_in=f"`{stated_in}`"), day=ago(9))
    async with dashboard(repo.root) as user:
        await user.press("e")
        assert json.loads(log.read_text()) == ["+3", str(repo.root / RULES)]
        await user.sees("@editor")
        await user.press("enter", "i")
        assert json.loads(log.read_text()) == ["+4", str(repo.root / stated_in)]


@pytest.mark.parametrize(
    ("editor", "key", "says"),
    [
        ("", "e", "No editor is set"),
        ("no-such-[b]editor", "e", "no-such-[b]editor could not be started"),
        ("true", "i", "No instruction file states this rule"),
    ],
)
async def test_it_says_why_nothing_opened(repo, monkeypatch, editor, key, says):
    monkeypatch.setenv("EDITOR", editor)
    repo.commit_rules(rule())
    async with dashboard(repo.root) as user:
        await user.press(key)
        await user.sees(says)


@pytest.mark.parametrize(
    ("environment", "command"),
    [
        ({"EDITOR": "vim", "VISUAL": "code --wait"}, "code --wait --goto /a.md:7"),
        ({"EDITOR": "/opt/bin/hx"}, "/opt/bin/hx /a.md:7"),
        ({"EDITOR": "idea"}, "idea --line 7 /a.md"),
    ],
)
def test_each_editor_is_given_the_line_in_its_own_way(environment, command):
    assert editor_command(environment, Path("/a.md"), 7) == command.split()
