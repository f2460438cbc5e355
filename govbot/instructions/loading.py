"""Reading a repository's instruction files and their history, each commit only once."""

from collections.abc import Collection

import msgspec

from govbot.dates import today
from govbot.git.command import SYMLINK, Git
from govbot.git.log import changed_blobs
from govbot.instructions.agent_files import INSTRUCTION_FILE, INSTRUCTION_GLOBS
from govbot.instructions.files import (
    InstructionFile,
    InstructionFiles,
    Tree,
    find_files,
    imports_of,
    read_file,
)
from govbot.instructions.quotes import Values
from govbot.instructions.statements import InstructionIndex
from govbot.instructions.trails import Trails, Version, advance
from govbot.policies.values import pins
from govbot.rules.records import Records
from govbot.settings.layout import Layout

_GONE = Version("", ())


class Followed(msgspec.Struct):
    """The trails from one commit to another, through the usual instruction files and these `others`."""

    start: str | None
    others: frozenset[str]
    commit: str | None = None
    trails: Trails = msgspec.field(default_factory=Trails)
    is_whole: bool = True  # False if a version of a file could not be had
    unseen: frozenset[str] = frozenset()  # other files that were imported at some time


def values_of(records: Records) -> Values:
    return Values(pins(records.rules.policies), records.history.values)


def instruction_files(tree: Tree, records: Records, named: Collection[str] = ()) -> InstructionFiles:
    return find_files(tree, records.settings, {*named, *records.history.stated_in})


def read_from_the_start(
    git: Git | None, files: InstructionFiles, records: Records
) -> tuple[InstructionIndex, bool]:
    """The files with their whole history, which dates each instruction, and whether git had all of it."""
    followed = Followed(None, other_files(files, records))
    if git and records.commit:
        follow(followed, git, records.commit, records)
    return reading_of(files, followed.trails, records), followed.is_whole


def other_files(files: InstructionFiles, records: Records) -> frozenset[str]:
    return frozenset(
        path for path in (*files, *records.history.stated_in) if not INSTRUCTION_FILE.search(path)
    )


def follow(followed: Followed, git: Git, commit: str, records: Records) -> None:
    if followed.commit == commit:
        return

    def is_followed(path: str) -> bool:
        return path in followed.others or bool(INSTRUCTION_FILE.search(path))

    # The rule files' commits are steps too, so that a deletion has its place among the others.
    layout, since = Layout(records.settings), followed.commit or followed.start
    paths = [f":(glob)**/{glob}" for glob in INSTRUCTION_GLOBS] + [f":(glob){layout.stem}*{layout.ending}"]
    steps = changed_blobs(git, [*paths, *(f":(literal){p}" for p in followed.others)], since, commit, today())
    if since and not followed.commit:
        entries = git.entries(since, [""]).items()
        steps.insert(0, (since, today(), {path: blob for path, (mode, blob) in entries if mode != SYMLINK}))
    steps = [(sha, day, {p: b for p, b in changes.items() if is_followed(p)}) for sha, day, changes in steps]
    blobs = {blob for _, _, changes in steps for blob in changes.values() if blob}
    missing = git.obtain(blobs)
    with git.blobs(()) as read:
        for sha, day, changes in steps:
            at_hand = {path: blob for path, blob in changes.items() if blob and blob not in missing}
            files = {path: read_file(path, read(blob)) for path, blob in at_hand.items()}
            versions = {path: _version(file, changes[path] or "") for path, file in files.items()}
            advance(
                followed.trails, sha, day, {path: _GONE for path in changes if not changes[path]} | versions
            )
            imported = (name for file in files.values() for name in imports_of(file))
            followed.unseen |= {name for name in imported if not is_followed(name) and name[:3] != "../"}
    followed.commit, followed.is_whole = commit, not missing


def reading_of(files: InstructionFiles, trails: Trails, records: Records) -> InstructionIndex:
    """With the files as they stand for one more step, which is how uncommitted edits come in."""
    now = {path: _version(file, "uncommitted") for path, file in files.items()}
    advance(trails, "", today(), dict.fromkeys(trails.files, _GONE) | now)
    return InstructionIndex(files, trails, records.history, values_of(records))


def _version(file: InstructionFile, blob: str) -> Version:
    return Version(blob, [passage.gists for passage in file.passages])
