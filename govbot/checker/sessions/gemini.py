"""Gemini CLI's transcripts: a message on each line, written again as it grows, or one JSON document."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec import Raw, Struct, field

from govbot.checker.sessions.transcripts import (
    DAMAGED,
    NULL,
    Act,
    Call,
    Delegation,
    Transcript,
    TurnEnd,
    Unknown,
    Unread,
    call_to,
    decoder,
    first_records,
    read_lines,
    seconds,
)

_TOOLS = {"run_shell_command": "Bash", "write_file": "Write", "replace": "Edit"}
_FINISHED = ("success", "error", "cancelled")


class _ToolCall(Struct, rename="camel", gc=False):
    id: str
    name: str
    status: str = ""
    agent_id: str | None = None
    args: Raw = NULL
    result_display: Raw = NULL


class _Record(Struct, rename="camel", gc=False):
    """A message, the facts of the session, or a change to either."""

    type: str = ""
    timestamp: str = ""
    model: str | None = None
    content: Raw = NULL
    tool_calls: list[_ToolCall] | None = None
    session_id: str = ""
    kind: str = ""
    messages: list[Raw] = []
    update: _Record | None = field(name="$set", default=None)
    patch: Raw = field(name="$patch", default=NULL)
    rewind_to: str = field(name="$rewindTo", default="")


class _Diff(Struct, rename="camel", gc=False):
    file_path: str = ""
    original_content: str | None = None
    new_content: str | None = None


_record, _diff, _arguments = decoder(_Record), decoder(_Diff), decoder(dict[str, Any])


def projects() -> Iterator[Path]:
    """A folder for each place that it was started in."""
    return (Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini/tmp").glob("*/")


def folder_of(project: Path, by_digest: Mapping[str, str]) -> str:
    """Older versions name a project only by the SHA-256 of its path."""
    mark = project / ".project_root"
    return os.fsdecode(mark.read_bytes().strip()) if mark.is_file() else by_digest.get(project.name, "")


def transcripts(project: Path) -> Iterator[Path]:
    return (path for path in project.glob("chats/**/*.json*") if path.suffix in (".json", ".jsonl"))


def describe(path: Path, folder: str) -> Transcript:
    if path.parent.name != "chats":
        return Transcript(path, "gemini", path.parent.name, folder, is_subagent=True)
    head = _document(path) if path.suffix == ".json" else next(first_records(path, _record), None)
    # The name ends with the start of the id, and so keeps a file whose first record is lost with its session.
    session, shares = head.session_id if head else "", (path.stem,)
    is_subagent = not session or bool(head and head.kind == "subagent")
    return Transcript(path, "gemini", session or path.stem, folder, path.stem, is_subagent, shares)


def _document(path: Path) -> _Record | None:
    try:
        return _record(path.read_bytes())
    except DAMAGED:
        return None


def read(transcript: Transcript) -> Iterator[Act]:
    reader, path = _Reader(transcript.folder), transcript.path
    yield from read_lines(path, reader.read) if path.suffix == ".jsonl" else _read_document(path, reader)
    yield from reader.waiting.values()
    yield from filter(None, [reader.answered])


def _read_document(path: Path, reader: _Reader) -> Iterator[Act]:
    if not (document := _document(path)):
        yield Unread(None, "this file is cut short or damaged")
        return
    for number, message in enumerate(document.messages, 1):
        try:
            yield from reader.read(message, number)
        except (Unknown, *DAMAGED):
            yield Unread(None, f"message {number} is damaged or of a kind that is not known")


class _Reader:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.waiting: dict[str, Call] = {}  # for their results
        self.answered: TurnEnd | None = None  # unless the message comes again, with calls

    def read(self, line: bytes | Raw, number: int) -> Iterator[Act]:
        record = _record(line)
        if record.type == "gemini":
            is_answer = not record.tool_calls and bytes(record.content) not in (b'""', b"null")
            self.answered = TurnEnd(seconds(record.timestamp)) if is_answer else None
            yield from self._calls(record)
        elif record.type == "user":
            yield from filter(None, [self.answered])
            self.answered = None
        elif record.type in ("info", "warning", "error"):
            if b"Request cancelled" in bytes(record.content):
                self.answered = None
        elif record.update or record.session_id:
            for message in (record.update or record).messages:
                yield from self.read(message, number)
        elif record.patch == NULL and not record.rewind_to:  # what is taken back was still done
            raise Unknown

    def _calls(self, message: _Record) -> Iterator[Act]:
        for one in message.tool_calls or ():
            if tool := _TOOLS.get(one.name):
                given = _arguments(one.args)
                folder = os.path.join(self.folder, str(given.get("dir_path") or given.get("directory") or ""))  # noqa: PTH118 (faster)
                call = call_to(tool, given, one.id, message.timestamp, folder, message.model or "")
                self.waiting[one.id] = call
                if one.status in _FINISHED:
                    _note_result(call, one)
                    yield self.waiting.pop(one.id)
            elif one.agent_id:
                yield Delegation(one.agent_id)


def _note_result(call: Call, result: _ToolCall) -> None:
    call.took_effect = result.status == "success"
    if call.edits and call.took_effect and bytes(result.result_display).startswith(b"{"):
        diff, edit = _diff(result.result_display), call.edits[0]
        if diff.new_content is not None:  # Gemini may have corrected the path and the text that it was given
            call.edits = (
                edit._replace(path=diff.file_path or edit.path, content=diff.new_content, replacements=None),
            )
            call.before = diff.original_content or ""
