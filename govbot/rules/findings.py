"""What is out of date in instruction files: names that are gone, words said twice, and text never loaded."""

from datetime import date
from hashlib import sha256
from typing import Literal

from msgspec import Struct

from govbot.rules.rule import Place
from govbot.text import fence_for, one_line, shorten

NameKind = Literal["path", "script", "target", "symbol"]


class Finding(Struct, frozen=True, kw_only=True, tag_field="type"):
    id: str  # stays the same while the instruction only moves or is wrapped anew
    path: str
    line: int
    instruction: str
    dismissed: str | None = None  # the reason

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


class Stale(Finding, frozen=True, kw_only=True, tag="stale"):
    """A name that the repository has no more. Each line of a file that holds it has the same id."""

    reference: str  # as it is written in that line
    kind: NameKind
    removed_by: str | None = None  # the commit. None for the wrong case, and for a change being checked
    removed_on: date | None = None
    commit_subject: str | None = None
    moved_to: str | None = None  # what to write in that line in place of `reference`
    is_wrong_case: bool = False
    is_only_subject: bool = False  # all that its passage names is gone, and none of it moved

    @property
    def says(self) -> str:
        name = _code(self.reference)
        if self.is_wrong_case:
            right = f": it is {_code(self.moved_to)}" if self.moved_to else ""
            return f"{name} is in the wrong letter case{right}."
        verb = "moved" if self.kind == "path" else "renamed"
        fate = f"{verb} to {_code(self.moved_to)}" if self.moved_to else "removed"
        if not self.removed_by:
            return f"{name} is {fate} by this change."
        return f"{name} was {fate} by {self.removed_by[:10]} on {self.removed_on}."


class Duplicate(Finding, frozen=True, kw_only=True, tag="duplicate"):
    """The later copy. Every agent that loads it also loads the first, for the same files."""

    first: Place
    is_exact: bool

    @property
    def says(self) -> str:
        nearly = "" if self.is_exact else ", in nearly the same words"
        return f"This repeats {_code(f'{self.first.path}:{self.first.line}')}{nearly}."


class TooLong(Finding, frozen=True, kw_only=True, tag="too_long"):
    """`line` is the first that the agent does not get whole."""

    agent: str
    size: int  # in bytes, with the files that the agent loads before this one
    limit: int

    @property
    def says(self) -> str:
        return (
            f"{self.agent} stops reading at line {self.line} of {_code(self.path)}: it loads "
            f"{self.limit:,} bytes of instructions, and here they come to {self.size:,}."
        )


OutdatedFinding = Stale | Duplicate | TooLong


def finding_id(*parts: str) -> str:
    return sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:10]


def _code(text: str) -> str:
    text = shorten(one_line(text), 300)
    fence, space = fence_for(text), " " * ("`" in text)
    return f"{fence}{space}{text}{space}{fence}"
