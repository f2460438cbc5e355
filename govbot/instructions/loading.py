"""Reading a repository's instruction files and their history, each commit only once."""

from collections.abc import Collection

import msgspec

from govbot.dates import today
from govbot.git.blobs import next_of, read_blobs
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
from govbot.instructions.trails import Follower, Trails, Version
from govbot.policies.values import pins
from govbot.rules.records import Records
from govbot.settings.layout import Layout

_GONE = Version("", ())
# git walks a history four times as fast with these as with the globs themselves.
_ENDINGS = sorted({"*" + glob[glob.rindex(".") :] for glob in INSTRUCTION_GLOBS})


class Followed(msgspec.Struct):
    """The trails from one commit to another, through the usual instruction files and these `others`."""

    start: str | None
    others: frozenset[str]
    commit: str | None = None
    trails: Trails = msgspec.field(default_factory=Trails)
    is_whole: bool = True  # False if a version of a file could not be had
    unseen: frozenset[str] = frozenset()  # other files that were imported at some time

    @property
    def last_step(self) -> str:
        return next(reversed(self.trails.steps), "")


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

    def is_step(path: str) -> bool:
        """The rule files' commits are steps too, so that a deletion has its place among the others."""
        return is_followed(path) or layout.is_rule_file(path)

    layout, since = Layout(records.settings), followed.commit or followed.start
    paths = [*_ENDINGS, *(f":(literal){path}" for path in followed.others), f"{layout.stem}*{layout.ending}"]
    steps = [step for step in changed_blobs(git, paths, since, commit, today()) if any(map(is_step, step[2]))]
    if since and not followed.commit:
        entries = git.entries(since, [""]).items()
        steps.insert(0, (since, today(), {path: blob for path, (mode, blob) in entries if mode != SYMLINK}))
    steps = [(sha, day, {p: b for p, b in changes.items() if is_followed(p)}) for sha, day, changes in steps]
    blobs = [blob for _, _, changes in steps for blob in changes.values() if blob]
    missing, follower = git.obtain(set(blobs)), Follower(followed.trails)
    contents = read_blobs(git, [blob for blob in blobs if blob not in missing])
    for sha, day, changes in steps:
        at_hand = {path: blob for path, blob in changes.items() if blob and blob not in missing}
        files = {path: read_file(path, next_of(contents, blob)) for path, blob in at_hand.items()}
        versions = {path: _version(file, changes[path] or "") for path, file in files.items()}
        follower.advance(sha, day, {path: _GONE for path in changes if not changes[path]} | versions)
        imported = (name for file in files.values() for name in imports_of(file))
        followed.unseen |= {name for name in imported if not is_followed(name) and name[:3] != "../"}
    next(contents, None)  # which ends git's process
    followed.commit, followed.is_whole = commit, not missing


def reading_of(files: InstructionFiles, trails: Trails, records: Records) -> InstructionIndex:
    """With the files as they stand for one more step, which is how uncommitted edits come in."""
    now = {path: _version(file, "uncommitted") for path, file in files.items()}
    Follower(trails).advance("", today(), dict.fromkeys(trails.files, _GONE) | now)
    return InstructionIndex(files, trails, records.history, values_of(records))


def _version(file: InstructionFile, blob: str) -> Version:
    return Version(blob, [passage.gists for passage in file.passages])
