"""Narrowing a list of statuses."""

from msgspec import Struct

from govbot.model.status import Status


class Filter(Struct, frozen=True, kw_only=True):
    """A rule must meet every part that is set, by any one of that part's values."""

    owners: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    severities: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    repos: tuple[str, ...] = ()
    due: bool = False

    def apply(self, statuses: list[Status]) -> list[Status]:
        if self.owners:
            owners = {f"@{owner.lower().lstrip('@')}" for owner in self.owners}
            statuses = [status for status in statuses if (status.owner or "").lower() in owners]
        if flags := set(self.flags):
            statuses = [status for status in statuses if not flags.isdisjoint(status.flags)]
        if self.severities:
            statuses = [status for status in statuses if status.severity in self.severities]
        if self.categories:
            statuses = [status for status in statuses if status.category in self.categories]
        if self.repos:
            statuses = [status for status in statuses if status.repo in self.repos]
        return [status for status in statuses if status.due] if self.due else statuses
