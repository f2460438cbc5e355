"""Codex's transcripts: a file for each session, and one for each of its subagents.

All versions record what the model asked for. Newer ones also record an item for what was then done.
"""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from msgspec import Raw, Struct

from govbot.checker.edits import Edit, read_codex_patch
from govbot.checker.sessions.codex_scripts import read_script
from govbot.checker.sessions.transcripts import (
    NULL,
    Act,
    Call,
    Delegation,
    Transcript,
    TurnEnd,
    Unknown,
    Unread,
    agent_folder,
    decoder,
    edit_by_diff,
    first_records,
    read_lines,
    seconds,
    stem_of,
)

_SHELL_TOOLS = ("shell", "shell_command", "exec_command", "container.exec", "local_shell")
_BOOKKEEPING = re.compile(r"session_meta|compacted|world_state|token_usage_record|inter_agent_\w+")
_TALK = re.compile(
    r"(agent_)?message|reasoning|additional_tools|ghost_snapshot|\w*compaction\w*"
    r"|(web_search|tool_search|image_generation)_\w+"
)
_PATCH_COMMAND = re.compile(r"\s*(?:cd\s+(\S+)\s*&&\s*)?apply_?patch\b")
_STARTED = re.compile(rb'exit_code\\?"|Exit code: |Process (exited|running) with')
_ID_LENGTH = 36


class _Payload(Struct, gc=False):
    type: str = ""
    id: str | None = None
    call_id: str | None = None
    name: str | None = None
    arguments: Raw = NULL
    input: Raw = NULL
    action: Raw = NULL
    output: Raw = NULL
    item: Raw = NULL
    started_at_ms: float | None = None
    cwd: str | None = None
    model: str | None = None
    history_mode: str | None = None
    session_id: str | int | None = None
    forked_from_id: str | None = None
    source: Raw = NULL


class _Record(Struct, gc=False):
    type: str
    timestamp: str = ""
    payload: _Payload | None = None


class _Shell(Struct, gc=False):
    command: list[str] | str | None = None
    cmd: str | None = None
    workdir: str | None = None
    working_directory: str | None = None


class _Changed(Struct, gc=False):
    type: str
    content: str | None = None
    unified_diff: str = ""
    move_path: str | None = None


class _Item(Struct, gc=False):
    type: str
    id: str = ""
    status: Any = None
    command: list[str] | str | None = None
    cwd: str | None = None
    source: Any = None
    agent_thread_id: str | None = None
    changes: dict[str, _Changed] = {}


_record, _shell, _item, _text = decoder(_Record), decoder(_Shell), decoder(_Item), decoder(str)
_patch = decoder(dict[str, str])


def transcripts() -> Iterator[Path]:
    """While Codex is compressing one, it is there in both forms, and the plain one counts."""
    for name in ("sessions", "archived_sessions"):
        folder = agent_folder("CODEX_HOME", ".codex") / name
        yield from folder.rglob("rollout-*.jsonl")
        yield from (one for one in folder.rglob("rollout-*.jsonl.zst") if not one.with_suffix("").exists())


def describe(path: Path) -> Transcript | None:
    """Without its first record, a file may be a subagent's."""
    own, is_damaged = stem_of(path)[-_ID_LENGTH:], False
    for record in first_records(path, _record):
        is_damaged |= record is None
        if record and (first := record.payload) and first.cwd:
            source, own = bytes(first.source), first.id or own
            parents = [one.decode() for one in re.findall(rb'"parent_thread_id": ?"([\w-]+)"', source)]
            session = str(first.session_id or next(iter(parents), own))
            is_subagent = is_damaged or session != own or b'"subagent"' in source
            shares = (own, first.forked_from_id or "")
            return Transcript(path, "codex", session, first.cwd, record.timestamp, is_subagent, shares)
    return Transcript(path, "codex", own, "") if is_damaged else None


def read(transcript: Transcript) -> Iterator[Act]:
    reader = _Reader(transcript.folder)
    yield from read_lines(transcript.path, reader.read)
    for asked in reader.waiting.values():
        yield from asked.calls
        yield from filter(None, [asked.doubt])
    yield from filter(None, [reader.answered])


class _Asked(Struct):
    calls: list[Call]
    is_script: bool = False
    doubt: Unread | None = None  # of a script that may have made other calls


