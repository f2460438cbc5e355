"""Where a rule's words stand in the instruction files."""

from datetime import date

from msgspec import Struct

from govbot.model.errors import Problem
from govbot.model.rule import Place


class Removal(Struct, frozen=True, array_like=True):
    """Words that left a file, and the last version of it that had them."""

    path: str
    blob: str
    gist: str
    earlier: tuple[str, ...] = ()  # the versions from before its neighbours were removed


class Statement(Struct, kw_only=True, omit_defaults=True):
    """What the instruction files say of a rule that has `stated_in`."""

    places: tuple[Place, ...] = ()  # the passages that are the rule's own
    reworded: bool = False  # or moved, so that the entry is out of date
    words: str = ""  # as they now stand, if they were reworded
    quoted: str = ""  # the part of the entry that quotes them, if notes follow it
    has_wrong_value: bool = False  # they disagree with a pinned value
    withheld_since: date | None = None
    removals: tuple[Removal, ...] = ()
    generated: tuple[str, ...] = ()  # the files in which another tool repeats them
    obstacle: Problem | None = None  # why govbot cannot take them out


class Statements(Struct, kw_only=True):
    rules: dict[str, Statement] = {}  # by slug, for deleted rules too
    untracked: dict[str, int] = {}  # how many instructions have no entry, by file
    sends_to_rule_file: str = ""  # an instruction file through which agents read the rule file
    problems: list[Problem] = []
