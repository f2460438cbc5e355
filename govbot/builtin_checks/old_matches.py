"""Telling new code from an old match whose line was only edited around it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from govbot.builtin_checks.sources import Match, Source
from govbot.builtin_checks.syntax import Query
from govbot.git.diffs import Change

_LEAST_LIKENESS = 0.7
_MOST_COMPARED, _LONGEST = 20, 300  # lines, and characters of each, since comparing is slow


def new_matches(matches: Sequence[Match], change: Change, query: Query) -> Iterator[Match]:
    """One is old if a line like its own was removed with the same match in it. That line excuses only one."""
    if not matches or not change.dropped:
        yield from matches
        return
    added = {number: "".join(line.split()) for number, line in change.added}
    removed, moved = ["".join(line.split()) for line in change.dropped], set(added.values())
    old_lines = defaultdict(list)
    source = Source("\n".join(change.dropped), query.grammar)
    for old in source.matches(query, tuple(range(1, len(removed) + 1))):
        if removed[old.line - 1] not in moved:  # or it has excused its own copy already
            old_lines[old.code].append(removed[old.line - 1])
    for match in matches:
        candidates = old_lines[match.code]
        if twin := next(
            (old for old in candidates[:_MOST_COMPARED] if _is_like(old, added.get(match.line, ""))), ""
        ):
            candidates.remove(twin)
        else:
            yield match


def _is_like(old: str, new: str) -> bool:
    return SequenceMatcher(None, old[:_LONGEST], new[:_LONGEST], autojunk=False).ratio() >= _LEAST_LIKENESS
