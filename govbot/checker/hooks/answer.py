"""Answering one call of an agent's hook. Whatever goes wrong, the agent or its user hears of it."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from govbot.checker.hooks import payloads
from govbot.checker.hooks.conversation import Conversation
from govbot.checker.hooks.payloads import BadPayload, Moment, Payload
from govbot.checker.hooks.replies import Ruling, reply
from govbot.checker.state import state_path
from govbot.git.discovery import find_root, home_of
lazy from govbot.checker.hooks.places import is_to_answer

MAX_PAYLOAD_BYTES = 64 * 2**20


def answer(agent: str, data: bytes, is_user_s: bool = False) -> str:
    """What to print. `is_user_s` is for the hooks of `install --user`."""
    try:
        payload = _read(data)
        moment = payloads.moment_of(payload)
    except (ValueError, RecursionError) as error:
        return json.dumps(_unread(agent, data, error))
    sender, words = payloads.sender_of(agent, payload), {}
    if moment and payload.get("status", "completed") == "completed":
        try:
            ruling = _ruling(agent, is_user_s, sender, moment, payload)
        except Exception as error:
            ruling = _failure(moment, payload, error)
        words = reply(sender, moment, ruling, payload)
    return json.dumps(words) if words or sender == "cursor" else ""  # Cursor takes silence for a failure


def _read(data: bytes) -> Payload:
    if len(data) > MAX_PAYLOAD_BYTES:
        raise BadPayload(f"it is larger than {MAX_PAYLOAD_BYTES >> 20} MB")
    if not isinstance(payload := json.loads(data), dict):
        raise BadPayload("it is not a JSON object")
    return payload


def _unread(agent: str, data: bytes, error: Exception) -> object:
    """Only what is plainly a tool call is refused. To refuse the end of a turn could go on for ever."""
    said = f"govbot could not read the hook's payload: {error}."
    event = re.search(rb'"hook_event_name"\s*:\s*"(\w+)"', data)
    is_tool = bool(event and payloads.MOMENTS.get(event[1].decode().lower()) == "tool")
    ruling = Ruling(not is_tool, said if is_tool else "", said, trouble=said)
    return reply(agent, "tool" if is_tool else "start", ruling, {})


def _ruling(agent: str, is_user_s: bool, sender: str, moment: Moment, payload: Payload) -> Ruling:
    """By the project that the agent was started in, or the worktree of it that the agent is now in."""
    project = os.environ.get("CLAUDE_PROJECT_DIR") if sender != "codex" else None  # the others all set it
    folders = [Path(folder).resolve() for folder in (project, *payloads.folders_of(payload), ".") if folder]
    started_in, cwd = folders[0], folders[1 if project else 0]
    roots = [root for root in map(find_root, folders) if root] or [started_in]
    here = next(root for root in (find_root(cwd), roots[0]) if root and home_of(root) == home_of(roots[0]))
    if (is_user_s or sender != agent) and not is_to_answer(agent, is_user_s, sender, started_in, roots[0]):
        return Ruling()
    ruling = Conversation(sender, payload, here, roots[0], cwd).rule_on(moment)
    if ruling.root:
        with suppress(OSError):  # for `doctor`
            state_path(home_of(ruling.root), f"hooks/{sender}").touch()
    return ruling


def _failure(moment: Moment, payload: Payload, error: Exception) -> Ruling:
    said = f"govbot could not check this: {str(error) or type(error).__name__}"
    if moment == "tool":
        allowed = _corrects_settings(payload)
    elif moment == "stop":  # it is sent back once, and only if the agent says that it has not been
        allowed = bool(payload.get("stop_hook_active", True) and payload.get("loop_count", 1))
    else:
        return Ruling(reason=said if moment == "start" else "", notice=said if moment == "start" else "")
    return Ruling(allowed, "" if allowed else f"{said}\nCorrect that, or tell the user.", said)


def _corrects_settings(payload: Payload) -> bool:
    """Settings that cannot be read must not stand in the way of the edit that corrects them."""
    with suppress(ValueError, OSError):
        edits = payloads.tool_call(payload).edits
        return bool(edits) and all(Path(one.path).name == "govbot.toml" and not one.removes for one in edits)
    return False
