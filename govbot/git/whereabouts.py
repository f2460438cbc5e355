"""Where one commit stands in a clone: who made it, which branches have it, and what change it ends."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from govbot.git.command import Git
from govbot.git.remote import known_default

_SHA = re.compile(r"[0-9a-f]{7,64}")
_MOST_BROUGHT = 50


class Located(NamedTuple):
    sha: str
    subject: str
    author: str
    parents: list[str]
    branches: list[str]  # the default one first
    merge: str  # the subject of the merge that brought it to the default branch
    fork_point: str  # where its branch left the default one, if git still shows that


def locate(git: Git, name: str) -> Located | None:
    """None if the clone has no such commit. Only a hash is looked up, since a report could name anything."""
    if not _SHA.fullmatch(name) or not (sha := git.commit_of(name)):
        return None
    default = known_default(git)
    is_landed = bool(default and git.is_ancestor(sha, default))
    merge = _merge_of(git, sha, default) if default and is_landed else None
    trunk = f"{merge}^" if merge else None if is_landed else default
    subject, author, parents = _about(git, sha)
    return Located(
        sha,
        subject,
        author,
        parents,
        _branches_with(git, sha, default),
        _about(git, merge)[0] if merge else "",
        (trunk and git.answer("merge-base", trunk, sha)) or "",
    )


def possible_changes(git: Git, commit: Located) -> Iterator[tuple[str, str]]:
    """Each change that a result for this commit may be about, as the commits before and after it."""
    if not commit.parents:
        return
    yield commit.parents[0], commit.sha
    if commit.fork_point not in ("", commit.parents[0]):
        yield commit.fork_point, commit.sha
    if commit.parents[1:]:
        brought = ("--no-merges", f"--max-count={_MOST_BROUGHT}", f"{commit.parents[0]}..{commit.sha}")
        yield from ((f"{one}^", one) for one in git.text("rev-list", "--min-parents=1", *brought).split())


def _about(git: Git, sha: str) -> tuple[str, str, list[str]]:
    subject, author, parents = git.text("log", "-1", "--format=%s%x00%an%x00%P", sha, "--").split("\0")
    return subject, author, parents.split()


def _merge_of(git: Git, sha: str, default: str) -> str | None:
    """None if the commit is on the default branch's own line."""
    after = set(git.text("rev-list", "--ancestry-path", f"{sha}..{default}").split())
    line = git.text("rev-list", "--first-parent", "--parents", f"{sha}..{default}").splitlines()
    first = next((one for one in map(str.split, reversed(line)) if one[0] in after), None)
    return first[0] if first and first[1] != sha else None


def _branches_with(git: Git, sha: str, default: str | None) -> list[str]:
    shape = "--format=%(if)%(symref)%(then)%(else)%(objectname) %(refname:short)%(end)"
    listed = git.text("for-each-ref", shape, f"--contains={sha}", "refs/heads", "refs/remotes")
    tips = {name: tip for tip, _, name in (line.partition(" ") for line in listed.split("\n") if line)}
    names = sorted(tips, key=lambda name: tips[name] != default)
    return list(dict.fromkeys(name.removeprefix("origin/") for name in names))
