"""Finding what is stale, said twice or too long in a repository's instruction files."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from govbot.git.command import Git
from govbot.instructions.audit.clone import Clone
from govbot.instructions.audit.duplicates import duplicates
from govbot.instructions.audit.gone import Inquiry
from govbot.instructions.audit.length import too_long
from govbot.instructions.audit.memory import Memory, Removal
from govbot.instructions.audit.past import Mention
from govbot.instructions.audit.paths import Home, PathIndex
from govbot.instructions.audit.references import Reference
from govbot.instructions.audit.stale import in_right_case, is_found, references_by_file, stale_in
from govbot.instructions.files import InstructionFile, InstructionFiles, Tree
from govbot.rules.findings import OutdatedFinding

__all__ = ["Memory", "Outdated", "find_outdated"]


class Outdated(Struct):
    findings: list[OutdatedFinding] = []  # the stale first, and the dismissed among them
    unknown: list[str] = []  # sentences on what could not be known


def find_outdated(
    git: Git | None, commit: str | None, tree: Tree, files: InstructionFiles, memory: Memory
) -> Outdated:
    """`tree` is the files of `commit`, or a work tree that stands on it. `memory` is brought up to date."""
    references = references_by_file(files)
    clone = Clone(git, commit) if git and commit else None
    result = _stale(references, clone, tree, memory) if references else Outdated()
    result.findings += [*duplicates(files), *too_long(files, tree)]
    return result


def _stale(
    references: Mapping[InstructionFile, Sequence[Reference]], clone: Clone | None, tree: Tree, memory: Memory
) -> Outdated:
    index, result = PathIndex(tree.paths), Outdated()
    mentions = (Mention(file, reference) for file in references for reference in references[file])
    unfound = [
        Mention(file, reference)
        for file, reference in mentions
        if reference.kind != "path" or not is_found(reference, Home.of(file), index)
    ]
    paths = (one for one in unfound if one.reference.kind == "path")
    miscased = {
        one: right for one in paths if (right := in_right_case(one.reference, Home.of(one.file), index))
    }
    doubtful = [one for one in unfound if one not in miscased]
    removals: dict[Mention, Removal] = {}
    if doubtful and clone:
        inquiry = Inquiry(clone, tree, index, memory)
        removals, result.unknown = inquiry.removals(doubtful), inquiry.unknown
    elif doubtful:
        result.unknown = ["There is no git history here, so names that were removed were not looked for."]
    for file in references:
        gone = {one.reference: removal for one, removal in removals.items() if one.file is file}
        cases = {one.reference: right for one, right in miscased.items() if one.file is file}
        result.findings += stale_in(file, references[file], gone, cases, tree, index)
    return result
