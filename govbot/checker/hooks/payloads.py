"""Reading what an agent sends to a hook. The five products differ only in their names for things."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal
lazy import shlex

from govbot.checker.edits import Edit, read_codex_patch
from govbot.named_tuple import NamedTuple
lazy from govbot.git.command import Git

Moment = Literal["start", "prompt", "tool", "after tool", "stop", "subagent start", "subagent stop"]
Payload = Mapping[str, Any]

MOMENTS: dict[str, Moment] = {
    "sessionstart": "start",
    **dict.fromkeys(("userpromptsubmit", "beforeagent", "beforesubmitprompt"), "prompt"),
    **dict.fromkeys(("pretooluse", "beforetool", "beforeshellexecution"), "tool"),
    **dict.fromkeys(("aftertool", "posttooluse"), "after tool"),
    **dict.fromkeys(("stop", "afteragent"), "stop"),
    "subagentstart": "subagent start",
    "subagentstop": "subagent stop",
}
_SHELL_TOOLS = ("Bash", "PowerShell", "Monitor", "Shell", "run_shell_command")
_EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit", "Delete", "write_file", "replace", "apply_patch")
_TRANSCRIPT_END = 256 * 2**10


class BadPayload(ValueError):
    pass


class ToolCall(NamedTuple):
    command: str | None = None
    edits: tuple[Edit, ...] = ()
    is_powershell: bool = False


def sender_of(agent: str, payload: Payload) -> str:
    """Cursor and Copilot also run Claude Code's hooks. Claude Code's own payloads have no time."""
    if "cursor_version" in payload:
        return "cursor"
    return "copilot" if agent == "claude" and "timestamp" in payload else agent


def moment_of(payload: Payload) -> Moment | None:
    """None for an event that govbot has no part in."""
    if "hook_event_name" not in payload and "agentName" in payload:  # Copilot names this one event in no way
        return "subagent start"
    moment = MOMENTS.get(_text(payload, "hook_event_name").lower())
    if (
        moment == "tool" and payload.get("tool_name") == "invoke_agent"
    ):  # Gemini has no event of its own for it
        return "subagent start"
    # Copilot tells of a subagent's turn as of any other, and then of its end.
    return None if moment in ("prompt", "stop") and "parent_agent_id" in payload else moment


def session_of(payload: Payload) -> str:
    """A subagent's work belongs to the session that started it."""
    keys = ("parent_agent_id", "conversation_id", "session_id", "sessionId")
    return str(next(filter(None, map(payload.get, keys)), ""))


def subagent_of(payload: Payload) -> str:
    return str(payload.get("agent_id") or payload.get("agentId") or "")


def model_of(payload: Payload, moment: Moment) -> str:
    """Gemini and Copilot name it only in the transcript, which there is time for at the end of a turn."""
    model, transcript = payload.get("model"), payload.get("transcript_path")
    if not model and moment == "stop" and isinstance(transcript, str) and os.path.isfile(transcript):  # noqa: PTH113
        with Path(transcript).open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TRANSCRIPT_END))
            model = b"".join(re.findall(rb'(?<!\\)"model": ?"([\w./:-]{1,80})"', file.read())[-1:]).decode()
    if not model and "stop_reason" in payload:  # Copilot may not have written its transcript yet
        model = os.environ.get("COPILOT_MODEL")
    return model[:80] if isinstance(model, str) else ""


def call_id(payload: Payload) -> str | None:
    """The same for every hook that is told of one event."""
    turn = payload.get("generation_id")
    call = payload.get("tool_use_id") or (
        "loop_count" in payload and turn and f"{turn}:{payload['loop_count']}"
    )
    name = f"{session_of(payload)}:{call}"
    return name if call and len(name) < 300 and name.isprintable() else None


def folders_of(payload: Payload) -> list[str]:
    """Where the agent is, and then where it was started."""
    roots = payload.get("workspace_roots")
    named = (payload.get("cwd"), *(roots if isinstance(roots, list) else ()))
    return [folder for folder in named if folder and isinstance(folder, str)]


def tool_call(payload: Payload) -> ToolCall:
    if "tool_name" not in payload and "command" in payload:
        return ToolCall(_command(payload))
    tool, given = _text(payload, "tool_name"), payload.get("tool_input")
    if tool not in _SHELL_TOOLS and tool not in _EDIT_TOOLS:
        return ToolCall()
    if isinstance(given, str) and tool in _EDIT_TOOLS:  # Copilot's patch
        tool, given = "apply_patch", {"patch": given}
    if not isinstance(given, dict):
        raise BadPayload(f"the tool_input of {tool} is not an object")
    if tool in _SHELL_TOOLS:
        watches_only = tool == "Monitor" and "command" not in given
        return ToolCall() if watches_only else ToolCall(_command(given), is_powershell=tool == "PowerShell")
    if tool != "apply_patch":
        edit, folder = _edit(tool, given), Path(*folders_of(payload)[:1])
        is_gemini_s = tool in ("write_file", "replace")
        return ToolCall(edits=(edit._replace(path=_as_gemini_finds(edit, folder)) if is_gemini_s else edit,))
    if edits := read_codex_patch(_text(given, "command", "input", "patch")):
        return ToolCall(edits=tuple(edits))
    raise BadPayload("the patch names no file")


def _command(given: Payload) -> str:
    words = given.get("command")
    if isinstance(words, list) and all(isinstance(word, str) for word in words):
        return shlex.join(words)
    return _text(given, "command")


def _edit(tool: str, given: Payload) -> Edit:
    path = _text(given, "file_path", "path", "notebook_path", "target_file")
    if not path or "\0" in path:
        raise BadPayload("the edit names no file")
    if tool == "Delete":
        return Edit(path, removes=True)
    if isinstance(several := given.get("edits"), list) and several:
        return Edit(path, replacements=tuple(map(_replacement, several)))
    if given.keys() & {"new_string", "new_str", "old_str"}:
        return Edit(path, replacements=(_replacement(given),))
    if "new_source" in given:
        return Edit(path, replacements=(("", _text(given, "new_source"), False),))
    if given.keys() & {"content", "contents", "file_text"}:
        return Edit(path, _text(given, "content", "contents", "file_text"))
    return Edit(path)


def _replacement(given: object) -> tuple[str, str, bool]:
    if not isinstance(given, dict):
        raise BadPayload("an edit is not an object")
    everywhere = given.get("replace_all") or given.get("allow_multiple")
    new = _text({"new_str": ""} | given if "old_str" in given else given, "new_string", "new_str")
    return _text(given, "old_string", "old_str"), new, bool(everywhere)


def _as_gemini_finds(edit: Edit, folder: Path) -> str:
    """It drops an `@`, and to edit a file that is not there it takes the only one whose path ends so."""
    path = edit.path
    if path.startswith("@") and not (folder / path.partition("/")[0]).exists():
        path = path[1:].lstrip("/")
    if edit.replacements and edit.replacements[0][0] and folder.is_dir() and not (folder / path).exists():
        listing = Git(folder).call("ls-files", "-z", "--cached", "--others", "--exclude-standard").stdout
        alike = {name for name in map(os.fsdecode, listing.split(b"\0")) if name.endswith(f"/{path}")}
        return alike.pop() if len(alike) == 1 else path
    return path


def _text(given: Payload, *names: str) -> str:
    for name in names:
        if isinstance(value := given.get(name), str):
            return value
    raise BadPayload(f"{names[0]} is missing, or is not text")
