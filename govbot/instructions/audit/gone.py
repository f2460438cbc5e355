"""Which names a repository had when its instructions named them, and has no more."""

import os
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from govbot.git.trees import WorkTreeFiles
from govbot.instructions.agent_files import INSTRUCTION_FILE
from govbot.instructions.audit.clone import Clone
from govbot.instructions.audit.memory import Memory, Removal, Verdict
from govbot.instructions.audit.past import Birth, Mention, Past
from govbot.instructions.audit.path_fates import PathFates
from govbot.instructions.audit.paths import Home, PathIndex
from govbot.instructions.audit.presence import absent_from, absent_names, catch_up
from govbot.instructions.audit.references import Name
from govbot.instructions.audit.word_fates import WordFates
from govbot.instructions.files import Tree
from govbot.instructions.scope import scope_of
from govbot.text import plural, printable


class Inquiry:
    """Asks git about the paths that were not found and about all other names, unless `memory` knows."""

    def __init__(self, clone: Clone, tree: Tree, index: PathIndex, memory: Memory) -> None:
        self._clone, self._tree, self._index, self._memory = clone, tree, index, memory
        self.unknown: list[str] = []

    def removals(self, mentions: Sequence[Mention]) -> dict[Mention, Removal]:
        if self._clone.filter.startswith(("tree", "combine")):
            self.unknown.append("This partial clone lacks old folders, so stale names were not looked for.")
            return {}
        if self._clone.filter and any(one.reference.kind == "symbol" for one in mentions):
            self.unknown.append("This is a partial clone, so symbols were not looked for.")
            mentions = [one for one in mentions if one.reference.kind != "symbol"]
        memory = self._memory
        fresh = catch_up(memory, self._clone)
        words = {one.reference.named for one in mentions if one.reference.kind != "path"}
        absent = absent_names(words | memory.new_names, fresh, self._clone, memory)
        keys = {
            one: self._key(one)
            for one in mentions
            if one.reference.kind == "path" or one.reference.named in absent
        }
        memory.verdicts = {key: memory.verdicts[key] for one, key in keys.items() if self._holds(one, key)}
        if unjudged := [one for one, key in keys.items() if key not in memory.verdicts]:
            memory.verdicts |= {keys[one]: verdict for one, verdict in self._judge(unjudged).items()}
        if absent and memory.unread:
            self.unknown.append(
                f"git could not read {plural(len(memory.unread), 'file')}, so no name was looked for there."
            )
        found = ((one, memory.verdicts[key].removal) for one, key in keys.items() if key in memory.verdicts)
        return self._as_things_stand({one: removal for one, removal in found if removal}, words)

    def _key(self, mention: Mention) -> str:
        file, reference = mention
        parts = (file.path, file.scope.folder, reference.kind, reference.text)
        return printable(" ".join(parts)) + " elsewhere" * self._is_elsewhere(mention)

    def _is_elsewhere(self, mention: Mention) -> bool:
        return mention.reference.kind == "path" and bool(self._index.ending_in(mention.reference.name))

    def _holds(self, mention: Mention, key: str) -> bool:
        """Whether a verdict is remembered, and its path has not moved again."""
        verdict = self._memory.verdicts.get(key)
        if verdict and verdict.removal and verdict.removal.new and mention.reference.kind == "path":
            return self._index.has(verdict.removal.new)
        return verdict is not None

    def _judge(self, mentions: Collection[Mention]) -> dict[Mention, Verdict]:
        past = Past(self._clone)
        births = past.births(mentions)
        paths = PathFates(past)
        words = WordFates(past, {one.reference.named for one in births if one.reference.kind != "path"})
        verdicts = {}
        for mention, birth in births.items():
            reference, home = mention.reference, _home_at(birth, mention)
            if reference.kind == "path":
                verdict = paths.verdict(reference, home, birth.age, self._is_elsewhere(mention))
            else:
                verdict = words.verdict(reference.named, {home.scope, mention.file.scope.folder}, birth.age)
            if verdict:
                verdicts[mention] = verdict
        oldest = [one for one in verdicts if not past.steps[births[one].age].parents]
        if oldest and self._clone.git.is_shallow():
            unknowable = {one: verdicts.pop(one) for one in oldest if not verdicts[one].removal}
            self._say_it_is_shallow(
                {one.reference.named for one in unknowable if not self._is_elsewhere(one)}
            )
        if past.lacks_blobs:
            self.unknown.append("git could not read some old files, so a stale name may have been missed.")
        return verdicts

    def _say_it_is_shallow(self, names: Collection[Name]) -> None:
        if names:
            self.unknown.append(
                "This clone is shallow, so govbot cannot tell whether the repository ever had "
                f"{plural(len(names), 'name')} that it lacks now. Run `git fetch --unshallow`."
            )

    def _as_things_stand(
        self, removals: Mapping[Mention, Removal], words: set[Name]
    ) -> dict[Mention, Removal]:
        """Without the names that uncommitted work brings back, or the new names that have gone in turn."""
        memory = self._memory
        of_words = {one: removal for one, removal in removals.items() if one.reference.kind != "path"}
        new = {one: Name(one.reference.kind, removal.new) for one, removal in of_words.items() if removal.new}
        known, memory.new_names = words | memory.new_names, set(new.values())
        if memory.new_names - known:
            absent_names(words | memory.new_names, memory.unread, self._clone, memory)
        names = {one.reference.named for one in of_words}
        back = names - absent_from(names, self._uncommitted(), self._tree) if names else set()
        return {
            one: replace(removal, new=None) if one in new and " ".join(new[one]) in memory.absent else removal
            for one, removal in removals.items()
            if one.reference.named not in back
        }

    def _uncommitted(self) -> list[str]:
        if not isinstance(self._tree, WorkTreeFiles):
            return []
        git = self._clone.git
        changed = git.output("diff-index", "--name-only", "-z", self._clone.commit, "--").split(b"\0")[:-1]
        return [*map(os.fsdecode, changed), *(self._tree.paths - self._tree.tracked)]


def _home_at(birth: Birth, mention: Mention) -> Home:
    if birth.path == mention.file.path:
        return Home.of(mention.file)
    scope = scope_of(birth.path) if INSTRUCTION_FILE.search(birth.path) else mention.file.scope
    return Home(birth.path.rpartition("/")[0], scope.folder)
