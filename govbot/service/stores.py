"""Choosing the database. Only the operator does, never a repository's files."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from govbot.service.project import Project
from govbot.store.database import Store


@contextmanager
def open_store(project: Project) -> Iterator[Store]:
    url = os.environ.get("GOVBOT_DATABASE_URL")
    if not url:
        file = project.path(f"{project.state_folder().name}/govbot.db")
        url = f"sqlite:///{file}".replace("%", "%25").replace("?", "%3F")
    with closing(Store(url)) as store:
        yield store
