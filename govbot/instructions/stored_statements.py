"""Where each rule's words stand, kept in the store so that each commit is read only once."""

from hashlib import sha256

import msgspec

from govbot.dates import today
from govbot.git.command import Git
from govbot.git.log import continues
from govbot.instructions.files import Tree
from govbot.instructions.loading import Followed, follow, instruction_files, other_files, reading_of
from govbot.instructions.trails import Trails
from govbot.rules.records import Records
from govbot.rules.rule import Statements
from govbot.store.cache import Cache
from govbot.store.database import Store

_STATEMENTS = Cache("statements", tuple[str, Statements])  # after a digest of all that they depend on
_TRAILS = Cache("trails", Followed)


def read_statements(
    store: Store, repo: str, git: Git | None, tree: Tree, records: Records, line: str
) -> Statements:
    """Where each rule's words stand. Only what happened since the first `stated_in` can matter to that."""
    files = instruction_files(tree, records)
    if not files and not records.history.stated_in:
        return Statements()
    content = [
        (one.path, sorted(one.names), one.data) for file in files.values() for one in (file, *file.points_to)
    ]
    stamp = sha256(
        msgspec.msgpack.encode(
            [
                records.commit,
                records.history.steps,
                records.history.cut_off,
                records.digest,
                records.settings,
                content,
                today(),
            ]
        )
    ).hexdigest()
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
