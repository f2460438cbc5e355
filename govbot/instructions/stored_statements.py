"""What the instruction files say of each rule, kept in the store so that each commit is read only once."""

from hashlib import sha256

import msgspec

from govbot.dates import today
from govbot.git.command import Git
from govbot.git.log import continues
from govbot.instructions.audit.outdated import Memory, find_outdated
from govbot.instructions.files import InstructionFiles, Tree
from govbot.instructions.loading import Followed, follow, instruction_files, other_files, reading_of
from govbot.instructions.outdated_rules import by_rule
from govbot.instructions.trails import Trails
from govbot.rules.outdated import Outdated
from govbot.rules.records import Records
from govbot.rules.rule import Statements
from govbot.store.cache import Cache
from govbot.store.database import Store

_STATEMENTS = Cache("statements", tuple[str, Statements])  # after a digest of all that they depend on
_TRAILS = Cache("trails", Followed)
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
        records.commit,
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
            store, repo, git, tree, files, records, line, f"{stamp} {len(tree.paths)}"
        )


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
    memory = _MEMORY.of(line).get(store, repo) or Memory()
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
    if known and known[0] == stamp:
        return known[1]
    trails = Trails()
    if git and records.commit and records.history.stated_in:
        first = records.history.first_stated
        fresh = Followed(git.commit_of(f"{first}^") if first else records.commit, other_files(files, records))
        followed = _TRAILS.of(line).get(store, repo)
        if not followed or not _can_go_on(followed, fresh, git, records.commit):
            followed = fresh
        follow(followed, git, records.commit, records)
        while followed.unseen:  # agents read those too for a while, which may put off a trial's start
            followed = Followed(followed.start, followed.others | followed.unseen)
            follow(followed, git, records.commit, records)
        _TRAILS.of(line).put(store, repo, followed)
        trails = followed.trails
    statements = reading_of(files, trails, records).summary(records.rules.offered, records.settings.rule_file)
    _STATEMENTS.of(line).put(store, repo, (stamp, statements))
    return statements


def _can_go_on(known: Followed, wanted: Followed, git: Git, commit: str) -> bool:
    is_alike = known.is_whole and known.start == wanted.start and known.others >= wanted.others
    return is_alike and (known.commit == commit or continues(git, known.commit or "", commit))
