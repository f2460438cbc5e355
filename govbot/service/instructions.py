"""Reading a repository's instruction files and their history, each commit only once."""

from collections.abc import Collection
from hashlib import sha256

import msgspec

from govbot.core.instructions.files import InstructionFile, InstructionFiles, Tree, find_files, read_file
from govbot.core.instructions.quotes import Values
from govbot.core.instructions.statements import Reading
from govbot.core.instructions.trails import Trails, Version, advance
from govbot.core.layout import INSTRUCTION_FILE, INSTRUCTION_GLOBS, Layout
from govbot.core.policies.resolve import pins
from govbot.git.log import changed_blobs, continues
from govbot.git.repository import SYMLINK, Git
from govbot.model.ledger import Ledger
from govbot.model.statement import Statements
from govbot.service.project import today
from govbot.store.database import Store
from govbot.store.repositories import recall, remember

_GONE = Version("", ())


class _Followed(msgspec.Struct):
    """The trails from one commit to another, through the usual instruction files and these `others`."""

    start: str | None
    others: frozenset[str]
    commit: str | None = None
    trails: Trails = msgspec.field(default_factory=Trails)
    is_whole: bool = True  # False if a version of a file could not be had


def values_of(ledger: Ledger) -> Values:
    return Values(pins(ledger.rules.policies), ledger.history.values)


def instruction_files(tree: Tree, ledger: Ledger, named: Collection[str] = ()) -> InstructionFiles:
    return find_files(tree, ledger.settings, {*named, *ledger.history.stated_in})


def read_statements(
    store: Store, repo: str, git: Git | None, tree: Tree, ledger: Ledger, line: str
) -> Statements:
    """Where each rule's words stand. Only what happened since the first `stated_in` can matter to that."""
    files = instruction_files(tree, ledger)
    if not files and not ledger.history.stated_in:
        return Statements()
    content = [(file.path, sorted(file.names), file.data) for file in files.values()]
    stamp = sha256(
        msgspec.msgpack.encode(
            [
                ledger.commit,
                ledger.history.steps,
                ledger.history.cut_off,
                ledger.digest,
                ledger.settings,
                content,
                today(),
            ]
        )
    ).hexdigest()
    known = recall(store, repo, f"statements of {line}", tuple[str, Statements])
    if known and known[0] == stamp:
        return known[1]
    trails = Trails()
    if git and ledger.commit and ledger.history.stated_in:
        first, key = ledger.history.first_stated, f"trails of {line}"
        fresh = _Followed(git.commit_of(f"{first}^") if first else ledger.commit, _others(files, ledger))
        followed = recall(store, repo, key, _Followed)
        if not followed or not _can_go_on(followed, fresh, git, ledger.commit):
            followed = fresh
        _catch_up(followed, git, ledger.commit, ledger)
        remember(store, repo, key, followed)
        trails = followed.trails
    statements = _reading(files, trails, ledger).summary(ledger.rules.offered, ledger.settings.rule_file)
    remember(store, repo, f"statements of {line}", (stamp, statements))
    return statements


def read_from_the_start(git: Git | None, files: InstructionFiles, ledger: Ledger) -> tuple[Reading, bool]:
    """The files with their whole history, which dates each instruction, and whether git had all of it."""
    followed = _Followed(None, _others(files, ledger))
    if git and ledger.commit:
        _catch_up(followed, git, ledger.commit, ledger)
    return _reading(files, followed.trails, ledger), followed.is_whole


def _others(files: InstructionFiles, ledger: Ledger) -> frozenset[str]:
    return frozenset(
        path for path in (*files, *ledger.history.stated_in) if not INSTRUCTION_FILE.search(path)
    )


def _can_go_on(known: _Followed, wanted: _Followed, git: Git, commit: str) -> bool:
    is_alike = known.is_whole and known.start == wanted.start and known.others >= wanted.others
    return is_alike and (known.commit == commit or continues(git, known.commit or "", commit))


def _catch_up(followed: _Followed, git: Git, commit: str, ledger: Ledger) -> None:
    if followed.commit == commit:
        return

    def is_followed(path: str) -> bool:
        return path in followed.others or bool(INSTRUCTION_FILE.search(path))

    # The rule files' commits are steps too, so that a deletion has its place among the others.
    layout, since = Layout(ledger.settings), followed.commit or followed.start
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
            versions = {
                path: _version(read_file(path, read(blob)), blob) if blob else _GONE
                for path, blob in changes.items()
                if blob not in missing
            }
            advance(followed.trails, sha, day, versions)
    followed.commit, followed.is_whole = commit, not missing


def _reading(files: InstructionFiles, trails: Trails, ledger: Ledger) -> Reading:
    """With the files as they stand for one more step, which is how uncommitted edits come in."""
    now = {path: _version(file, "uncommitted") for path, file in files.items()}
    advance(trails, "", today(), dict.fromkeys(trails.files, _GONE) | now)
    return Reading(files, trails, ledger.history, values_of(ledger))


def _version(file: InstructionFile, blob: str) -> Version:
    return Version(blob, [passage.gists for passage in file.passages])
