"""Telling a coding agent's commit by its author or a `Co-authored-by` trailer."""

import re
from collections.abc import Iterable

from govbot.git.diffs import Message

# A person may be called Claude or work for its maker, so a name counts only as the agents spell it.
_AGENTS = {
    "claude": r"noreply@anthropic\.com|claude\[bot\]|^claude(?: code| opus| sonnet| haiku| \d|\s*(?:<>)?$)",
    "codex": r"(?:codex|noreply)@openai\.com|codex[\w-]*\[bot\]|^(?:openai )?codex\b",
    "copilot": r"^(?:github )?copilot(?! autofix)\b|\+copilot@users",
    "cursor": r"cursoragent@|cursor\[bot\]|^cursor(?: agent)?\s*(?:<|$)",
    "gemini": r"^gemini(?:[- ]cli|[- ]code|\s*<|$)",
    "jules": r"google-labs-jules",
    "devin": r"devin-ai-integration|^devin ai\b",
    "aider": r"@aider\.chat|\(aider\)|^aider\b",
    "amp": r"amp@ampcode\.com",
    "openhands": r"openhands@all-hands\.dev",
    "opencode": r"@opencode\.ai|opencode-agent\[bot\]",
}
_AGENT = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _AGENTS.items()), re.IGNORECASE)
_CO_AUTHOR = re.compile(r"^[ \t]*co-authored-by:[ \t]*(.{1,200})", re.IGNORECASE | re.MULTILINE)


def agent_of(messages: Iterable[Message]) -> str:
    """The first agent that wrote any of these commits, or nothing."""
    people = (
        one.strip() for message in messages for one in (message.author, *_CO_AUTHOR.findall(message.text))
    )
    return next((found.lastgroup or "" for found in map(_AGENT.search, people) if found), "")
