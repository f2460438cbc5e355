"""Adding govbot's hooks to an agent's settings, and taking them out."""

import json
import os
import re
import shlex
from typing import Any

from govbot.atomic import replace_files
from govbot.checker.hooks.payloads import MOMENTS, Moment
from govbot.checker.hooks.places import SETTINGS_FILES, chosen_clones, clones_file, runs_govbot, user_settings
from govbot.checker.hooks.replies import Ruling, reply
from govbot.errors import BadInput, Unreadable
from govbot.text import decode
from govbot.work_tree import WorkTree

# An agent lets the action through when a hook times out, so these leave room for govbot's own limits.
_TOOL_SECONDS, _TURN_SECONDS = 120, 900
_CLAUDE_S = ("SessionStart", "UserPromptSubmit", "PreToolUse", "SubagentStart", "SubagentStop", "Stop")
_EVENTS = {
    "claude": _CLAUDE_S,
    "codex": _CLAUDE_S,
    "copilot": _CLAUDE_S,
    "cursor": ("sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "stop"),
    "gemini": ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"),
}
_TOOLS = {
    "claude": "Bash|PowerShell|Monitor|Edit|Write|MultiEdit|NotebookEdit",
    "codex": "^(Bash|apply_patch)$",
    "copilot": "Bash|PowerShell|Edit|Write",
    "cursor": "Shell|Write|Delete",
    "gemini": "^(run_shell_command|write_file|replace|invoke_agent)$",
}
_MISSING = (
    "govbot could not be started, so the rules of this repository are not checked. "
    "Install it, and run govbot doctor."
)
_FIX = "Correct it, then run this again. Nothing was changed."


def with_hooks(agent: str, data: bytes | None, launcher: str | None, options: str = "") -> bytes | None:
    """The settings with hooks that start `launcher`, or with None without any. None if nothing is left."""
    text, before = _read(data)
    wanted = {event: _entry(agent, event, launcher, options) for event in _EVENTS[agent]} if launcher else {}
    hooks = {}
    for event, entries in ({event: [] for event in wanted} | before.get("hooks", {})).items():
        ours = [wanted[event]] if event in wanted else []
        if not isinstance(entries, list) or (ours and ours[0] in entries):
            hooks[event] = entries
        elif (kept := [*_others(entries, agent), *ours]) or not entries:
            hooks[event] = kept
    after = (
        ({"version": 1} if agent in ("cursor", "copilot") and launcher else {}) | before | {"hooks": hooks}
    )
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
    events = {event for names in _EVENTS.values() for event in names}
    if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event, []), list) for event in events):
        raise Unreadable("`hooks` is not an object of lists", _FIX)
    return text, settings


def _entry(agent: str, event: str, launcher: str, options: str) -> dict[str, object]:
    moment = MOMENTS[event.lower()]
    is_tool = moment in ("tool", "after tool")
    command, seconds = _command(agent, event, launcher, options), _TOOL_SECONDS if is_tool else _TURN_SECONDS
    matcher: dict[str, object] = {"matcher": _TOOLS[agent]} if is_tool else {}
    if agent == "cursor":
        more: dict[Moment, dict[str, object]] = {"tool": {"failClosed": True}, "stop": {"loop_limit": 8}}
        return {"command": command, **matcher, "timeout": seconds, **more.get(moment, {})}
    if agent == "copilot":
        return {"type": "command", **matcher, "bash": command, "timeoutSec": seconds}
    timeout = seconds * 1_000 if agent == "gemini" else seconds
    return matcher | {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}


def _command(agent: str, event: str, launcher: str, options: str) -> str:
    """A hook always exits 0, so any other status means that govbot is not there. Work then goes on."""
    line = f"{launcher} hook {agent}{options}"
    if launcher != "govbot" and not launcher.startswith(("/", "~")):  # it may work only from the root
        line = f'{{ cd "$(git -C "${{CLAUDE_PROJECT_DIR:-.}}" rev-parse --show-toplevel)" && {line}; }}'
    moment = MOMENTS[event.lower()]
    ruling = Ruling(reason=f"Tell the user: {_MISSING}", notice=_MISSING) if moment == "start" else Ruling()
    instead = reply(agent, moment, ruling, {"hook_event_name": event})
    fallback = f"echo {shlex.quote(json.dumps(instead))}" if instead or agent == "cursor" else "true"
    return f"{line} 2>/dev/null || {fallback}"


def _others(entries: list[Any], agent: str) -> list[Any]:
    """A group may hold the user's handlers beside govbot's."""
    kept = []
    for entry in entries:
        if not isinstance(entry, dict):
            kept.append(entry)
        elif entry.get("hooks") and isinstance(entry["hooks"], list):
            if handlers := _others(entry["hooks"], agent):
                kept.append(entry | {"hooks": handlers})
        elif not re.search(rf"govbot\S* hook {agent}\b", str(entry.get("command") or entry.get("bash"))):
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
    after = _rewritten(path, agent, before, launcher, "")
    if after != before:
        work_tree.write({path: after})
    return after != before


def install_for_user(work_tree: WorkTree, agent: str, launcher: str | None) -> bool:
    """The same in the user's own settings, where the hooks stay while any clone wants them."""
    home, file, before = str(work_tree.home.root), user_settings(agent).resolve(), chosen_clones(agent)
    clones = sorted({*before, home} if launcher else set(before) - {home})
    old = file.read_bytes() if file.exists() else None
    new = _rewritten(str(file), agent, old, launcher, " --user") if launcher or not clones else old
    replace_files({clones_file(agent): os.fsencode("".join(f"{clone}\n" for clone in clones))})
    if new is None:
        file.unlink(missing_ok=True)
    elif new != old:
        replace_files({file: new})
    return new != old or clones != before


def installed_launcher(work_tree: WorkTree, agent: str, is_user_s: bool) -> str | None:
    """How the hooks that are there already start govbot."""
    if is_user_s:
        data = file.read_bytes() if (file := user_settings(agent)).exists() else None
    else:
        data = work_tree.read(SETTINGS_FILES[agent])
    try:
        hooks = _read(data)[1].get("hooks", {})
    except Unreadable:
        return None  # installing says what is wrong
    lines = (line for event in _EVENTS[agent] for line in _lines(hooks.get(event, [])))
    found = (re.match(rf'(?:\{{ cd .*?\)" && )?(.*?govbot\S*) hook {agent}\b', line) for line in lines)
    return next((match[1] for match in found if match), None)


def _lines(entries: list[Any]) -> list[str]:
    lines = []
    for entry in entries:
        if isinstance(entry, dict):
            inner = entry.get("hooks")
            lines += (
                _lines(inner) if isinstance(inner, list) else [str(entry.get("command") or entry.get("bash"))]
            )
    return lines


def is_outdated(agent: str, data: bytes) -> bool:
    """Whether the settings lack an event that govbot now needs."""
    hooks = _read(data)[1].get("hooks", {})
    return not all(runs_govbot(json.dumps(hooks.get(event)).encode()) for event in _EVENTS[agent])


def _rewritten(path: str, agent: str, data: bytes | None, launcher: str | None, options: str) -> bytes | None:
    try:
        return with_hooks(agent, data, launcher, options)
    except Unreadable as fault:
        raise BadInput(str(fault.at(path))) from None
