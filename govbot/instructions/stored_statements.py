"""What the instruction files say of each rule, kept in the store so that each commit is read only once."""

from hashlib import sha256

import msgspec
from msgspec.structs import replace

from govbot.dates import today
from govbot.git.command import Git
from govbot.git.log import continues
from govbot.instructions.audit.memory import Memory
from govbot.instructions.files import InstructionFiles, Tree
from govbot.instructions.loading import Followed, follow, instruction_files, other_files, reading_of
from govbot.instructions.outdated_rules import by_rule
from govbot.instructions.statements import InstructionIndex
from govbot.rules.outdated import Outdated
from govbot.rules.records import Records
from govbot.rules.rule import Statements
from govbot.rules.stored_records import known_of
from govbot.store.cache import Cache
from govbot.store.database import Store
lazy from govbot.instructions.audit.outdated import find_outdated


class _Stated(msgspec.Struct):
    stamp: str  # a digest of all that they depend on but history
    commit: str | None
    last_step: str | None  # the last commit to an instruction or rule file; None if git lacked a version
    statements: Statements


_STATEMENTS = Cache("statements", _Stated)
_TRAILS = Cache("trails", Followed)
_WHOLE_TRAILS = Cache("trails from the first commit", Followed)
_OUTDATED = Cache("outdated", tuple[str, dict[str, Outdated]])
_MEMORY = Cache("audit", Memory)


def read_instructions(
    store: Store, repo: str, git: Git | None, tree: Tree, records: Records, line: str, audits: bool = True
) -> None:
    """Add to the records what the instruction files say of each rule."""
    files = instruction_files(tree, records)
    records.statements, records.outdated = Statements(), {}
    if not files and not records.history.stated_in:
        return
    content = [
        (one.path, sorted(one.names), one.data) for file in files.values() for one in (file, *file.points_to)
    ]
    history = records.history
    state = [
        history.steps,
        history.cut_off,
        records.digest,
        records.settings,
        content,
        today(),
    ]
    stamp = sha256(msgspec.msgpack.encode(state)).hexdigest()
    records.statements = _statements(store, repo, git, files, records, line, stamp)
    if audits:
        records.outdated = _outdated(
            store, repo, git, tree, files, records, line, f"{stamp} {records.commit} {len(tree.paths)}"
        )


def read_whole_history(
    store: Store, repo: str, git: Git, files: InstructionFiles, records: Records
) -> tuple[InstructionIndex, bool]:
    """What `read_from_the_start` gives, for the cost of the commits since the last time."""
    followed = Followed(None, other_files(files, records))
    if records.commit:
        known = None if records.history.cut_off else _WHOLE_TRAILS.get(store, repo)
        if known and known.others == followed.others:
            followed = _resumed(known, followed, git, records.commit) or followed
        follow(followed, git, records.commit, records)
        if not records.history.cut_off:
            _WHOLE_TRAILS.put(store, repo, followed)
    return reading_of(files, followed.trails, records), followed.is_whole


def _outdated(
    store: Store,
    repo: str,
    git: Git | None,
    tree: Tree,
    files: InstructionFiles,
    records: Records,
    line: str,
    stamp: str,
) -> dict[str, Outdated]:
    known = _OUTDATED.of(line).get(store, repo)
    if known and known[0] == stamp:
        return known[1]
    memory = known_of(_MEMORY, store, repo, line) or Memory()
    dismissed = {one.id for one in records.settings.audit.dismissed}
    findings = find_outdated(git, records.commit, tree, files, memory).findings
    outdated = by_rule((one for one in findings if one.id not in dismissed), files, records)
    _MEMORY.of(line).put(store, repo, memory)
    _OUTDATED.of(line).put(store, repo, (stamp, outdated))
    return outdated


def _statements(
    store: Store, repo: str, git: Git | None, files: InstructionFiles, records: Records, line: str, stamp: str
) -> Statements:
    """Where each rule's words stand. Only what happened since the first `stated_in` can matter to that."""
    known = _STATEMENTS.of(line).get(store, repo)
    if known and (known.stamp, known.commit) == (stamp, records.commit):
        return known.statements
    followed = _followed(store, repo, git, files, records, line)
    last_step = followed.last_step if followed.is_whole else None
    if known and last_step is not None and (known.stamp, known.last_step) == (stamp, last_step):
        statements = known.statements
    else:
        index = reading_of(files, followed.trails, records)
        statements = index.summary(records.rules.offered, records.settings.rule_file)
    _STATEMENTS.of(line).put(store, repo, _Stated(stamp, records.commit, last_step, statements))
    return statements


def _followed(
    store: Store, repo: str, git: Git | None, files: InstructionFiles, records: Records, line: str
) -> Followed:
    if not git or not records.commit or not records.history.stated_in:
        return Followed(None, frozenset())
    first = records.history.first_stated
    fresh = Followed(git.commit_of(f"{first}^") if first else records.commit, other_files(files, records))
    followed = known_of(_TRAILS, store, repo, line)
    followed = (followed and _resumed(followed, fresh, git, records.commit)) or fresh
    follow(followed, git, records.commit, records)
    while followed.unseen:  # agents read those too for a while, which may put off a trial's start
        followed = Followed(followed.start, followed.others | followed.unseen)
        follow(followed, git, records.commit, records)
    _TRAILS.of(line).put(store, repo, followed)
    return followed


def _resumed(known: Followed, wanted: Followed, git: Git, commit: str) -> Followed | None:
    """After an amend or on another branch it still holds, unless a commit left behind is one of its steps."""
    if known.is_whole and known.start == wanted.start and known.others >= wanted.others:
        for reached in (known.commit, known.last_step):
            if reached and (reached == commit or continues(git, reached, commit)):
                return replace(known, commit=reached)
    return None
