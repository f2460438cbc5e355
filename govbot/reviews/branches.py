"""Telling from a branch whether it is still govbot's to rewrite."""

from collections.abc import Mapping

from msgspec.structs import replace

from govbot.git.command import GitError
from govbot.git.remote import checked_out
from govbot.repository import Repository
from govbot.reviews.commits import changed_lines, recorded
from govbot.reviews.review import DECISION_BRANCHES, PRUNE_BRANCHES, REVIEW_BRANCHES, Branch, read_seal, seal
from govbot.rules.compile import compile_rules
from govbot.rules.history import read_trailers
from govbot.rules.loading import editable_files
from govbot.rules.lock import is_fresh
from govbot.settings.keys import Settings
from govbot.settings.layout import Layout
from govbot.store.cache import Cache
from govbot.store.database import Store
from govbot.text import one_line

BRANCHES = Cache("branches", dict[str, Branch])


def read_branches(
    store: Store, repo: Repository, base: str, tips: Mapping[str, str], settings: Settings
) -> dict[str, Branch]:
    known = BRANCHES.get(store, repo.name) or {}
    names = (name for name in tips if name.startswith((REVIEW_BRANCHES, PRUNE_BRANCHES, DECISION_BRANCHES)))
    ours = {f"{name} {tips[name]} {base}": (name, tips[name]) for name in names}
    found = {
        key: known.get(key) or _read(repo, name, tip, base, settings) for key, (name, tip) in ours.items()
    }
    BRANCHES.put(store, repo.name, found)
    # Moving a branch from under a work tree would leave that tree looking changed.
    in_use = checked_out(repo.git) if found and not repo.forge else ()
    return {b.name: replace(b, edited=True) if b.name in in_use else b for b in found.values()}


def _read(repo: Repository, name: str, head: str, base: str, settings: Settings) -> Branch:
    git = repo.git
    fork_point = git.answer("merge-base", base, head)
    if fork_point == head:
        return Branch(name=name, head=head, merged=True)
    # Merges of the base are not counted, and the seal shows whether one of them slipped in a change.
    messages = git.text("log", "-z", "--no-merges", "--format=%B", f"{base}..{head}").rstrip("\0").split("\0")
    first = messages[-1]
    intact = (
        fork_point
        and len(messages) == 1
        and read_seal(first) == seal(first, changed_lines(git, fork_point, head))
    )
    conflicts = bool(intact) and fork_point != base and _conflicts(repo, base, head, settings)
    decisions = tuple(
        read_trailers(first) or (recorded(git, fork_point, head, settings) if fork_point else ())
    )
    return Branch(
        name=name,
        head=head,
        seal=read_seal(first),
        decisions=decisions,
        edited=not intact,
        conflicts=conflicts,
    )


def _conflicts(repo: Repository, base: str, head: str, settings: Settings) -> bool:
    """A merge that git would make but that leaves the lock stale is a conflict too."""
    merge = repo.git.call("merge-tree", "--write-tree", "--no-messages", base, head)
    if merge.returncode > 1:
        cause = one_line(merge.stderr.decode(errors="replace")[:200])
        raise GitError(f"git merge-tree failed, and it needs git 2.38 or later: {cause}")
    if merge.returncode:
        return True
    files, lock_file = (
        editable_files(repo.git, merge.stdout.decode().split()[0], settings),
        Layout(settings).lock_file,
    )
    return lock_file in files and not is_fresh(files[lock_file], compile_rules(files, settings).rules)
