"""Advice for `check`, which must stay quick where there is no evidence to give any."""

import os
from datetime import date

from govbot.core.layout import STATE_FOLDER
from govbot.git.remote import last_fetched
from govbot.model.errors import GovbotError
from govbot.service.project import Project


def silent_rules(project: Project, as_of: date) -> list[str]:
    published = last_fetched(project.git).receipts if project.git else None
    has_store = os.environ.get("GOVBOT_DATABASE_URL") or (project.root / STATE_FOLDER / "govbot.db").exists()
    if not published and not has_store:
        return []
    from govbot.service.standings import assess_work_tree
    from govbot.service.stores import open_store

    try:
        with open_store(project) as store:
            return [s.slug for s in assess_work_tree(store, project, as_of).statuses if "silent" in s.flags]
    except GovbotError:  # advice is never worth failing a check for
        return []
