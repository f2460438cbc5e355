"""Violations that a wrong clock dated before the commit that they judged."""

import time
from collections.abc import Sequence

from govbot.dates import day_of
from govbot.evidence.days import Recorded, RunDay
from govbot.evidence.loading import read_recorded
from govbot.evidence.saving import move_violations
from govbot.git.command import Git
from govbot.git.log import commit_times
from govbot.settings.keys import SetAside
from govbot.store.database import Store


def misdated(git: Git, days: Sequence[RunDay]) -> dict[str, int]:
    """Those commits, each with its own time."""
    failures = sorted(((day.day, commit) for day in days for commit, _ in day.failed_commits), reverse=True)
    first = {commit: day for day, commit in failures}
    made = commit_times(git, first) if first else {}
    return {commit: at for commit, at in made.items() if first[commit] < day_of(at) and at <= time.time()}


def read_dated(store: Store, repo: str, git: Git | None, set_aside: Sequence[SetAside]) -> Recorded:
    """What is recorded, once no violation is dated too early."""
    recorded = read_recorded(store, repo, set_aside)
    if git and (late := misdated(git, recorded.days)):
        move_violations(store, repo, {f"git:{commit}": at for commit, at in late.items()})
        return read_recorded(store, repo, set_aside)
    return recorded
