"""Adding govbot's hooks to an agent's settings, and taking them out."""

import json
import re
from typing import Any

from govbot.errors import BadInput, Unreadable
from govbot.text import decode
from govbot.work_tree import WorkTree

SETTINGS_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "cursor": ".cursor/hooks.json",
    "gemini": ".gemini/settings.json",
}

# An agent lets the action through when a hook times out, so these leave room for govbot's own limits.
_TOOL_SECONDS, _TURN_SECONDS = 120, 900
_EVENTS = {
    "claude": ("SessionStart", "PreToolUse", "Stop", "Bash|PowerShell|Edit|Write|MultiEdit|NotebookEdit"),
    "codex": ("SessionStart", "PreToolUse", "Stop", "^(Bash|apply_patch)$"),
    "cursor": ("sessionStart", "preToolUse", "stop", "Shell|Write|Delete"),
    "gemini": ("SessionStart", "BeforeTool", "AfterAgent", "^(run_shell_command|write_file|replace)$"),
}
_FIX = "Mend it, then run this again. Nothing was changed."


def with_hooks(agent: str, data: bytes | None, launcher: str | None) -> bytes | None:
    """The settings with hooks that start `launcher`, or with None without any. None if nothing is left."""
    text, before = _read(data)
    wanted = _entries(agent, f"{launcher} hook {agent}") if launcher else {}
    hooks = {}
    for event, entries in ({event: [] for event in wanted} | before.get("hooks", {})).items():
        ours = [wanted[event]] if event in wanted else []
        if not isinstance(entries, list) or (ours and ours[0] in entries):
            hooks[event] = entries
        elif (kept := [*_others(entries, agent), *ours]) or not entries:
            hooks[event] = kept
    after = ({"version": 1} if agent == "cursor" and launcher else {}) | before | {"hooks": hooks}
    if hooks == before.get("hooks", {}):
        return data
    if not hooks:
        del after["hooks"]
    return _written_like(text, after) if after.keys() - {"version"} else None


def _read(data: bytes | None) -> tuple[str, dict[str, Any]]:
    text = decode(data or b"")
    try:
        settings = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"this is not plain JSON: {error}", _FIX) from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    events = {event for names in _EVENTS.values() for event in names[:3]}
    if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event, []), list) for event in events):
        raise Unreadable("`hooks` is not an object of lists", _FIX)
    return text, settings


def _entries(agent: str, command: str) -> dict[str, dict[str, object]]:
    start, tool, stop, matcher = _EVENTS[agent]
    if agent == "cursor":
        return {
            start: {"command": command, "timeout": _TURN_SECONDS},
            tool: {"command": command, "matcher": matcher, "timeout": _TOOL_SECONDS, "failClosed": True},
            stop: {"command": command, "timeout": _TURN_SECONDS, "loop_limit": 8},
        }

    def group(seconds: int) -> dict[str, object]:
        timeout = seconds * 1_000 if agent == "gemini" else seconds
        return {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}

    return {
        start: group(_TURN_SECONDS),
        tool: {"matcher": matcher} | group(_TOOL_SECONDS),
        stop: group(_TURN_SECONDS),
    }


def _others(entries: list[Any], agent: str) -> list[Any]:
    """A group may hold the user's handlers beside govbot's."""
    kept = []
    for entry in entries:
        if not isinstance(entry, dict):
            kept.append(entry)
        elif entry.get("hooks") and isinstance(entry["hooks"], list):
            if handlers := _others(entry["hooks"], agent):
                kept.append(entry | {"hooks": handlers})
        elif not re.search(rf"govbot\S* hook {agent}$", str(entry.get("command"))):
            kept.append(entry)
    return kept


def _written_like(text: str, settings: dict[str, Any]) -> bytes:
    indent = re.search(r"^[ \t]+", text, re.MULTILINE)
    written = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    return written.replace("\n", "\r\n" if "\r\n" in text else "\n").encode(errors="backslashreplace")


def install(work_tree: WorkTree, agent: str, launcher: str | None = "govbot") -> bool:
    """Add the hooks, or with no `launcher` remove them. Whether that changed anything."""
    path = SETTINGS_FILES[agent]
    before = work_tree.read(path)
    try:
        after = with_hooks(agent, before, launcher)
    except Unreadable as fault:
        raise BadInput(str(fault.at(path))) from None
    if after != before:
        work_tree.write({path: after})
    return after != before


def runs_govbot(settings: bytes) -> bool:
    """Whether an agent's settings hold govbot's hooks."""
    return re.search(rb"govbot\S* hook ", settings) is not None
