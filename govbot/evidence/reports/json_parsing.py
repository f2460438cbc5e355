"""Decoding another tool's JSON into only the parts that govbot reads, so that a large report stays small."""

import re
from collections.abc import Iterator

import msgspec

from govbot.errors import Problem, Unreadable
from govbot.text import one_line, shorten

_LINE = re.compile(rb"[^\n]*\n?")

NO_MESSAGE = msgspec.Raw(b"null")  # a message is searched as it is written, and never kept


def has_keys(head: bytes, *keys: str) -> bool:
    """Whether these are keys near the top. A receipt may have any key, so it never fits."""

    def has(key: str) -> bool:
        return bool(re.search(rb'"%b"\s*:' % key.encode(), head))

    return all(map(has, keys)) and not has("checks_executed")


def is_list(data: bytes | bytearray) -> bool:
    return bool(re.match(rb"\s*\[", data))


def decode[T](data: bytes | bytearray | msgspec.Raw, shape: type[T], what: str) -> T:
    try:
        return msgspec.json.decode(data, type=shape, strict=False)
    except RecursionError:
        raise Unreadable("this JSON is nested too deeply", "Write it again.") from None
    except (ValueError, msgspec.DecodeError) as error:
        cause = f"this is not {what}: {shorten(one_line(str(error)), 200)}"
        fix = "Check that the tool finished, and that nothing else wrote to the file."
        raise Unreadable(cause, fix) from None


def decode_list[T](data: bytearray | msgspec.Raw, shape: type[T], what: str) -> Iterator[T]:
    """One at a time, since all of them at once take more memory than the file."""
    return (decode(item, shape, what) for item in decode(data, list[msgspec.Raw], what))


def decode_lines[T](data: bytearray, shape: type[T], what: str, path: str) -> Iterator[T | Problem]:
    for number, line in enumerate(_LINE.finditer(data), 1):
        try:
            if line[0].strip():
                yield decode(line[0], shape, what)
        except Unreadable as fault:
            yield fault.at(path, number)
