"""Each commit of a branch's own line, with what it changed, in one pass over the log."""

import os
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from typing import NamedTuple

from govbot.git.changes import PATCH
from govbot.git.command import Git, GitError
from govbot.git.diffs import Change, Message, read_patch

_CHUNK = 2**16
_EACH = ("--stdin", "--no-walk=unsorted", "--root", "--diff-merges=first-parent")


class Landed(NamedTuple):
    """A commit of the first-parent line. The messages of a merge are those of the commits it brings."""

    sha: str
    at: int
    title: str
    messages: tuple[Message, ...]
    is_first: bool


def landed(git: Git, tip: str = "HEAD", after: str | None = None) -> list[Landed]:
    """Oldest first. Where a shallow clone ends, the commit seems to add every file, and is left out."""
    commits = {}
    for entry in git.output(
        "log", "-z", "--format=%H %ct %P%n%an <%ae>%n%B", f"{after}..{tip}" if after else tip, "--"
    ).split(b"\0")[:-1]:
        about, author, text = entry.decode(errors="replace").split("\n", 2)
        sha, at, *parents = about.split()
        commits[sha] = (int(at), parents, Message(sha, text.strip(), author))
    line, following = [], list(commits)[:1]
    while following and following[0] in commits:
        line.append(following[0])
        following = commits[following[0]][1]
    found: list[Landed] = []
    seen = set()
    for sha in reversed(line):
        messages, waiting = [], [sha]
        while waiting:
            if (one := waiting.pop()) not in seen and one in commits:
                seen.add(one)
                _, parents, message = commits[one]
                waiting += parents
                messages += [message] if len(parents) < 2 else []
        when, parents, message = commits[sha]
        found.append(
            Landed(sha, when, message.text.partition("\n")[0], tuple(messages), is_first=not parents)
        )
    return found[1:] if found and found[0].is_first and git.is_shallow() else found


def blobs_of(git: Git, shas: Sequence[str]) -> set[str]:
    """All that showing these commits would read."""
    return {blob for changes in _raw(git, shas) for _, *blobs in changes for blob in blobs if blob}


def patches(git: Git, shas: Sequence[str], missing: Set[str] | None = None) -> Iterator[tuple[Change, ...]]:
    """What each commit changed against its first parent, in the order given.

    A file whose blob is `missing` has no patch. If those are not known, they are found when git meets one.
    """
    done = 0
    if not missing:
        with suppress(GitError):
            for changes in _patches(git, shas):
                yield changes
                done += 1
        shas = shas[done:]
        missing = git.obtain(blobs_of(git, shas))
    changed = dict(zip(shas, _raw(git, shas), strict=True))
    unread = {sha: [one for one in changed[sha] if not missing.isdisjoint(one[1:])] for sha in shas}
    whole = _patches(git, [sha for sha in shas if not unread[sha]])
    for sha in shas:
        if not unread[sha]:
            yield next(whole)
            continue
        others = [f":(literal,exclude){path}" for path, _, _ in unread[sha]]
        show = ("show", "--format=", "--diff-merges=first-parent", *PATCH, sha, "--", *others)
        read = read_patch(git.output(*show)) if len(others) < len(changed[sha]) else ()
        yield *read, *(Change(path, None if new else "", removed=not new) for path, _, new in unread[sha])


def _raw(git: Git, shas: Sequence[str]) -> list[list[tuple[str, str, str]]]:
    """Each commit's changed paths, with their blobs before and after. It reads no blob."""
    options = (*_EACH, "--raw", "-z", "--no-abbrev", "--no-renames", "--format=%x00commit")
    fields = iter(git.output("log", *options, stdin="\n".join(shas).encode()).split(b"\0") if shas else ())
    commits: list[list[tuple[str, str, str]]] = []
    for field in fields:
        if field == b"commit":
            commits.append([])
        elif about := field.decode().replace(":", "").split():
            old, new = (
                blob if mode[:2] in ("10", "12") else ""
                for mode, blob in zip(about[:2], about[2:4], strict=True)
            )
            commits[-1].append((os.fsdecode(next(fields)), old, new))
    return commits


def _patches(git: Git, shas: Sequence[str]) -> Iterator[tuple[Change, ...]]:
    mark = f"commit-{os.urandom(8).hex()}"
    with git.stream("log", *_EACH, f"--format=tformat:{mark}", *PATCH) as process:
        assert process.stdin and process.stdout
        with process.stdin:
            process.stdin.write("".join(f"{sha}\n" for sha in shas).encode())
        separator, waiting = f"{mark}\n".encode(), bytearray()
        process.stdout.read(len(separator))
        while chunk := process.stdout.read(_CHUNK):
            searched = max(0, len(waiting) - len(separator))
            waiting += chunk
            while (end := waiting.find(separator, searched)) >= 0:
                yield read_patch(bytes(waiting[:end]))
                del waiting[: end + len(separator)]
                searched = 0
        if process.wait():
            raise GitError("git log could not show every commit. Run `git fsck`.")
        yield read_patch(bytes(waiting))
