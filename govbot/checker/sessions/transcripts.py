"""What every agent's transcript is read into, and the reading of one line after another."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from errno import EIO
from pathlib import Path
from typing import NamedTuple
lazy from compression import zstd

import msgspec
from msgspec import Struct

from govbot.checker.edits import Edit, read_codex_patch
from govbot.checker.hooks.payloads import tool_call

NULL = msgspec.Raw(b"null")
DAMAGED = (msgspec.DecodeError, ValueError, RecursionError)

_BUFFER = 2**18
_BOM = b"\xef\xbb\xbf"
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")
_LIKE_A_CALL = re.compile(
    rb'"(?:command|cmd|arguments|args|input|action|changes|patch|file_?path|tool_?(?:name|calls?|use))"', re.I
)


class Transcript(NamedTuple):
    """A file, as its first records describe it."""

    path: Path
    agent: str
    session: str  # for a subagent, the session that started it
    folder: str  # where the agent was started, or "" if the record that says so is damaged
    started: str = ""  # as the file gives the time, which sorts in order
    is_subagent: bool = False
    shares: tuple[str, ...] = ()  # ids that it has in common with the files whose history it may repeat


def stem_of(path: Path) -> str:
    return Path(path.name.removesuffix(".zst")).stem


class Call(Struct, gc=False):
    """A shell line or some edits that an agent asked for."""

    id: str
    at: float
    folder: str
    model: str
    command: str | None = None
    is_powershell: bool = False
    edits: tuple[Edit, ...] = ()
    took_effect: bool = False  # the command was started, or the edits were made
    before: str | None = None  # all that the one file held, if the transcript gives it
    has_whole_lines: bool = False  # as a patch has. A replaced string may be part of a line


class TurnEnd(Struct, gc=False):
    at: float


class Delegation(Struct, gc=False):
    subagent: str  # its id, with which the name of its file ends


class Unread(Struct, gc=False, array_like=True):
    """A record that could not be read. The cause never quotes it."""

    line: int | None
    cause: str
    may_be_call: bool = True


class Unknown(Exception):
    """A record of a kind that govbot has not met."""


Act = Call | TurnEnd | Delegation | Unread


def agent_folder(variable: str, name: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / name)


def decoder[T](shape: type[T]) -> Callable[[bytes | msgspec.Raw], T]:
    strictly = msgspec.json.Decoder(shape).decode

    def decode(data: bytes | msgspec.Raw) -> T:
        try:
            return strictly(data)
        except msgspec.DecodeError:  # JavaScript cuts long text in the middle of an emoji, and writes that
            return strictly(_SURROGATE.sub(rb"\\uff", bytes(data).removeprefix(_BOM)))

    return decode


@contextmanager
def _opened(path: Path, buffer: int = -1) -> Iterator[Iterable[bytes]]:
    """Codex compresses its older transcripts."""
    if path.suffix != ".zst":
        with path.open("rb", buffer) as file:
            yield file
        return
    try:
        with zstd.open(path) as packed:
            yield packed
    except (zstd.ZstdError, EOFError) as error:
        raise OSError(EIO, "it is cut short or damaged") from error


def first_records[T](path: Path, decode: Callable[[bytes], T]) -> Iterator[T | None]:
    """For as long as they are asked for. None stands for one that is damaged."""
    with _opened(path) as file:
        for line in filter(bytes.strip, file):
            try:
                yield decode(line)
            except DAMAGED:
                yield None


def read_lines(path: Path, read: Callable[[bytes, int], Iterable[Act]]) -> Iterator[Act]:
    with _opened(path, _BUFFER) as file:
        for number, line in enumerate(file, 1):
            try:
                yield from read(line, number)
            except Unknown:
                yield Unread(number, "this kind of record is not known", bool(_LIKE_A_CALL.search(line)))
            except DAMAGED:
                if line.strip():
                    yield Unread(number, "this record is cut short or damaged")


def seconds(time: str) -> float:
    moment = datetime.fromisoformat(time)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def call_to(tool: str, given: object, name: str, time: str, folder: str, model: str) -> Call:
    """A call to the tool that hooks know by this name."""
    asked = tool_call({"tool_name": tool, "tool_input": given})
    return Call(name, seconds(time), folder, model, asked.command, asked.is_powershell, asked.edits)


def edit_by_diff(path: str, diff: str) -> Edit:
    """The edit that a unified diff of one file makes."""
    hunks = diff[max(diff.find("@@"), 0) :]
    return read_codex_patch(f"*** Update File: file\n{hunks}")[0]._replace(path=path)
