"""What a change removes or renames that an instruction still names."""

import re
from collections.abc import Collection, Mapping, Sequence

from govbot.git.command import Git
from govbot.git.diffs import Change
from govbot.instructions.audit.clone import Clone
from govbot.instructions.audit.memory import Removal
from govbot.instructions.audit.path_fates import place_of
from govbot.instructions.audit.paths import Home, PathIndex, files_at, new_place
from govbot.instructions.audit.presence import absent_from
from govbot.instructions.audit.references import Name, Reference
from govbot.instructions.audit.stale import is_found, references_by_file, stale_in
from govbot.instructions.audit.words import Search, declares, provides, removal_of
from govbot.instructions.files import InstructionFiles, Tree
from govbot.rules.findings import Stale

_REMOVED_LINE = re.compile(r"(?m)^-(.*)")


def removed_names(
    git: Git, base: str, changes: Sequence[Change], tree: Tree, files: InstructionFiles
) -> list[Stale]:
    """`changes` lead from the commit `base` to `tree`. The findings have no `removed_by`."""
    references = references_by_file(files)
    if not references or not changes:
        return []
    renames = {change.moved_from: change.path for change in changes if change.moved_from}
    left = {change.path for change in changes if change.removed} | renames.keys()
    left -= {change.path for change in changes if not change.removed}
    remaining = set(tree.paths) - left  # git lists a file until its removal is staged
    words = {one.named for found in references.values() for one in found if one.kind != "path"}
    lost = _lost_words(words, changes, Clone(git, base), tree, remaining)
    if not left and not lost:
        return []
    now, before = PathIndex(remaining), PathIndex((remaining - set(renames.values())) | left)

    def removal(reference: Reference, home: Home) -> Removal | None:
        if reference.kind != "path":
            return lost.get(reference.named)
        place = None if is_found(reference, home, now) else place_of(reference, home, before)
        if not place or now.has(place):
            return None
        new = new_place(place, gone := files_at(place, left), renames)
        return Removal(old=place, new=new, may_live_on=not renames.keys().isdisjoint(gone))

    findings: list[Stale] = []
    for file, named in references.items():
        removals = {one: found for one in named if (found := removal(one, Home.of(file)))}
        findings += stale_in(file, named, removals, {}, tree, now)
    return findings


def _lost_words(
    words: Collection[Name], changes: Sequence[Change], base: Clone, tree: Tree, remaining: Collection[str]
) -> dict[Name, Removal]:
    cut = _cut_from(words, changes)
    changed = [change.path for change in changes if not change.removed]
    absent = absent_from(cut, [*changed, *sorted(set(remaining).difference(changed))], tree) if cut else ()
    lost = {}
    for name in absent:
        blobs = {one: base.files[one.paths[-1]] for one in cut[name] if one.paths[-1] in base.files}
        before, after = dict(base.read(set(blobs.values()))), tree.read([one.path for one in blobs])
        versions = [
            (data, after.get(one.path, b""))
            for one, blob in blobs.items()
            if (data := before[blob]) and provides(name, one.paths[-1], data)
        ]
        if versions:
            lost[name] = removal_of(name, versions, any(declares(name, data) for data, _ in versions))
    return lost


def _cut_from(words: Collection[Name], changes: Sequence[Change]) -> Mapping[Name, list[Change]]:
    """The files that lose a line with each name in it."""
    search = Search(words)
    cut: dict[Name, list[Change]] = {}
    for change in changes:
        if search.reads(path := change.paths[-1]):
            lines = "\n".join(_REMOVED_LINE.findall(change.patch or ""))
            for name in search.mentioned(path, lines.encode(errors="replace")):
                cut.setdefault(name, []).append(change)
    return cut
