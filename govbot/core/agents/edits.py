"""The edits that agents ask for, and what each would leave in a file."""

from collections.abc import Iterator
from typing import NamedTuple

from govbot.core.diffs import lines_of, patch_adding


class Edit(NamedTuple):
    """A whole new `content`, or `replacements` in the old one. With neither, what it writes is unknown."""

    path: str
    content: str | None = None
    replacements: tuple[tuple[str, str, bool], ...] | None = None  # old, new, and whether everywhere
    removes: bool = False
    moved_from: str = ""


def apply(edit: Edit, before: str) -> tuple[str | None, str | None]:
    """The file afterwards, and the patch for the lines that are new in it."""
    if edit.removes:
        return None, ""
    after = edit.content
    if edit.replacements is not None:
        after = before.replace("\r\n", "\n")
        for old, new, everywhere in edit.replacements:
            after = _replaced(after, old.replace("\r\n", "\n"), new, everywhere)
    return after, None if after is None else patch_adding(before, after)


def _replaced(text: str, old: str, new: str, everywhere: bool) -> str:
    if old and old in text:
        return text.replace(old, new, -1 if everywhere else 1)
    # Some agents match loosely, so the new lines may well be written somewhere.
    kept = set(lines_of(old))
    return "".join(f"{line}\n" for line in (*lines_of(text), *(n for n in lines_of(new) if n not in kept)))


def read_codex_patch(patch: str) -> list[Edit]:
    sections: list[tuple[str, str, list[str]]] = []
    for line in lines_of(patch):
        # Within an update, a line that starts with a space is context.
        in_update = line.startswith(" ") and sections and sections[-1][0] == "*** Update File"
        action, _, path = line.strip().partition(": ")
        if action in ("*** Add File", "*** Update File", "*** Delete File"):
            sections.append((action, path, []))
            if in_update:
                sections[-2][2].append(line)
        elif sections:
            sections[-1][2].append(line)
    return [_edit(*section) for section in sections]


def _edit(action: str, path: str, lines: list[str]) -> Edit:
    if action == "*** Delete File":
        return Edit(path, removes=True)
    if action == "*** Add File":
        return Edit(path, "".join(f"{line[1:]}\n" for line in lines if line.startswith("+")))
    moves = [line.partition(": ")[2].strip() for line in lines if line.startswith("*** Move to: ")]
    replacements = tuple(_hunks(lines))
    return Edit(moves[0], None, replacements, moved_from=path) if moves else Edit(path, None, replacements)


def _hunks(lines: list[str]) -> Iterator[tuple[str, str, bool]]:
    old, new = "", ""
    for line in (*lines, "@@"):
        if line.startswith("@@"):
            if old or new:
                yield old, new, False
            old, new = "", ""
        elif not line.startswith("***"):
            old += "" if line.startswith("+") else f"{line[1:]}\n"
            new += "" if line.startswith("-") else f"{line[1:]}\n"
