"""How the lock is laid out. It follows the repository's formatter, which would otherwise fight govbot."""

import re
from typing import NamedTuple
from unicodedata import combining, east_asian_width

from govbot.settings.layout import Files

_INDENT = re.compile(r'\{\s*?\n([ \t]+)"')
_TALL_LIST = re.compile(r"(?m)^(.*\[)\n((?:[ \t]*+[^\s\[\]{}].*\n)+)[ \t]*(\],?)$")
_FLAT_LIST = re.compile(r'(?m)^[ \t]*(?:"(?:\\.|[^"\\])*": )?\[.+\],?$')
_WIDTH_SETTING = re.compile(rb"(?m)^[^#/\n]*?(?:printWidth|max_line_length)\W+(\d{2,3})\b")
_USUAL_WIDTHS = (80, 100, 120)

STYLE_FILES = (
    "package.json",
    *(f".prettierrc{ending}" for ending in ("", ".json", ".json5", ".yaml", ".yml", ".toml")),
    *(f"{name}.{end}" for name in (".prettierrc", "prettier.config") for end in ("js", "cjs", "mjs", "ts")),
    ".editorconfig",
)


class LockStyle(NamedTuple):
    """prettier's, unless it is told otherwise."""

    indent: str = "  "
    width: int = 80  # a list that fits in it takes one line
    newline: str = "\n"

    def apply(self, lock: bytes) -> bytes:
        """Lay out JSON that has two spaces for each level, and a line for each item."""

        def fitted(tall: re.Match[str]) -> str:
            return line if _width(line := _flat(tall)) <= self.width else tall[0]

        text = re.sub(r"(?m)^ +", lambda spaces: self.indent * (len(spaces[0]) // 2), lock.decode())
        return _TALL_LIST.sub(fitted, text).replace("\n", self.newline).encode()


def style_of(lock: bytes) -> LockStyle:
    """The style that leaves this lock as it is."""
    text = lock.decode(errors="replace").replace("\r\n", "\n")
    fits = max(map(_width, _FLAT_LIST.findall(text)), default=0)
    too_wide = min((_width(_flat(tall)) for tall in _TALL_LIST.finditer(text)), default=float("inf"))
    width = next((usual for usual in _USUAL_WIDTHS if fits <= usual < too_wide), fits)
    return LockStyle(_indent_of(text), width, "\r\n" if b"\r\n" in lock else "\n")


def first_style(files: Files) -> LockStyle:
    """For a new lock. prettier's settings may be code, so package.json shows how it indents."""
    settings = (files.get(path, b"") for path in STYLE_FILES)
    width = next(filter(None, map(_WIDTH_SETTING.search, settings)), None)
    indent = _indent_of(files.get("package.json", b"").decode(errors="replace"))
    return LockStyle(indent, int(width[1])) if width else LockStyle(indent)


def _indent_of(json: str) -> str:
    return found[1] if (found := _INDENT.match(json)) else LockStyle().indent


def _flat(tall: re.Match[str]) -> str:
    return tall[1] + " ".join(item.strip(" \t") for item in tall[2][:-1].split("\n")) + tall[3]


def _width(line: str) -> int:
    """In columns, as prettier counts them."""
    if line.isascii():
        return len(line) + line.count("\t")
    return sum(2 if one == "\t" or east_asian_width(one) in "WF" else not combining(one) for one in line)
