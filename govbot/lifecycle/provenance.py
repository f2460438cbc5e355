"""Where a rule's clean runs came from."""

from collections.abc import Iterator
from datetime import date

from msgspec import Struct

from govbot.dates import day_of
from govbot.evidence.days import Via, bits
from govbot.evidence.runs import Source
from govbot.lifecycle.status import Evidence


class Share(Struct):
    """The clean runs that came one way."""

    runs: int = 0
    publishers: set[str] = set()
    models: set[str] = set()
    late: dict[date, int] = {}  # those that arrived more than a day after they were made, by the day they did


def provenance(evidence: Evidence, since: date) -> dict[Via, Share]:
    shares: dict[Via, Share] = {}
    for day, via, source, runs in _clean_runs(evidence, since):
        share = shares.setdefault(via, Share())
        share.runs += runs
        share.publishers.update(filter(None, [source.publisher]))
        share.models.update(filter(None, [source.model]))
        if via != "replays" and source.arrived and (source.arrived - day).days > 1:
            share.late[source.arrived] = share.late.get(source.arrived, 0) + runs
    return dict(sorted(shares.items(), key=lambda pair: -pair[1].runs))


def _clean_runs(evidence: Evidence, since: date) -> Iterator[tuple[date, Via, Source, int]]:
    days = {day.day: day for day in evidence.current or evidence.days if day.day >= since and day.clean}
    for when, day in days.items():
        for via, source, runs in evidence.recorded[when].sources if day.clean_runs else ():
            if count := (bits(runs) & day.clean_runs).bit_count():
                yield when, "replays" if day.replayed else via, source, count
    for row in evidence.tabled:
        if (when := day_of(row.at)) in days and days[when].passes:
            yield when, "tables", row.source, row.runs - bool(row.violations)
