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
from govbot.store.database import Store
from govbot.store.repositories import recall, remember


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
    known = recall(store, repo, f"statements of {line}", tuple[str, Statements])
    if known and known[0] == stamp:
        return known[1]
    trails = Trails()
    if git and records.commit and records.history.stated_in:
        first, key = records.history.first_stated, f"trails of {line}"
        fresh = Followed(git.commit_of(f"{first}^") if first else records.commit, other_files(files, records))
        followed = recall(store, repo, key, Followed)
        if not followed or not _can_go_on(followed, fresh, git, records.commit):
            followed = fresh
        follow(followed, git, records.commit, records)
        while followed.unseen:  # agents read those too for a while, which may put off a trial's start
            followed = Followed(followed.start, followed.others | followed.unseen)
            follow(followed, git, records.commit, records)
        remember(store, repo, key, followed)
        trails = followed.trails
    statements = reading_of(files, trails, records).summary(records.rules.offered, records.settings.rule_file)
    remember(store, repo, f"statements of {line}", (stamp, statements))
    return statements


def _can_go_on(known: Followed, wanted: Followed, git: Git, commit: str) -> bool:
    is_alike = known.is_whole and known.start == wanted.start and known.others >= wanted.others
    return is_alike and (known.commit == commit or continues(git, known.commit or "", commit))
