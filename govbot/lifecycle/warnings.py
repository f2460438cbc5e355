"""Advice for `check`, which must stay quick where there is no evidence to give any."""

import os
from datetime import date, timedelta

from govbot.checker.check import PendingCheck
from govbot.errors import GovbotError
from govbot.git.remote import last_fetched
from govbot.settings.layout import STATE_FOLDER
from govbot.work_tree import WorkTree


def silent_rules(work_tree: WorkTree, as_of: date) -> list[str]:
    published = last_fetched(work_tree.git).receipts if work_tree.git else None
    has_store = (
        os.environ.get("GOVBOT_DATABASE_URL") or (work_tree.root / STATE_FOLDER / "govbot.db").exists()
    )
    if not published and not has_store:
        return []
    from govbot.lifecycle.tracking import track_work_tree
    from govbot.store.opening import open_store

    try:
        with open_store(work_tree) as store:
            return [s.slug for s in track_work_tree(store, work_tree, as_of).statuses if "silent" in s.flags]
    except GovbotError:  # advice is never worth failing a check for
        return []


def expiry_warnings(pending: PendingCheck, day: date) -> list[str]:
    """From the dates that are written down. `govbot status` also works out those that are not."""
    term, warnings = timedelta(pending.settings.lifecycle.term_days), []
    for rule in pending.rules.rules:
        start = rule.reviewed_at or rule.created_at
        if (end := rule.expires_at or (start and start + term)) and end < day:
            warnings.append(f"{rule.slug} expired on {end}. It still applies. Run `govbot show {rule.slug}`.")
    return warnings