class _Reader:
    def __init__(self, folder: str) -> None:
        self.folder, self.model, self.has_items, self.marks_turns = folder, "", False, False
        self.waiting: dict[str, _Asked] = {}  # for their results
        self.patched = 0  # how many patches have items, since the last script began
        self.answered: TurnEnd | None = None  # older versions do not record the end of a turn

    def read(self, line: bytes, number: int) -> Iterator[Act]:
        record = _record(line)
        if not (payload := record.payload):
            raise Unknown
        if record.type == "response_item":
            yield from self._exchanged(payload, record.timestamp, number)
        elif record.type == "event_msg":
            yield from self._happened(payload, record.timestamp)
        elif record.type == "turn_context":
            self.folder, self.model = payload.cwd or self.folder, payload.model or self.model
        elif _BOOKKEEPING.fullmatch(record.type):
            self.has_items |= payload.history_mode == "paginated"
        else:
            raise Unknown

    def _happened(self, event: _Payload, time: str) -> Iterator[Act]:
        match event.type:
            case "item_completed":
                at = event.started_at_ms / 1000 if event.started_at_ms else seconds(time)
                yield from self._done(_item(event.item), at)
            case "task_started" | "turn_started":
                self.marks_turns = True
            case "task_complete" | "turn_complete":
                yield TurnEnd(seconds(time))
            case "agent_message" if not self.marks_turns:
                self.answered = TurnEnd(seconds(time))
            case "user_message":
                yield from filter(None, [self.answered])
                self.answered = None
            case "turn_aborted":
                self.answered = None

    def _done(self, item: _Item, at: float) -> Iterator[Act]:
        if item.type == "CommandExecution" and item.source != "user_shell":
            folder = unquote(item.cwd[7:]) if item.cwd and item.cwd.startswith("file://") else item.cwd
            call = self._command(item.id, at, item.command, folder)
            call.took_effect = item.status != "declined"
            yield call
        elif item.type == "FileChange":
            call = self._edits(item.id, at, [_edit(*change) for change in item.changes.items()])
            call.took_effect = item.status == "completed"
            self.patched += 1
            yield call
        elif item.agent_thread_id:
            yield Delegation(item.agent_thread_id)

    def _exchanged(self, item: _Payload, time: str, number: int) -> Iterator[Act]:
        name = item.call_id or item.id or ""
        if item.type in ("function_call", "custom_tool_call", "local_shell_call"):
            self.answered = None
            if asked := self._asked(item, name, seconds(time), number):
                yield from self._finished(name, NULL)
                self.waiting[name] = asked
        elif item.type.endswith("_call_output"):
            yield from self._finished(name, item.output)
        elif not _TALK.fullmatch(item.type):
            raise Unknown

    def _asked(self, item: _Payload, name: str, at: float, number: int) -> _Asked | None:
        is_shell = item.type == "local_shell_call"
        if is_shell or item.name in _SHELL_TOOLS:
            given = _shell(item.action if is_shell else _text(item.arguments).encode())
            folder = given.workdir or given.working_directory
            return _Asked([self._command(name, at, given.cmd or given.command, folder)])
        if item.name == "apply_patch":
            is_json = item.type == "function_call"
            patch = _patch(_text(item.arguments).encode()).get("input", "") if is_json else _text(item.input)
            return _Asked([self._edits(name, at, read_codex_patch(patch))])
        if item.name == "exec" and item.type == "custom_tool_call":
            script, self.patched = read_script(_text(item.input)), 0
            calls = [self._edits(name, at, read_codex_patch(patch)) for patch in script.patches]
            calls += [self._command(name, at, line, None) for line in script.commands]
            doubt = Unread(number, "this script does not spell out all of its calls")
            return _Asked(calls, True, doubt if script.has_more else None)
        return None

    def _finished(self, name: str, output: Raw) -> Iterator[Act]:
        if not (asked := self.waiting.pop(name, None)):
            return
        said = bytes(output)
        is_complete = asked.is_script and b'"Script failed' not in said[:100]
        if asked.doubt and not (is_complete and self.has_items):  # a call that is refused leaves no item
            yield asked.doubt
        if asked.is_script:
            others = [call for call in asked.calls if not call.edits]
            if is_complete and not self.waiting and self.patched == len(asked.calls) - len(others):
                asked.calls = others  # so as not to judge its patches twice
        for call in asked.calls:
            if asked.is_script:  # whose items say which of its calls were reached
                call.took_effect = is_complete and not self.has_items
            else:
                call.took_effect = b"Success. Updated" in said if call.edits else bool(_STARTED.search(said))
            yield call

    def _command(self, name: str, at: float, given: list[str] | str | None, within: str | None) -> Call:
        if given is None:
            raise ValueError("no command")
        folder = os.path.join(self.folder, within) if within else self.folder  # noqa: PTH118 (faster)
        line, is_powershell = (given, False) if isinstance(given, str) else _line(given)
        if (patching := _PATCH_COMMAND.match(line)) and (edits := read_codex_patch(line)):
            folder = str(Path(folder, (patching[1] or "").strip("'\"")))
            return Call(name, at, folder, self.model, edits=tuple(edits), has_whole_lines=True)
        return Call(name, at, folder, self.model, line, is_powershell)

    def _edits(self, name: str, at: float, edits: list[Edit]) -> Call:
        return Call(name, at, self.folder, self.model, edits=tuple(edits), has_whole_lines=True)


def _line(words: list[str]) -> tuple[str, bool]:
    """The shell line, as hooks are told it, and whether it is PowerShell's."""
    if len(words) > 2 and words[-2] in ("-c", "-lc", "-Command"):
        program = words[0].lower().removesuffix(".exe")
        if program.endswith(("sh", "powershell")):
            return words[-1], program.endswith(("pwsh", "powershell"))
    return "\n".join(words) if words and _PATCH_COMMAND.fullmatch(words[0]) else shlex.join(words), False


def _edit(path: str, change: _Changed) -> Edit:
    if change.type == "update":
        return edit_by_diff(change.move_path or path, change.unified_diff)._replace(
            moved_from=path if change.move_path else ""
        )
    return Edit(path, removes=True) if change.type == "delete" else Edit(path, change.content)
