"""Which scripts, targets and symbols a commit lacks, searching only what changed since the last time."""

from collections.abc import Collection, Mapping, Sequence
from itertools import batched

from govbot.git.walk import commits_left_behind, edits_between
from govbot.instructions.audit.clone import Clone
from govbot.instructions.audit.memory import Memory
from govbot.instructions.audit.references import Name
from govbot.instructions.audit.words import Search
from govbot.instructions.files import Tree
from govbot.text import printable

_BATCH = 50  # files


def catch_up(memory: Memory, clone: Clone) -> dict[str, str]:
    """Forget what may not hold at this commit, and give the files that could hold an absent name."""
    old, memory.commit = memory.commit, clone.commit
    if old == clone.commit:
        return memory.unread
    lost = commits_left_behind(clone.git, old, clone.commit) if old else None
    if old is None or lost is None:
        memory.witnesses, memory.absent, memory.unread, memory.verdicts = {}, set(), {}, {}
        return {}
    edits = edits_between(clone.git, old, clone.commit) if memory.witnesses or memory.absent else {}
    replaced = {before for before, _ in edits.values()}
    memory.verdicts = {key: one for key, one in memory.verdicts.items() if one.rests_on not in lost}
    memory.witnesses = {key: blob for key, blob in memory.witnesses.items() if blob not in replaced}
    unread = {path: blob for path, blob in memory.unread.items() if blob not in replaced}
    return unread | {path: after for path, (_, after) in edits.items() if after}


def absent_names(
    names: Collection[Name], fresh: Mapping[str, str], clone: Clone, memory: Memory
) -> set[Name]:
    """`fresh` is what `catch_up` gave."""
    keys = {name: " ".join(name) for name in names}
    memory.witnesses = {key: memory.witnesses[key] for key in keys.values() if key in memory.witnesses}
    memory.unread = {}
    absent = _search({name for name in names if keys[name] not in memory.witnesses}, fresh, clone, memory)
    if new := {name for name in absent if keys[name] not in memory.absent}:
        absent = (absent - new) | _search(new, clone.files, clone, memory)
    memory.absent = {keys[name] for name in absent}
    return absent


def _search(names: set[Name], files: Mapping[str, str], clone: Clone, memory: Memory) -> set[Name]:
    """Those that none of the files holds."""
    search = Search(names)
    for path, data in clone.read_files({path: files[path] for path in files if search.reads(path)}):
        if data is None:
            memory.unread[printable(path)] = files[path]
        elif found := search.mentioned(path, data):
            memory.witnesses |= {" ".join(name): files[path] for name in found}
            search = Search(search.names - found)
            if not search.names:
                break
    return search.names


def absent_from(names: Collection[Name], paths: Sequence[str], tree: Tree) -> set[Name]:
    """Those that none of these files holds. They are read in order, and no more of them than it takes."""
    search = Search(names)
    for some in batched(paths, _BATCH):
        for path, data in tree.read(list(filter(search.reads, some))).items():
            if found := search.mentioned(path, data):
                search = Search(search.names - found)
        if not search.names:
            break
    return search.names
