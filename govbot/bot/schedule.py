"""When cycles run."""

from datetime import UTC, datetime, timedelta, tzinfo

from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.interval import IntervalTrigger
from cronsim import CronSim, CronSimError
from dateutil import tz

from govbot.errors import BadInput

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


class Cron(BaseTrigger):  # type: ignore[misc]
    """APScheduler's own counts weekdays from Monday and wants both day fields to match. Cron does neither."""

    def __init__(self, line: str, zone: tzinfo) -> None:
        self.line, self.zone = _NICKNAMES.get(line.strip().lower(), line), zone

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime | None:
        following = next(CronSim(self.line, (previous_fire_time or now).astimezone(self.zone)), None)
        return following.astimezone(UTC) if following else None

    def __str__(self) -> str:
        return f"cron[{self.line}]"


def schedule(every: timedelta, cron: str | None, zone_name: str) -> BaseTrigger:
    if cron is None:
        return IntervalTrigger(seconds=every.total_seconds(), timezone=UTC)
    if not (zone := tz.gettz(zone_name)):
        raise BadInput(f"{zone_name!r} is not a time zone. Write one such as Europe/Paris.")
    trigger = Cron(cron, zone)
    try:
        if trigger.get_next_fire_time(None, datetime.now(UTC)):
            return trigger
    except CronSimError as error:
        raise BadInput(
            f'{cron!r} is not a cron line: {error}. Write five fields, such as "0 7 * * 1-5".'
        ) from None
    raise BadInput(f"The cron line {cron!r} never comes true.")


def first_run(trigger: BaseTrigger, last_success: datetime | None, now: datetime) -> datetime:
    """At once, unless this is a cron line that has missed none of its times."""
    due = (
        trigger.get_next_fire_time(last_success, now) if isinstance(trigger, Cron) and last_success else None
    )
    return max(due or now, now)
