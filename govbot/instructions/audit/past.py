"""A branch's history, read only as far back as the instruction files' words go."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from govbot.git.walk import Step, pages_back
from govbot.instructions.agent_files import INSTRUCTION_FILE
from govbot.instructions.audit.clone import Clone
from govbot.instructions.audit.references import Reference
from govbot.instructions.files import InstructionFile, read_file


class Mention(NamedTuple):
    file: InstructionFile
    reference: Reference


class Birth(NamedTuple):
    """When a name was written in an instruction file, since when it has stayed."""

    age: int  # how many steps back
    path: str  # what the file was called then


def _whole(name: str) -> re.Pattern[str]:
    return re.compile(rf"{re.escape(name)}(?<!\w{re.escape(name)})(?!\w)")


class Past:
    def __init__(self, clone: Clone) -> None:
        self.clone = clone
        self.steps: list[Step] = []  # the newest first, so that a step's index is its age
        self.lacks_blobs = False
        self._texts: dict[str, str] = {"": ""}
        self._whole = cache(_whole)  # there may be more names than `re` remembers

    def births(self, mentions: Collection[Mention]) -> dict[Mention, Birth]:
        """Words that are not committed have none, nor have those in a version that cannot be read."""
        files, paths = self.clone.files, {mention.file.path for mention in mentions}
        self._load({files.get(path, "") for path in paths})
        waiting: dict[str, list[Mention]] = defaultdict(list)
        for mention in mentions:
            if self._holds(files.get(mention.file.path, ""), mention):
                waiting[mention.file.path].append(mention)
        born: dict[Mention, Birth] = {}
        for age, step in self._walk(paths) if waiting else ():
            for path, held in [(path, waiting.pop(path)) for path in step.edits.keys() & waiting.keys()]:
                for mention in held if step.edits[path][0] in self._texts else ():
                    if source := self._source(step, path, mention):
                        waiting[source].append(mention)
                    else:
                        born[mention] = Birth(age, path)
            if not waiting:
                break
        return born

    def changed_since(self, age: int) -> dict[str, str]:
        """The blob that each file had then, of those that have changed since. It is "" if there was none."""
        return {path: before for step in self.steps[:age] for path, (before, _) in step.edits.items()}

    def paths_at(self, age: int) -> list[str]:
        return [path for path, blob in (self.clone.files | self.changed_since(age)).items() if blob]

    def after(self, age: int) -> Iterator[tuple[int, Step]]:
        """The steps since, in the order in which they were made."""
        return ((younger, self.steps[younger]) for younger in reversed(range(age)))

    def _walk(self, paths: set[str]) -> Iterator[tuple[int, Step]]:
        for page in pages_back(self.clone.git, self.clone.commit):
            edited = {path for step in page for path in step.edits}
            ours = {path for path in edited if path in paths or INSTRUCTION_FILE.search(path)}
            self._load(
                {blob for step in page for path in ours & step.edits.keys() for blob in step.edits[path]}
            )
            self.steps += page
            yield from enumerate(page, len(self.steps) - len(page))

    def _source(self, step: Step, path: str, mention: Mention) -> str | None:
        """The file that held the name before this step: the same one, or one that it was moved out of."""
        if self._holds(step.edits[path][0], mention):
            return path
        moved = (
            other
            for other, (before, after) in step.edits.items()
            if self._holds(before, mention) and not self._holds(after, mention)
        )
        return max(moved, key=lambda other: len(posixpath.commonpath([other, path])), default=None)

    def _holds(self, blob: str, mention: Mention) -> bool:
        text, name = self._texts.get(blob, ""), mention.reference.text
        return name in text and bool(self._whole(name).search(text))

    def _load(self, blobs: set[str]) -> None:
        for blob, data in self.clone.read(blobs - self._texts.keys()):
            if data is None:
                self.lacks_blobs = True
            else:
                self._texts[blob] = read_file("", data).text
