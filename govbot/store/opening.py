"""Choosing the database. Only the operator does, never a repository's files."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from govbot.store.database import Store
from govbot.store.membership import rename
from govbot.work_tree import Project


@contextmanager
def open_store(project: Project) -> Iterator[Store]:
    given = os.environ.get("GOVBOT_DATABASE_URL")
    with closing(Store(given or _own_url(project))) as store:
        if not given and project.name.lower() != project.root.name.lower():
            # Until it had an origin or a `repo` setting, its runs were kept under its folder's name.
            rename(store, project.root.name, project.name)
        yield store


def _own_url(project: Project) -> str:
    file = project.path(f"{project.state_folder().name}/govbot.db")
    return f"sqlite:///{file}".replace("%", "%25").replace("?", "%3F")
