"""Claude Code's transcripts: a file for each session, and one for each of its subagents."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Raw, Struct

from govbot.checker.sessions.transcripts import (
    NULL,
    Act,
    Call,
    Delegation,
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

_TOOLS = frozenset({"Bash", "PowerShell", "Monitor", "Write", "Edit", "MultiEdit", "NotebookEdit"})
_BOOKKEEPING = re.compile(
    r"attachment|system|summary|progress|queue-operation|last-prompt|tools-used|call-started|cost-state|tag"
    r"|(api-request|file-history|agent|worktree|marble-origami)(-.+)?|(\w+-)?(title|mode|latch|link|snapshot)"
    r"|content-replacement|task-summary|speculation-accept|bridge-session|saved_hook_context"
)
_SESSION_ID = re.compile(r"[0-9a-f-]{36}")


class _Record(Struct, rename="camel", gc=False):
    type: str
    timestamp: str = ""
    cwd: str = ""
    uuid: str = ""
    session_id: str = ""
    is_sidechain: bool = False
    message: Raw = NULL
    tool_use_result: Raw = NULL
    request_session_id: str | None = None
    forked_from: dict[str, Any] | None = None

    def is_copied(self) -> bool:
        """From the session that this one was forked from, where it counts."""
        return bool(self.forked_from) or self.request_session_id not in (None, self.session_id)


class _Block(Struct, gc=False):
    type: str
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Raw = NULL
    text: Raw = NULL


class _Message(Struct, gc=False):
    content: list[_Block] | str
    model: str = ""
    stop_reason: str | None = None


class _Hunk(Struct, gc=False):
    lines: list[str]


class _Edited(Struct, rename="camel", gc=False):
    original_file: str | None = None
    structured_patch: list[_Hunk] = []


class _Delegated(Struct, rename="camel", gc=False):
    agent_id: str | None = None


_record, _message = decoder(_Record), decoder(_Message)
_edited, _delegated = decoder(_Edited), decoder(_Delegated)


def transcripts() -> Iterator[Path]:
    projects = agent_folder("CLAUDE_CONFIG_DIR", ".claude") / "projects"
    yield from projects.glob("*/*.jsonl")
    yield from projects.glob("*/*/subagents/**/agent-*.jsonl")


def describe(path: Path) -> Transcript | None:
    is_damaged = False
    for first in first_records(path, _record):
        is_damaged |= first is None
        if first and first.cwd:
            # A resumed session may start with the earlier one's records, under the earlier one's id.
            is_named = not first.is_sidechain and _SESSION_ID.fullmatch(path.stem)
            session = path.stem if is_named else first.session_id or path.stem
            shares = (first.session_id, first.uuid)
            return Transcript(path, "claude", session, first.cwd, first.timestamp, first.is_sidechain, shares)
    return Transcript(path, "claude", path.stem, "") if is_damaged else None


def read(transcript: Transcript) -> Iterator[Act]:
    reader = _Reader(transcript.folder)
    yield from read_lines(transcript.path, reader.read)
    yield from reader.waiting.values()
    yield from filter(None, [reader.answered])


class _Reader:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.waiting: dict[str, Call] = {}  # for their results
        self.delegating: set[str] = set()  # the calls that start a subagent
        self.answered: TurnEnd | None = None  # older versions do not say whether a call follows the words

    def read(self, line: bytes, _: int) -> Iterator[Act]:
        record = _record(line)
        if record.type == "assistant":
            if not record.is_copied():
                yield from self._asked(record, _message(record.message))
        elif record.type == "user":
            if self.waiting or self.delegating or self.answered:
                yield from self._told(record, _message(record.message))
        elif not _BOOKKEEPING.fullmatch(record.type):
            raise Unknown

    def _asked(self, record: _Record, message: _Message) -> Iterator[Act]:
        self.answered, folder = None, record.cwd or self.folder
        blocks = [_Block("text")] if isinstance(message.content, str) else message.content
        for block in blocks:
            if block.type == "tool_use" and block.name in _TOOLS:
                call = call_to(block.name, block.input, block.id, record.timestamp, folder, message.model)
                yield from filter(None, [self.waiting.pop(block.id, None)])
                self.waiting[block.id] = call
            elif block.name in ("Agent", "Task"):
                self.delegating.add(block.id)
        if blocks and blocks[-1].type == "text" and not record.is_sidechain:
            if message.stop_reason == "end_turn":
                yield TurnEnd(seconds(record.timestamp))
            elif not message.stop_reason:
                self.answered = TurnEnd(seconds(record.timestamp))

    def _told(self, record: _Record, message: _Message) -> Iterator[Act]:
        blocks = [] if isinstance(message.content, str) else message.content
        if self.answered and not any(bytes(one.text).startswith(b'"[Request interrupted') for one in blocks):
            yield self.answered
        self.answered = None
        for block in blocks:
            if call := self.waiting.get(block.tool_use_id):
                _note_result(call, block, bytes(record.tool_use_result) if call.edits else b"")
                yield self.waiting.pop(block.tool_use_id)
            elif block.tool_use_id in self.delegating:
                self.delegating.remove(block.tool_use_id)
                details = bytes(record.tool_use_result)
                if details.startswith(b"{") and (subagent := _delegated(details).agent_id):
                    yield Delegation(subagent)


def _note_result(call: Call, result: _Block, details: bytes) -> None:
    said = bytes(memoryview(result.content)[:60])
    call.took_effect = not result.is_error or b'"Exit code ' in said or b'"Command timed out' in said
    if b'"File created' in said:
        call.before = ""
    elif details.startswith(b"{") and call.took_effect:
        edited = _edited(details)
        call.before = edited.original_file
        # The patch shows tabs as spaces.
        if call.before is None and edited.structured_patch and "\\t" not in repr(call.edits):
            diff = "".join("\n".join(["@@", *hunk.lines, ""]) for hunk in edited.structured_patch)
            call.edits, call.has_whole_lines = (edit_by_diff(call.edits[0].path, diff),), True
