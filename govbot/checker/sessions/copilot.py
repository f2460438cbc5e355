"""Copilot CLI's transcripts: one file of events for a session and its subagents."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Raw, Struct

from govbot.checker.sessions.transcripts import (
    NULL,
    Act,
    Call,
    Transcript,
    TurnEnd,
    Unknown,
    agent_folder,
    call_to,
    decoder,
    edit_by_diff,
    first_records,
    read_lines,
    seconds,
)

_TOOLS = {
    "bash": "Bash",
    "powershell": "PowerShell",
    "create": "Write",
    **dict.fromkeys(("edit", "str_replace", "str_replace_editor"), "Edit"),
    "apply_patch": "apply_patch",
}
_BOOKKEEPING = (
    *("session.", "assistant.", "user.", "system.", "subagent.", "hook.", "permission.", "skill.", "mcp."),
    *("abort", "external_tool.", "human_response.", "tool_search.", "tool.user_requested"),
    *("tool.execution_progress", "tool.execution_partial_result"),
)
_MOVES = ("session.start", "session.resume", "session.context_changed")
_OPENING = 5  # records, among which is the first prompt


class _Event(Struct, rename="camel", gc=False):
    type: str
    id: str = ""
    timestamp: str = ""
    agent_id: str | None = None
    data: Raw = NULL


class _Context(Struct, rename="camel", gc=False):
    cwd: str = ""
    context: _Context | None = None
    selected_model: str | None = None

    @property
    def folder(self) -> str:
        return self.context.cwd if self.context else self.cwd


class _Start(Struct, rename="camel", gc=False):
    tool_call_id: str
    tool_name: str
    arguments: Any = None
    model: str | None = None


class _Result(Struct, rename="camel", gc=False):
    detailed_content: Raw = NULL


class _End(Struct, rename="camel", gc=False):
    tool_call_id: str
    success: bool
    result: _Result | None = None


class _Answer(Struct, rename="camel", gc=False):
    tool_requests: list[Raw] | None = None
    parent_tool_call_id: str | None = None


_event, _context, _start = decoder(_Event), decoder(_Context), decoder(_Start)
_end, _answer, _text = decoder(_End), decoder(_Answer), decoder(str)


def transcripts() -> Iterator[Path]:
    return (agent_folder("COPILOT_HOME", ".copilot") / "session-state").glob("*/events.jsonl")


def describe(path: Path) -> Transcript | None:
    opening = list(islice(first_records(path, _event), _OPENING))
    events = list(filter(None, opening))
    folder = next((_context(one.data).folder for one in events if one.type in _MOVES), "")
    if not folder and len(events) == len(opening):
        return None
    prompts = tuple(one.id for one in events if one.type == "user.message")
    started = events[0].timestamp if events else ""
    return Transcript(path, "copilot", path.parent.name, folder, started, shares=prompts)


def read(transcript: Transcript) -> Iterator[Act]:
    reader = _Reader(transcript.folder)
    yield from read_lines(transcript.path, reader.read)
    yield from reader.waiting.values()


class _Reader:
    def __init__(self, folder: str) -> None:
        self.folder, self.model = folder, ""
        self.waiting: dict[str, Call] = {}  # for their results

    def read(self, line: bytes, _: int) -> Iterator[Act]:
        event = _event(line)
        if event.type == "tool.execution_start":
            yield from self._started(_start(event.data), event.timestamp)
        elif event.type == "tool.execution_complete":
            if self.waiting and (end := _end(event.data)).tool_call_id in self.waiting:
                _note_result(self.waiting[end.tool_call_id], end)
                yield self.waiting.pop(end.tool_call_id)
        elif event.type == "assistant.message":
            answer = _answer(event.data)
            if not (answer.tool_requests or answer.parent_tool_call_id or event.agent_id):
                yield TurnEnd(seconds(event.timestamp))
        elif event.type in _MOVES:
            context = _context(event.data)
            self.folder, self.model = context.folder or self.folder, context.selected_model or self.model
        elif not event.type.startswith(_BOOKKEEPING):
            raise Unknown

    def _started(self, start: _Start, time: str) -> Iterator[Call]:
        name, given = start.tool_call_id, start.arguments
        tool, self.model = _TOOLS.get(start.tool_name), start.model or self.model
        if tool and not (tool == "Edit" and isinstance(given, dict) and given.get("command") == "view"):
            call = call_to(tool, given, name, time, self.folder, self.model)
            call.has_whole_lines = tool == "apply_patch"
            yield from filter(None, [self.waiting.pop(name, None)])
            self.waiting[name] = call


def _note_result(call: Call, end: _End) -> None:
    call.took_effect = end.success
    if end.result and end.result.detailed_content != NULL and call.edits and not call.has_whole_lines:
        edit, diff = call.edits[0], _text(end.result.detailed_content)
        if edit.content is None and "\n@@ " in diff:
            call.edits, call.has_whole_lines = (edit_by_diff(edit.path, diff),), True
