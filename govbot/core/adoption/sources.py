"""An instruction file: what it applies to, and how it reads once its instructions have moved out."""

import json
import posixpath
import re
from collections.abc import Sequence

from govbot.core.adoption.drafts import line_ending
from govbot.core.adoption.passages import Passage, find_instructions
from govbot.core.instructions.scope import FRONT_MATTER, scope_of
from govbot.core.rulefile.outline import split_lines
from govbot.core.text import decode

POINTER = "Before you start, read and follow every rule in"

_RELATIVE_LINK = re.compile(r"(?s:`+.*?`+)|(?<=\]\()(?![\w+.-]+:|[/<])([^)\s]+)")


class Source:
    def __init__(self, path: str, data: bytes, every_bullet: bool = False) -> None:
        self.path = path
        self.data = data
        self._lines = split_lines(decode(data))
        bare = [line.rstrip("\r\n") for line in self._lines]
        front_matter = FRONT_MATTER.match("\n".join(bare))
        self._front_matter = front_matter[0] if front_matter else ""
        self._body = len(split_lines(self._front_matter))
        hidden = (number < self._body or line.startswith(POINTER) for number, line in enumerate(bare))
        shown = ["" if hide else line for hide, line in zip(hidden, bare, strict=True)]
        self._found = find_instructions(shown, every_bullet)
        self.passages, self.scope = self._found.passages, scope_of(path, self._front_matter)
        self.applies_to = self.scope.paths

    def words_of(self, passage: Passage, rule_file: str) -> str:
        """Its words behind their lead-in, with links that still lead to the same place."""
        joint = "\n\n" if re.match(r"\d+[.)] ", passage.words) else " "
        words = f"{passage.lead_in}{joint}{passage.words}".strip()

        def moved(link: re.Match[str]) -> str:
            if not link[1]:
                return link[0]
            target = posixpath.basename(self.path) + link[1] if link[1].startswith("#") else link[1]
            return _relative(posixpath.join(posixpath.dirname(self.path), target), rule_file)

        return _RELATIVE_LINK.sub(moved, words)

    def without(self, moved: Sequence[Passage], rule_file: str) -> bytes:
        """The file with a pointer to the rules, less these passages and the headings they leave bare."""
        lines, ending = list(self._lines), line_ending("".join(self._lines))
        for passage in moved:
            self._clear(
                lines, passage.lines, passage.remainder and f"{passage.remainder}\n".replace("\n", ending)
            )
        for frame, content in reversed(self._found.frames):
            old, new = ("".join(side[content.start : content.stop]) for side in (self._lines, lines))
            if old != new and not new.strip():
                self._clear(lines, frame, "")
        if not any(line.startswith(POINTER) for line in lines):
            top = max(self._found.top, self._body)
            above, below = "".join(lines[:top]), "".join(lines[top:]).lstrip("\r\n")
            lines = [above, ending * bool(above), pointer(self.path, rule_file), ending * 2, below]
        return ("".join(lines).rstrip("\r\n") + ending).encode(json.detect_encoding(self.data))

    def _clear(self, lines: list[str], span: range, remainder: str) -> None:
        """Blank lines stay only where they still part two things."""
        last = max(number for number in span if self._lines[number].strip())
        lines[span.start : last + 1] = [remainder, *[""] * (last - span.start)]
        previous = next((line for line in reversed(lines[: last + 1]) if line), "")
        for number in range(last + 1, len(lines)):
            if previous.strip() or lines[number].strip():
                break
            lines[number] = ""


def pointer(path: str, rule_file: str) -> str:
    """Claude Code, Gemini CLI and Cursor load a file named after `@`. Other agents are told to read it."""
    link = _relative(rule_file, path)
    if path.endswith(".mdc"):
        return f"{POINTER} @{rule_file}"
    if posixpath.basename(path).upper() in ("CLAUDE.MD", "GEMINI.MD"):
        return f"{POINTER} @{link}"
    return f"{POINTER} [{rule_file}]({link.replace(' ', '%20')})."


def _relative(target: str, seen_from: str) -> str:
    return posixpath.relpath(f"/{target}", f"/{posixpath.dirname(seen_from)}")
