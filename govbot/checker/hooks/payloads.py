"""Reading what an agent sends to a hook. The four products differ only in their names for things."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from govbot.checker.edits import Edit, read_codex_patch

Moment = Literal["start", "tool", "stop"]
Payload = Mapping[str, Any]

_MOMENTS: dict[str, Moment] = {
    "sessionstart": "start",
    **dict.fromkeys(("pretooluse", "beforetool", "beforeshellexecution"), "tool"),
    **dict.fromkeys(("stop", "afteragent"), "stop"),
}
_SHELL_TOOLS = ("Bash", "PowerShell", "Shell", "run_shell_command")
_EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit", "Delete", "write_file", "replace", "apply_patch")


class BadPayload(ValueError):
    pass


class ToolCall(NamedTuple):
    command: str | None = None
    edits: tuple[Edit, ...] = ()


def moment_of(payload: Payload) -> Moment | None:
    """None for an event that govbot has no part in."""
    return _MOMENTS.get(_text(payload, "hook_event_name").lower())


def session_of(payload: Payload) -> str:
    return str(payload.get("conversation_id") or payload.get("session_id") or "")


def model_of(payload: Payload) -> str:
    return model[:80] if isinstance(model := payload.get("model"), str) else ""


def call_id(payload: Payload) -> str | None:
    """The same for every hook that is told of one event: Cursor runs Claude Code's hooks beside its own."""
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
    if not isinstance(given, dict):
        raise BadPayload(f"the tool_input of {tool} is not an object")
    if tool in _SHELL_TOOLS:
        return ToolCall(_command(given))
    if tool != "apply_patch":
        return ToolCall(edits=(_edit(tool, given),))
    if edits := read_codex_patch(_text(given, "command", "input", "patch")):
        return ToolCall(edits=tuple(edits))
    raise BadPayload("the patch names no file")


def _command(given: Payload) -> str:
    words = given.get("command")
    if isinstance(words, list) and all(isinstance(word, str) for word in words):
        import shlex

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
    if "new_string" in given:
        return Edit(path, replacements=(_replacement(given),))
    if "content" in given or "contents" in given:
        return Edit(path, _text(given, "content", "contents"))
    return Edit(path)


def _replacement(given: object) -> tuple[str, str, bool]:
    if not isinstance(given, dict):
        raise BadPayload("an edit is not an object")
    everywhere = given.get("replace_all") or given.get("allow_multiple")
    return _text(given, "old_string"), _text(given, "new_string"), bool(everywhere)


def _text(given: Payload, *names: str) -> str:
    for name in names:
        if isinstance(value := given.get(name), str):
            return value
    raise BadPayload(f"{names[0]} is missing, or is not text")
