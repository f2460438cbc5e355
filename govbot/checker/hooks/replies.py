"""Putting a ruling in each agent's own words. With no objection there is no decision, never an "allow"."""

from collections.abc import Callable
from pathlib import Path

from govbot.builtin_checks.events import Judged
from govbot.checker.hooks.payloads import Moment, Payload
from govbot.named_tuple import NamedTuple

Reply = dict[str, object]

_LONGEST = 9_000  # Claude Code cuts strings at 10,000 characters


class Ruling(NamedTuple):
    """`reason` is for the agent, and `notice` for the person. Either may come with `allowed`."""

    allowed: bool = True
    reason: str = ""
    notice: str = ""
    results: tuple[Judged, ...] = ()
    root: Path | None = None
    stop_retries: int = 3
    trouble: str = ""  # the part of `notice` that is of govbot itself, and must be seen even with a refusal


def reply(agent: str, moment: Moment, ruling: Ruling, payload: Payload) -> Reply:
    # A warning at the end of a turn takes one more round. Only Claude Code has a way to ask for it mildly.
    if ruling.reason and moment in ("stop", "subagent stop") and (agent, moment) != ("claude", "stop"):
        ruling = ruling._replace(allowed=False)
    ruling = ruling._replace(reason=ruling.reason[:_LONGEST], notice=ruling.notice[:_LONGEST])
    return {key: value for key, value in _ENCODERS[agent](moment, ruling, payload).items() if value}


def _context(ruling: Ruling, payload: Payload) -> Reply:
    context = ruling.reason and {
        "hookEventName": payload.get("hook_event_name"),
        "additionalContext": ruling.reason,
    }
    return {"hookSpecificOutput": context, "systemMessage": ruling.notice}


def _claude(moment: Moment, ruling: Ruling, payload: Payload) -> Reply:
    if ruling.allowed:
        return _context(ruling, payload)
    if moment != "tool":
        return {"decision": "block", "reason": ruling.reason, "systemMessage": ruling.trouble}
    denial = {"permissionDecision": "deny", "permissionDecisionReason": ruling.reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **denial}, "systemMessage": ruling.trouble}


def _copilot(moment: Moment, ruling: Ruling, payload: Payload) -> Reply:
    """It shows the person nothing, so the agent is asked to."""
    said = "\n\n".join(filter(None, (ruling.reason, ruling.trouble and f"Tell the user: {ruling.trouble}")))
    if ruling.allowed:
        return {"additionalContext": said}
    if moment != "tool":
        return {"decision": "block", "reason": said}
    return {"permissionDecision": "deny", "permissionDecisionReason": said}


def _cursor(moment: Moment, ruling: Ruling, payload: Payload) -> Reply:
    if moment == "prompt":
        return {"continue": True}
    if moment in ("stop", "subagent stop"):
        return {"followup_message": "" if ruling.allowed else ruling.reason}
    if moment != "tool":
        return {"additional_context": ruling.reason or ruling.notice}
    permission = "" if ruling.allowed else "deny"
    return {"permission": permission, "user_message": ruling.notice, "agent_message": ruling.reason}


def _gemini(moment: Moment, ruling: Ruling, payload: Payload) -> Reply:
    if not ruling.allowed:
        return {"decision": "deny", "reason": ruling.reason, "systemMessage": ruling.trouble}
    if moment == "subagent start" and isinstance(task := payload.get("tool_input"), dict):
        briefed = ruling.reason and {
            "tool_input": task | {"prompt": f"{ruling.reason}\n\n{task.get('prompt', '')}"}
        }
        return {"hookSpecificOutput": briefed}
    return _context(ruling, payload)


_ENCODERS: dict[str, Callable[[Moment, Ruling, Payload], Reply]] = {
    "claude": _claude,
    "codex": _claude,
    "copilot": _copilot,
    "cursor": _cursor,
    "gemini": _gemini,
}
