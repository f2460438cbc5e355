"""Writing many commits at once, which one process for each would take minutes to do."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from govbot.git.command import Git, GitError
from govbot.git.log import Entry

_SCRATCH = b"refs/govbot/rewriting"  # git builds on a branch, which is dropped before it is ever written


def write_commits(git: Git, parent: str | None, entries: Iterable[Entry]) -> str | None:
    """Put these on top of `parent`, and give the last commit. No ref moves."""
    with git.stream("fast-import", "--quiet", "--done") as process:
        script, answer = process.stdin, process.stdout
        assert script and answer
        written = 0
        with suppress(BrokenPipeError), script:
            script.write(b"reset %b\n" % _SCRATCH + (f"from {parent}\n".encode() if parent else b""))
            for entry in entries:
                script.writelines(_commands(entry))
                written += 1
            script.write(b"get-mark :1\n" * bool(written) + b"reset %b\ndone\n" % _SCRATCH)
        last = answer.read().decode().strip()
    if process.returncode:
        raise GitError("git fast-import failed. Its report is in the repository's git folder.")
    return last or parent


def _commands(entry: Entry) -> Iterator[bytes]:
    who = f"{entry.author} <{entry.email}> {entry.at} +0000".encode()
    yield b"commit %b\nmark :1\ncommitter %b\n" % (_SCRATCH, who) + _data(entry.message.encode())
    for path, content in entry.changes.items():
        quoted = b'"%b"' % b"".join(b"\\%03o" % byte for byte in os.fsencode(path))
        if content is None:
            yield b"D %b\n" % quoted
        elif isinstance(content, str):
            yield b"M 100644 %b %b\n" % (content.encode(), quoted)
        else:
            yield b"M 100644 inline %b\n" % quoted + _data(content)


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)
