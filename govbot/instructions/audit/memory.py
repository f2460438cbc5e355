"""What one audit found out from git, kept so that the next has little to ask."""

from datetime import date

from msgspec import Struct

from govbot.instructions.audit.references import Name


class Removal(Struct, frozen=True, kw_only=True):
    """What became of a name that the repository had."""

    commit: str | None = None  # None for a change that is being checked
    day: date | None = None
    subject: str | None = None
    old: str = ""  # for a path, its place from the root
    new: str | None = None  # its place or name now
    may_live_on: bool = False  # under another name or in a library, even if git does not show where
    is_borrowed: bool = False  # a symbol that the code used and did not declare


class Verdict(Struct, frozen=True):
    rests_on: str  # it holds for any history that has this commit
    removal: Removal | None = None  # None if the repository did not have it when it was written


class Memory(Struct, kw_only=True):
    """All of it is true of `commit`. Names are kept as "KIND NAME"."""

    commit: str | None = None
    witnesses: dict[str, str] = {}  # a blob that holds each living script, target and symbol
    absent: set[str] = set()  # those that no file holds
    unread: dict[str, str] = {}  # the blobs that git lacked when those were looked for, by path
    new_names: set[Name] = set()  # those that stale ones were given, which are looked for as well
    verdicts: dict[str, Verdict] = {}  # on each name that is gone, by its instruction file and spelling
