"""Putting a ruling in each agent's own words. With no objection there is no decision, never an "allow"."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from govbot.builtin_checks.events import Judged
from govbot.checker.hooks.payloads import Moment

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


def reply(agent: str, moment: Moment, ruling: Ruling) -> Reply:
    ruling = ruling._replace(reason=ruling.reason[:_LONGEST], notice=ruling.notice[:_LONGEST])
    return {key: value for key, value in ENCODERS[agent](moment, ruling).items() if value}


def _context(event: str, ruling: Ruling) -> Reply:
    context = ruling.reason and {"hookEventName": event, "additionalContext": ruling.reason}
    return {"hookSpecificOutput": context, "systemMessage": ruling.notice}


def _claude(moment: Moment, ruling: Ruling) -> Reply:
    if moment == "start":
        return _context("SessionStart", ruling)
    if ruling.allowed:  # at a stop, context would carry the turn on
        return _context("PreToolUse", ruling) if moment == "tool" else {"systemMessage": ruling.notice}
    if moment == "stop":
        return {"decision": "block", "reason": ruling.reason}
    denial = {"permissionDecision": "deny", "permissionDecisionReason": ruling.reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **denial}}


def _codex(moment: Moment, ruling: Ruling) -> Reply:
    if moment == "tool" and ruling.allowed:  # older builds reject context here
        return {"systemMessage": ruling.notice}
    return _claude(moment, ruling)


def _cursor(moment: Moment, ruling: Ruling) -> Reply:
    if moment == "start":
        return {"additional_context": ruling.reason or ruling.notice}
    if moment == "stop":
        return {"followup_message": "" if ruling.allowed else ruling.reason}
    permission = "" if ruling.allowed else "deny"
    return {"permission": permission, "user_message": ruling.notice, "agent_message": ruling.reason}


def _gemini(moment: Moment, ruling: Ruling) -> Reply:
    if moment == "start":
        return _context("SessionStart", ruling)
    return (
        {"systemMessage": ruling.notice} if ruling.allowed else {"decision": "deny", "reason": ruling.reason}
    )


ENCODERS: dict[str, Callable[[Moment, Ruling], Reply]] = {
    "claude": _claude,
    "codex": _codex,
    "cursor": _cursor,
    "gemini": _gemini,
}
