"""Where each agent keeps its hooks, and which one of several that it runs is to answer a call."""

import os
import re
from pathlib import Path

from govbot.git.discovery import home_of

SETTINGS_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "copilot": ".github/hooks/govbot.json",
    "cursor": ".cursor/hooks.json",
    "gemini": ".gemini/settings.json",
}
ROOT_ONLY = ("claude", "gemini")  # these look for a project's hooks only where they are started

_MOVED_BY = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME", "copilot": "COPILOT_HOME"}


def user_settings(agent: str) -> Path:
    folder = Path(os.environ.get(_MOVED_BY.get(agent, "")) or Path.home() / f".{agent}")
    return folder / SETTINGS_FILES[agent].partition("/")[2]


def clones_file(agent: str) -> Path:
    """The clones in which `install --user` was run. No repository's own files can put it among them."""
    return Path.home() / ".config/govbot" / f"{agent}-clones"


def chosen_clones(agent: str) -> list[str]:
    file = clones_file(agent)
    return os.fsdecode(file.read_bytes()).splitlines() if file.exists() else []


def runs_govbot(settings: bytes) -> bool:
    """Whether an agent's settings hold govbot's hooks."""
    return re.search(rb"govbot\S* hook ", settings) is not None


def is_installed(agent: str, folder: Path) -> bool:
    file = folder / SETTINGS_FILES[agent]
    return file.is_file() and runs_govbot(file.read_bytes())


def is_to_answer(installed_for: str, is_user_s: bool, sender: str, started_in: Path, root: Path) -> bool:
    """An agent's own project hooks come first, then Claude Code's that it also runs, and then the user's."""
    if not is_user_s:
        return sender == installed_for or not is_installed(sender, root)
    if sender != installed_for or str(home_of(root)) not in chosen_clones(sender):
        return False
    borrows = sender in ("copilot", "cursor") and is_installed("claude", root)
    return not (borrows or is_installed(sender, started_in if sender in ROOT_ONLY else root))
