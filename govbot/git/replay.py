"""Each commit of a branch's own line, with what it changed, in one pass over the log."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from govbot.core.diffs import read_patch
from govbot.git.changes import PATCH
from govbot.git.repository import Git, GitError
from govbot.model.checking import Change, Message

_CHUNK = 2**16


class Landed(NamedTuple):
    """A commit of the first-parent line. The messages of a merge are those of the commits it brings."""

    sha: str
    at: int
    title: str
    messages: tuple[Message, ...]
    is_first: bool


def landed(git: Git) -> list[Landed]:
    """Oldest first. Where a shallow clone ends, the commit seems to add every file, and is left out."""
    commits = {}
    for entry in git.output("log", "-z", "--format=%H %ct %P%n%B", "HEAD", "--").split(b"\0")[:-1]:
        about, _, text = entry.decode(errors="replace").partition("\n")
        sha, at, *parents = about.split()
        commits[sha] = (int(at), parents, text.strip())
    line, following = [], list(commits)[:1]
    while following:
        line.append(following[0])
        following = commits[following[0]][1]
    found: list[Landed] = []
    seen = set()
    for sha in reversed(line):
        messages, waiting = [], [sha]
        while waiting:
            if (one := waiting.pop()) not in seen:
                seen.add(one)
                _, parents, text = commits[one]
                waiting += parents
                messages += [Message(one, text)] if len(parents) < 2 else []
        when, _, text = commits[sha]
        found.append(Landed(sha, when, text.partition("\n")[0], tuple(messages), is_first=not found))
    return found[git.is_shallow() :]


def patches(git: Git, shas: Sequence[str]) -> Iterator[tuple[Change, ...]]:
    """What each commit changed against its first parent, in the order given."""
    mark = f"commit-{os.urandom(8).hex()}"
    options = (
        "--stdin",
        "--no-walk=unsorted",
        "--root",
        "--diff-merges=first-parent",
        f"--format=tformat:{mark}",
    )
    with git.stream("log", *options, *PATCH) as process:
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
