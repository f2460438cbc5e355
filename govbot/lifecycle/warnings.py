"""Advice for `check`, which must stay quick where there is no evidence to give any."""

import os
from collections.abc import Sequence
from datetime import date, timedelta

from govbot.dates import today
from govbot.errors import GovbotError
from govbot.git.remote import last_fetched
from govbot.lifecycle.status import Status
from govbot.rules.rule import Rule
from govbot.settings.keys import Lifecycle
from govbot.settings.layout import STATE_FOLDER
from govbot.work_tree import WorkTree
lazy from govbot.lifecycle.tracking import track_work_tree
lazy from govbot.store.opening import open_store


def lifecycle_warnings(work_tree: WorkTree, rules: Sequence[Rule], limits: Lifecycle, day: date) -> list[str]:
    """Name the rules that have expired or are silent."""
    rules = [rule.believed(max(day, today()), limits) for rule in rules]
    term_days = limits.term_days
    is_undated = any(not rule.expiry(rule.created_at, term_days) for rule in rules)
    is_needed = _has_evidence(work_tree) or (
        is_undated and _has_rules_before(work_tree, day - timedelta(term_days))
    )
    statuses = _statuses(work_tree, day) if is_needed else []
    created = {status.slug: status.created_at for status in statuses}
    ends = {rule.slug: rule.expiry(rule.created_at or created.get(rule.slug), term_days) for rule in rules}
    advice = [
        (slug, f"expired on {end}. It still applies") for slug, end in ends.items() if end and end < day
    ]
    advice += ((status.slug, "is silent") for status in statuses if "silent" in status.flags)
    return [f"{slug} {what}. Run `govbot show {slug}`." for slug, what in advice]


def _has_evidence(work_tree: WorkTree) -> bool:
    has_store = (
        os.environ.get("GOVBOT_DATABASE_URL") or (work_tree.root / STATE_FOLDER / "govbot.db").exists()
    )
    return bool(has_store or (work_tree.git and last_fetched(work_tree.git).receipts))


def _has_rules_before(work_tree: WorkTree, day: date) -> bool:
    git, paths = work_tree.git, f":(glob){work_tree.layout.stem}*"
    return bool(git and git.answer("rev-list", "-1", f"--before={day}T23:59:59Z", "HEAD", "--", paths))


def _statuses(work_tree: WorkTree, as_of: date) -> list[Status]:
    try:
        with open_store(work_tree) as store:
            return track_work_tree(store, work_tree, as_of, audits=False).statuses
    except GovbotError:  # advice is never worth failing a check for
        return []
