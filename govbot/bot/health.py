"""Whether cycles are still happening, and reaching what they should."""

from datetime import UTC, datetime, timedelta

from msgspec import Struct

from govbot.store.cycles import failing, is_fleet_down, last_cycle
from govbot.store.database import Store
from govbot.store.membership import unreachable_since


class Health(Struct):
    last_success: datetime | None
    last_failure: str | None  # if the latest cycle failed

    def is_good(self, max_age: timedelta) -> bool:
        return self.last_success is not None and datetime.now(UTC) - self.last_success <= max_age

    def __str__(self) -> str:
        when = self.last_success
        ended = when and f"The last successful cycle ended {when:%Y-%m-%d %H:%M} UTC."
        success = ended or "No cycle has succeeded."
        return f"{success} The latest failed: {self.last_failure}" if self.last_failure else success


class Checkup(Struct):
    healthy: bool
    cycles: Health
    failing: list[str]
    unreachable: list[str]  # the repositories and organisations that a fleet lists, and the forge denies


def health(store: Store, repo: str | None = None) -> Health:
    latest = last_cycle(store, repo)
    if not latest or not latest.exit_status:
        return Health(latest.finished if latest else None, None)
    success = last_cycle(store, repo, succeeded=True)
    return Health(success.finished if success else None, latest.summary)


def check_up(store: Store, repo: str | None, max_age: timedelta, strict: bool) -> Checkup:
    """Of one repository, or with None of all."""
    cycles, failed = health(store, repo), [] if repo else failing(store)
    lost = unreachable_since(store, datetime.now(UTC) - max_age)
    lost = [name for name in lost if not repo or name.lower() in (repo.lower(), repo.lower().split("/")[0])]
    is_down = bool(failed) and (strict or is_fleet_down(store))
    return Checkup(cycles.is_good(max_age) and not lost and not is_down, cycles, failed, lost)
