"""Choosing the database. Only the operator does, never a repository's files."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from govbot.store.database import Store
from govbot.store.membership import rename
from govbot.work_tree import WorkTree


@contextmanager
def open_store(work_tree: WorkTree) -> Iterator[Store]:
    given = os.environ.get("GOVBOT_DATABASE_URL")
    with closing(Store(given or _own_url(work_tree))) as store:
        if not given and work_tree.name.lower() != work_tree.root.name.lower():
            # Until it had an origin or a `repo` setting, its runs were kept under its folder's name.
            rename(store, work_tree.root.name, work_tree.name)
        yield store


def _own_url(work_tree: WorkTree) -> str:
    file = work_tree.path(f"{work_tree.state_folder().name}/govbot.db")
    return f"sqlite:///{file}".replace("%", "%25").replace("?", "%3F")
