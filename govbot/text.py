"""Small pieces of wording, and keeping users' text as text."""

import codecs
import json
import re
from collections.abc import Iterable
from difflib import get_close_matches

lazy from govbot.errors import Unreadable

# Control characters, and the marks that reorder text on a screen.
_UNPRINTABLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"

# The Markdown between these is left as it is by prettier.
UNFORMATTED_START, UNFORMATTED_END = "<!-- prettier-ignore-start -->", "<!-- prettier-ignore-end -->"


def decode(data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(f"line {line} is neither UTF-8 nor UTF-16", "Save the file as UTF-8.") from None


def printable(text: str) -> str:
    return text if text.isprintable() else re.sub(_UNPRINTABLE, "\ufffd", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def slugify(name: str) -> str:
    return "-".join(name.replace("`", "").strip("* \t").lower().split())


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def count_words(text: str) -> int:
    return sum(any(map(str.isalnum, word)) for word in text.split())


def did_you_mean(word: str, known: Iterable[str]) -> str:

    return "".join(f"Did you mean {match}?" for match in get_close_matches(word, list(known), n=1))


def line_ending(text: str) -> str:
    found = re.search(r"\r\n|\r|\n", text)
    return found[0] if found else "\n"


def encode_like(data: bytes, text: str) -> bytes:
    """The text in the encoding, and with the byte order mark, that `data` has."""
    if data.startswith(codecs.BOM_UTF16_BE):
        return codecs.BOM_UTF16_BE + text.encode("utf-16-be")
    return text.encode(json.detect_encoding(data))


def fence_for(text: str, least: int = 1) -> str:
    """More backticks in a row than the text has, so that it stays code between them."""
    return "`" * max(least, max(map(len, re.findall(r"`+", text)), default=0) + 1)
