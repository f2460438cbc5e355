"""Decoding another tool's JSON into only the parts that govbot reads, so that a large report stays small."""

import re
from collections.abc import Iterator
from typing import TypeVar

import msgspec

from govbot.errors import Problem, Unreadable
from govbot.text import one_line, shorten

_T = TypeVar("_T")
_LINE = re.compile(rb"[^\n]*\n?")

NO_MESSAGE = msgspec.Raw(b"null")  # a message is searched as it is written, and never kept


def has_keys(head: bytes, *keys: str) -> bool:
    """Whether these are keys near the top. A receipt may have any key, so it never fits."""

    def has(key: str) -> bool:
        return bool(re.search(rb'"%b"\s*:' % key.encode(), head))

    return all(map(has, keys)) and not has("checks_executed")


def is_list(data: bytes | bytearray) -> bool:
    return bool(re.match(rb"\s*\[", data))


def decode(data: bytes | bytearray | msgspec.Raw, shape: type[_T], what: str) -> _T:
    try:
        return msgspec.json.decode(data, type=shape, strict=False)
    except RecursionError:
        raise Unreadable("this JSON is nested too deeply", "Write it again.") from None
    except (ValueError, msgspec.DecodeError) as error:
        cause = f"this is not {what}: {shorten(one_line(str(error)), 200)}"
        fix = "Check that the tool finished, and that nothing else wrote to the file."
        raise Unreadable(cause, fix) from None


def decode_list(data: bytearray | msgspec.Raw, shape: type[_T], what: str) -> Iterator[_T]:
    """One at a time, since all of them at once take more memory than the file."""
    return (decode(item, shape, what) for item in decode(data, list[msgspec.Raw], what))


def decode_lines(data: bytearray, shape: type[_T], what: str, path: str) -> Iterator[_T | Problem]:
    for number, line in enumerate(_LINE.finditer(data), 1):
        try:
            if line[0].strip():
                yield decode(line[0], shape, what)
        except Unreadable as fault:
            yield fault.at(path, number)
