"""Of what differs since a turn began, the part that was written in it and has not been undone."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, takewhile
from zlib import crc32

from govbot.git.changes import committed_changes, merged_by_git, message_of, messages_since, work_tree_changes
from govbot.git.command import Git
from govbot.git.diffs import Change, Message, hunk_dropping
from govbot.git.reflog import Step


def surviving_work(
    git: Git,
    start: str,
    steps: Sequence[Step],
    uncommitted: Iterable[Change],
    is_new: Callable[[Change], bool],
) -> tuple[list[Change], tuple[Message, ...]]:
    """What the turn wrote that is still in the work tree, or on a branch that it has left.

    Neither half is enough. What differs from the start includes what a pull or a merge brought in,
    and what was committed includes earlier work that was only squashed, and mistakes since undone.
    """
    for step in takewhile(lambda step: step.action == "checkout", steps):
        start = step.after
    own = [step for step in steps if step.is_written]
    committed = (committed_changes(git, _without_its_writer(git, step), step.after) for step in own)
    written = list(filter(is_new, chain(uncommitted, *committed)))
    if not written and not own:
        return [], ()
    paths = {path for change in written for path in change.paths}
    lines = {text for change in written for _, text in change.added}
    tips = {step.after for step in own}.intersection(git.text("rev-parse", "--branches").split())
    left = sorted(tip for tip in tips if not git.is_ancestor(tip, "HEAD"))
    standing = chain(*(committed_changes(git, start, tip) for tip in left), work_tree_changes(git, start))
    changes = {
        change.path: with_only(change, lines.__contains__)
        for change in standing
        if not paths.isdisjoint(change.paths)
    }
    said = set(_messages_written(git, own))
    messages = (one for tip in ("HEAD", *left) for one in messages_since(git, start, tip) if one.text in said)
    return list(changes.values()), tuple(dict.fromkeys(messages))


def _without_its_writer(git: Git, step: Step) -> str:
    is_merge = len(step.parents) > 1 and step.before == step.parents[0]
    return merged_by_git(git, step.before, step.parents[1]) if is_merge else step.before


def _messages_written(git: Git, own: Iterable[Step]) -> Iterator[str]:
    for step in own:
        text = message_of(git, step.after)
        is_kept = step.before not in step.parents and text == message_of(git, step.before)  # by an amend
        if not is_kept and not step.action.endswith("(continue)"):
            yield text


def with_only(change: Change, is_wanted: Callable[[str], bool]) -> Change:
    added = [(number, text) for number, text in change.added if is_wanted(text)]
    if len(added) == len(change.added):
        return change
    patch = "".join(f"@@ -0,0 +{number} @@\n+{text}\n" for number, text in added)
    return Change(change.path, patch + hunk_dropping(change.dropped), change.removed, change.moved_from)


def without_lines(change: Change, digests: Iterable[int]) -> Change:
    """A line that was there once excuses one line, and not its copies."""
    earlier = Counter(digests)

    def is_further(text: str) -> bool:
        earlier[key := digest(text)] -= 1
        return earlier[key] < 0

    return with_only(change, is_further)


def edit_digest(change: Change) -> int:
    """The same for the same edit, wherever in the file a pull has pushed it."""
    lines = [line for line in (change.patch or "").split("\n") if line.startswith(("+", "-"))]
    return digest(f"{change.removed} {change.moved_from} {lines}")


def digest(text: str) -> int:
    return crc32(text.encode(errors="replace"))
