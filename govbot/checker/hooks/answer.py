"""Answering one call of an agent's hook. Whatever goes wrong, the agent or its user hears of it."""

import json
import os
from pathlib import Path

from govbot.checker.hooks import payloads
from govbot.checker.hooks.guard import Guardrails
from govbot.checker.hooks.payloads import BadPayload, Moment, Payload
from govbot.checker.hooks.replies import Ruling, reply
from govbot.checker.state import load, save, session_file

MAX_PAYLOAD_BYTES = 64 * 2**20


def answer(agent: str, data: bytes) -> str:
    """What to print. Raises only where it is unknown what the agent was asking."""
    if len(data) > MAX_PAYLOAD_BYTES:
        raise BadPayload(f"it is larger than {MAX_PAYLOAD_BYTES >> 20} MB")
    payload = json.loads(data)
    if not isinstance(payload, dict):
        raise BadPayload("it is not a JSON object")
    agent = "cursor" if "cursor_version" in payload else agent  # Cursor also runs Claude Code's hooks
    words = {}
    if (moment := payloads.moment_of(payload)) and payload.get("status", "completed") == "completed":
        try:
            ruling = _ruling(agent, moment, payload)
        except Exception as error:
            ruling = _failure(moment, payload, error)
        words = reply(agent, moment, _bounded(ruling, payload) if moment == "stop" else ruling)
    return json.dumps(words) if words or agent == "cursor" else ""  # Cursor takes silence for a failure


def _ruling(agent: str, moment: Moment, payload: Payload) -> Ruling:
    """By the first folder with rules: an agent that has left its project is still held to them."""
    folders = [*payloads.folders_of(payload), *filter(None, [os.environ.get("CLAUDE_PROJECT_DIR")]), "."]
    call = payloads.tool_call(payload) if moment == "tool" else None
    for folder in folders:
        guard = Guardrails(folder, payloads.session_of(payload), agent, payloads.model_of(payload))
        if call is None:
            ruling = guard.at_start() if moment == "start" else guard.at_stop(payloads.call_id(payload))
        elif call.command is not None:
            ruling = guard.before_command(call.command, payloads.call_id(payload))
        elif call.edits:
            ruling = guard.before_edits(
                call.edits, payloads.call_id(payload), str(Path(folders[0]).absolute())
            )
        else:
            return Ruling()
        if ruling.root:
            break
    return ruling


def _failure(moment: Moment, payload: Payload, error: Exception) -> Ruling:
    said = f"govbot could not check this: {str(error) or type(error).__name__}"
    # Settings that cannot be read must not stand in the way of the edit that mends them.
    edits = () if moment != "tool" or isinstance(error, BadPayload) else payloads.tool_call(payload).edits
    mending = bool(edits) and all(
        Path(edit.path).name == "govbot.toml" and not edit.removes for edit in edits
    )
    return Ruling(mending, f"{said}\nMend that, or tell the user.", said)


def _bounded(ruling: Ruling, payload: Payload) -> Ruling:
    """Let a failing turn end once it has been sent back often enough. Its receipt still says it failed."""
    if not ruling.allowed and not ruling.root:  # with nowhere to count, once
        is_repeat = payload.get("stop_hook_active", True) and payload.get("loop_count", 1)
        retries, sent_back = 1, 1 if is_repeat else 0
    else:
        retries, sent_back = ruling.stop_retries, _count_stop(ruling, payload)
    if ruling.allowed or sent_back < retries:
        return ruling
    return Ruling(notice=f"The turn ends with rules still broken.\n{ruling.notice}")


def _count_stop(ruling: Ruling, payload: Payload) -> int:
    """How often this turn was sent back before."""
    if isinstance(count := payload.get("loop_count"), int) or not ruling.root:
        return count or 0
    name = session_file(payloads.session_of(payload), "stops")
    count = load(ruling.root, name).get("stops")
    before = count if isinstance(count, int) else 0
    after = 0 if ruling.allowed or before >= ruling.stop_retries else before + 1
    try:
        if after != before:
            save(ruling.root, name, {"stops": after})
    except OSError:
        return ruling.stop_retries if payload.get("stop_hook_active", True) else 0
    return before
