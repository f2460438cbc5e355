"""Whether cycles are still happening."""

from datetime import UTC, datetime, timedelta

from msgspec import Struct

from govbot.store.cycles import last_cycle
from govbot.store.database import Store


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


def health(store: Store, repo: str | None = None) -> Health:
    latest = last_cycle(store, repo)
    if not latest or not latest.exit_status:
        return Health(latest.finished if latest else None, None)
    success = last_cycle(store, repo, succeeded=True)
    return Health(success.finished if success else None, latest.summary)
