"""An agent's edits, and the changes to the repository that they make."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from govbot.git.diffs import Change, lines_of, patch_between, text_of
from govbot.named_tuple import NamedTuple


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
        return None, patch_between(before, "")
    after = edit.content
    if edit.replacements is not None:
        after = before.replace("\r\n", "\n")
        for old, new, everywhere in edit.replacements:
            after = _replaced(after, old.replace("\r\n", "\n"), new, everywhere)
    return after, None if after is None else patch_between(before, after)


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


def changes_of(
    root: Path, edits: Iterable[tuple[str, Edit]], already_made: bool = False
) -> tuple[tuple[Change, ...], dict[str, bytes]]:
    """The changes, and what each file would hold. Each edit comes after the folder it was made from."""
    changes: list[Change] = []
    contents: dict[str, bytes] = {}
    for folder, edit in edits:
        start = root / folder
        source = start / os.path.expanduser(edit.moved_from or edit.path)  # noqa: PTH111 (never raises)
        before = text_of(source.read_bytes()) if not already_made and os.path.isfile(source) else ""  # noqa: PTH113
        after, patch = apply(edit, before)
        origins = _names(root, start, edit.moved_from) if edit.moved_from else []
        names = _names(root, start, edit.path)
        if edit.moved_from and not origins:
            patch = apply(Edit(edit.path, after), "")[1]
        changes += [Change(name, patch, edit.removes, origins[0] if origins else "") for name in names]
        changes += [Change(origin, removed=True) for origin in origins[1 if names else 0 :]]
        if after is not None:
            contents |= dict.fromkeys(names, after.encode(errors="backslashreplace"))
    return tuple(changes), contents


def _names(root: Path, start: Path, path: str) -> list[str]:
    """The names within the repository that a write reaches: the real one, and any link on the way."""
    given = start / os.path.expanduser(path)  # noqa: PTH111
    spellings = (os.path.realpath(given), Path(os.path.realpath(given.parent), given.name), given)
    paths = dict.fromkeys(Path(os.path.normpath(spelling)) for spelling in spellings)
    return [path.relative_to(root).as_posix() for path in paths if path.is_relative_to(root)]
