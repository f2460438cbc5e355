"""The changes that a past call made, from its transcript alone. Today's files say nothing of that day's."""

import re
from typing import NamedTuple

from govbot.checker.edits import Edit, apply
from govbot.checker.machine import LocalMachine
from govbot.checker.sessions.transcripts import Call
from govbot.checker.sessions.worktrees import Worktrees
from govbot.git.diffs import Change, patch_between

_HUNK = re.compile(r"(?m)^(@@ -0,0 \+)(\d+)")


class PastMachine(LocalMachine):
    def content(self, path: str) -> bytes | None:
        return self.pending.get(path)


class Made(NamedTuple):
    changes: tuple[Change, ...]
    contents: dict[str, bytes]  # of the files that are known whole


def made_by(call: Call, worktrees: Worktrees) -> Made:
    changes, contents = [], {}
    for edit in call.edits:
        name = worktrees.name(call.folder, edit.path)
        origin = worktrees.name(call.folder, edit.moved_from) if edit.moved_from else None
        if name:
            after, patch = _applied(edit, call.before)
            is_from_outside = edit.moved_from and not origin
            changes.append(Change(name, None if is_from_outside else patch, edit.removes, origin or ""))
            if after is not None:
                contents[name] = after.encode(errors="backslashreplace")
        elif origin:
            changes.append(Change(origin, removed=True))
    return Made(tuple(changes), contents)


def _applied(edit: Edit, before: str | None) -> tuple[str | None, str | None]:
    """The file afterwards, if that is known, and the patch."""
    if before and edit.replacements and len(edit.replacements) == 1 and "\r" not in before:
        [(old, _, is_everywhere)] = edit.replacements
        if old and not is_everywhere and (at := before.find(old)) >= 0:
            return _applied_between(edit, before, at, at + len(old))
    if before is not None or edit.replacements is None:
        return apply(edit, before or "")
    pairs = [(_ended(old), _ended(new)) for old, new, _ in edit.replacements]
    return None, patch_between("".join(old for old, _ in pairs), "".join(new for _, new in pairs))


def _applied_between(edit: Edit, before: str, first: int, last: int) -> tuple[str, str]:
    """The same, but quicker: it compares only the lines that these two places are in, and those between."""
    start, end = before.rfind("\n", 0, first) + 1, before.find("\n", last) + 1 or len(before)
    (middle, patch), above = apply(edit, before[start:end]), before.count("\n", 0, start)
    renumbered = _HUNK.sub(lambda hunk: f"{hunk[1]}{int(hunk[2]) + above}", patch or "")
    return f"{before[:start]}{middle}{before[end:]}", renumbered


def _ended(text: str) -> str:
    return f"{text}\n" if text and not text.endswith("\n") else text


def hides_lines(call: Call) -> bool:
    """Whether it wrote lines that the transcript shows only in part, or moved a file."""
    is_partial = call.before is None and not call.has_whole_lines
    return call.took_effect and any(one.moved_from or (is_partial and one.replacements) for one in call.edits)
