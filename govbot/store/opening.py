"""Choosing the database. Only the operator does, never a repository's files."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from govbot.settings.layout import STATE_FOLDER
from govbot.store.database import Store
from govbot.store.membership import rename
from govbot.work_tree import WorkTree

_LAST_NAME = f"{STATE_FOLDER}/name"


@contextmanager
def open_store(work_tree: WorkTree) -> Iterator[Store]:
    given = os.environ.get("GOVBOT_DATABASE_URL")
    with closing(Store(given or _own_url(work_tree))) as store:
        # A repository's own files must not be able to join its history to another's in a shared database.
        if not given or (work_tree.git and work_tree.git.origin_url() and not work_tree.settings.repo):
            _follow_rename(store, work_tree, "" if given else work_tree.root.name)
        yield store


def _follow_rename(store: Store, work_tree: WorkTree, first_name: str) -> None:
    known = (work_tree.read(_LAST_NAME) or b"").decode(errors="replace")
    if known == work_tree.name:
        return
    if (last := known or first_name).lower() != work_tree.name.lower():
        rename(store, last, work_tree.name)
    with suppress(OSError):  # a checkout may be read-only
        work_tree.state_folder()
        work_tree.write({_LAST_NAME: work_tree.name.encode()})


def _own_url(work_tree: WorkTree) -> str:
    file = work_tree.path(f"{work_tree.state_folder().name}/govbot.db")
    return f"sqlite:///{file}".replace("%", "%25").replace("?", "%3F")
