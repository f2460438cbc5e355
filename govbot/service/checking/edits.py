"""From an agent's edits to changes in the repository."""

import os
from collections.abc import Iterable
from pathlib import Path

from govbot.core.agents.edits import Edit, apply
from govbot.core.diffs import text_of
from govbot.model.checking import Change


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
