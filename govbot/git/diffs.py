"""Reading git's patches into changes, and writing the patch for an edit that git has not seen."""

import codecs
import os
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
lazy from datetime import date

from govbot.named_tuple import NamedTuple

_WIDE = rb"(?:[\t\r -~]\0){4}"


class Change:
    """One file that was added, changed, renamed or removed."""

    def __init__(
        self, path: str, patch: str | None = "", removed: bool = False, moved_from: str = ""
    ) -> None:
        self.path = path
        self.patch = patch  # unified hunks, or None where an agent did not say what it writes
        self.removed = removed
        self.moved_from = moved_from

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path, self.moved_from) if self.moved_from else (self.path,)

    def keeps_top(self, lines: int) -> bool:
        """Whether so many first lines are surely as they were. The patch must be git's own."""
        first_hunk = re.match(r"@@ -(\d+)", self.patch or "")
        return bool(first_hunk and int(first_hunk[1]) > lines and not self.moved_from)

    @cached_property
    def added(self) -> list[tuple[int, str]]:
        """Each added line, after its number in the new file."""
        lines, number = [], 0
        for line in (self.patch or "").replace("\r\n", "\n").split("\n"):
            mark = line[:1]
            if mark == "+":
                text = line[1:].removesuffix("\r")
                lines.append((number, text.removeprefix("\ufeff") if number == 1 else text))
                number += 1
            elif mark == "@":
                number = int(line.split(" ", 3)[2].partition(",")[0])
            elif mark == " ":
                number += 1
        return lines

    @cached_property
    def dropped(self) -> list[str]:
        """Each line that it takes away."""
        return [line[1:].removesuffix("\r") for line in (self.patch or "").split("\n") if line[:1] == "-"]


class Message(NamedTuple):
    commit: str
    text: str
    author: str = ""  # with the address


def read_patch(patch: bytes) -> tuple[Change, ...]:
    """The output of `git diff --no-prefix`. A file that changes type appears in it twice."""
    changes = map(_change, (b"\n" + patch).split(b"\ndiff --git ")[1:])
    return tuple({change.path: change for change in changes}.values())


def _change(section: bytes) -> Change:
    head, mark, hunks = section.partition(b"\n@@ ")
    names, *about = head.split(b"\n")
    path, moved_from, removed = names[: len(names) // 2], b"", False  # the same name twice, unless renamed
    for line in about:
        if line.startswith(b"rename from "):
            moved_from = line.removeprefix(b"rename from ")
        elif line.startswith(b"rename to "):
            path = line.removeprefix(b"rename to ")
        elif line.startswith(b"deleted file"):
            removed = True
    return Change(_unquoted(path), text_of(mark[1:] + hunks), removed, _unquoted(moved_from))


def _unquoted(name: bytes) -> str:
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return os.fsdecode(name)


def text_of(data: bytes) -> str:
    """Nothing for a binary file. A NUL alone does not make one, or adding it would hide a file."""
    if b"\0" in data and b"\0\0\0" not in data and re.search(_WIDE, data):
        # git cuts UTF-16 into lines in the middle of a character, so only its ASCII can be recovered.
        return re.sub(rb"\0|\xff\xfe|\xfe\xff", b"", data).decode("ascii", "replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return "" if b"\0" in data else data.decode(errors="replace")


def lines_of(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def patch_between(before: str, after: str) -> str:
    """Hunks for the lines that one text has more often than the other."""
    old = Counter(lines_of(before))
    hunks = []
    for number, line in enumerate(lines_of(after), 1):
        if old.get(line):
            old[line] -= 1
        else:
            hunks.append(f"@@ -0,0 +{number} @@\n+{line}\n")
    return "".join(hunks) + hunk_dropping(old.elements())


def hunk_dropping(lines: Iterable[str]) -> str:
    hunk = "".join(f"-{line}\n" for line in lines)
    return hunk and f"@@ -0 +0,0 @@\n{hunk}"


class Commit(NamedTuple):
    sha: str
    day: "date"  # noqa: UP037 (or a hook would import datetime)
    author: str
    message: str
    at: int = 0  # seconds since the epoch
