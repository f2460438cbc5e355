"""The rule and policy files at each commit that changed them, along the branch's own line."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from posixpath import basename, dirname
from typing import NamedTuple

from govbot.dates import day_of
from govbot.errors import Unreadable
from govbot.git.command import Git
from govbot.git.diffs import Commit
from govbot.settings.layout import MAX_FILE_BYTES, Files, Layout

_RAW_LOG = ("log", "--first-parent", "--diff-merges=first-parent", "--root", "-z", "--no-color")
_CHANGES = ("--reverse", "--raw", "--no-abbrev", "--no-renames", "--format=%x00%H %ct %P%x00%aN%x00%B")


def continues(git: Git, earlier: str, commit: str) -> bool:
    """Whether `earlier` lies on the first-parent line of `commit`."""
    line = git.answer("rev-list", "--first-parent", "--parents", f"{earlier}..{commit}")
    return bool(line) and (line or "").rpartition("\n")[2].split()[1:2] == [earlier]


def snapshots(
    git: Git, layout: Layout, since: str | None, commit: str, today: date
) -> Iterator[tuple[Commit, Files]]:
    """A change is dated by the day it reached this branch, which is when it began to be enforced."""
    former = [] if since else _former_paths(git, layout.rule_file, commit)
    paths = [f":(literal){layout.rule_file}", f":(glob){layout.stem}.*{layout.ending}"]
    paths += [
        f":(glob){folder}/*" for folder in (layout.policy_folder, layout.code_folder, layout.decisions_folder)
    ]
    paths += [f":(literal){path}" for path in former]
    span = f"{since}..{commit}" if since else commit
    entries = list(_entries(git.output(*_RAW_LOG, *_CHANGES, span, "--", *paths)))
    files = git.files(since, layout.folders, layout.is_source) if since else {}
    with git.blobs(blob for _, changes in entries for blob in changes.values() if blob) as read:
        for (about, author, message), changes in entries:
            for path, blob in sorted(changes.items(), key=lambda change: bool(change[1])):
                if blob and dirname(path) == layout.decisions_folder:  # a squash may have dropped the message
                    message += "\n" + read(blob).decode(errors="replace")
                if path in former:
                    if not blob:
                        former.remove(path)
                    path = f"{layout.stem}.{basename(path)}{layout.ending}"  # read as one more rule file
                if blob and layout.is_source(path) and len(data := read(blob)) <= MAX_FILE_BYTES:
                    files[path] = data
                else:
                    files.pop(path, None)
            sha, seconds, *parents = about.split()
            if len(parents) > 1:  # decisions and reverts are recorded in the commits it merges
                message += git.text("log", "--format=%n%B", f"{parents[0]}..{sha}", "--", *paths)
            yield Commit(sha, min(day_of(int(seconds)), today), author, message, int(seconds)), files


def _entries(log: bytes) -> Iterator[tuple[list[str], dict[str, str | None]]]:
    fields = iter(log.split(b"\0"))
    entry: tuple[list[str], dict[str, str | None]] | None = None
    for field in fields:
        if entry and field.lstrip(b"\n").startswith(b":"):
            _, mode, _, blob, status = field.decode().split()
            is_file = status != "D" and mode.startswith("10")
            entry[1][os.fsdecode(next(fields))] = blob if is_file else None
        elif field.strip():
            if entry:
                yield entry
            entry = [part.decode(errors="replace") for part in (field, next(fields), next(fields))], {}
    if entry:
        yield entry


def _former_paths(git: Git, path: str, commit: str) -> list[str]:
    renames = git.output(
        *_RAW_LOG, "--follow", "--diff-filter=R", "--name-status", "--format=", commit, "--", path
    )
    return [name for name in map(os.fsdecode, renames.split(b"\0")[1::3]) if name != path]


def before_first(git: Git, path: str, commit: str) -> str | None:
    """The commit before the one that first added `path`."""
    added = git.output(*_RAW_LOG, "--no-patch", "--format=%P", commit, "--", f":(literal){path}")
    parents = added.split(b"\0")[-2].split() if added else []
    return parents[0].decode() if parents else None


def versions(git: Git, globs: Sequence[str], since: str | None, commit: str) -> list[tuple[str, str, str]]:
    """The commit, path and blob of each version that these files have had in the last year."""
    paths = [f":(glob){glob.rstrip('/')}{below}" for glob in globs for below in ("", "/**")]
    span = f"{since}..{commit}" if since else commit
    entries = _entries(git.output(*_RAW_LOG, *_CHANGES, "--since=1.year", span, "--", *paths))
    changed = ((about[0].split()[0], changes) for about, changes in entries)
    return [(commit, path, blob) for commit, changes in changed for path, blob in changes.items() if blob]


def commit_time(git: Git, path: str, commit: str = "HEAD") -> datetime | None:
    """When a file last changed."""
    found = (git.answer("log", "-1", "--format=%ct %P", commit, "--", f":(literal){path}") or "").split()
    if len(found) == 1 and git.is_shallow():  # where it ends, a commit seems to add every file
        raise Unreadable(
            "this clone is shallow, so the report's time is unknown",
            "Run `git fetch --unshallow`, or pass --at.",
        )
    return datetime.fromtimestamp(int(found[0]), UTC) if found else None


def changed_blobs(
    git: Git, pathspecs: Sequence[str], since: str | None, commit: str, today: date
) -> list[tuple[str, date, dict[str, str | None]]]:
    """Each commit that changed these files, its day, and their new blobs. A link counts as no file."""
    log = git.output(*_RAW_LOG, *_CHANGES, f"{since}..{commit}" if since else commit, "--", *pathspecs)
    entries = ((about[0].split(), changes) for about, changes in _entries(log))
    return [(sha, min(day_of(int(seconds)), today), changes) for (sha, seconds, *_), changes in entries]


class Arrival(NamedTuple):
    blob: str | None  # None once it is removed, or if it is a link
    at: int
    author: str


def arrivals(git: Git, since: str | None, commit: str) -> dict[str, Arrival]:
    """Each file that was changed after `since`, as its last change left it. The earliest come first."""
    entries = _entries(git.output(*_RAW_LOG, *_CHANGES, f"{since}..{commit}" if since else commit, "--"))
    return {
        path: Arrival(blob, int(about.split()[1]), author)
        for (about, author, _), changes in entries
        for path, blob in changes.items()
    }


class Entry(NamedTuple):
    """A commit of a line of history, with enough to write it again."""

    author: str
    email: str
    at: int
    message: str
    changes: Mapping[str, str | bytes | None]  # each file's blob or new content; None removes it


def entries_after(git: Git, since: str | None, commit: str, *options: str) -> list[Entry]:
    """The earliest first. `options` are those of `git log`."""
    shape, span = "--format=%x00%ct %aE%x00%aN%x00%B", f"{since}..{commit}" if since else commit
    entries = _entries(git.output(*_RAW_LOG, *_CHANGES, shape, *options, span, "--"))
    return [
        Entry(author, about.partition(" ")[2], int(about.split()[0]), message, changes)
        for (about, author, message), changes in entries
    ]


def commit_times(git: Git, names: Collection[str]) -> dict[str, int]:
    """Of those that are commits of this clone. None is fetched."""
    options = ("--no-walk", "--timestamp", "--ignore-missing", "--missing=allow-any", "--stdin")
    lines = git.call(
        "rev-list", *options, stdin="".join(f"{name}\n" for name in names).encode()
    ).stdout.decode()
    lengths = set(map(len, names))
    found = ((sha[:length], int(at)) for at, sha in map(str.split, lines.splitlines()) for length in lengths)
    return {name: at for name, at in found if name in names}


def removals(
    git: Git, span: str, limit: str, pathspecs: Sequence[str] = ()
) -> list[tuple[str, date, list[str]]]:
    """The commits that removed or renamed files, with those files. `limit` is an option of `git log`."""
    log = git.output(*_RAW_LOG, *_CHANGES[1:], "--diff-filter=D", limit, span, "--", *pathspecs)
    entries = ((about[0].split(), changes) for about, changes in _entries(log))
    return [(sha, day_of(int(seconds)), list(changes)) for (sha, seconds, *_), changes in entries]


def renames(git: Git, commit: str) -> dict[str, str]:
    """Each file's new path, by its old one."""
    options = ("-r", "-z", "--find-renames", "-l0", "--diff-filter=R", "--name-status")
    fields = [*map(os.fsdecode, git.call("diff-tree", *options, f"{commit}^", commit).stdout.split(b"\0"))]
    return dict(zip(fields[1::3], fields[2::3], strict=True))
