"""Statuses across every repository in the store. They are kept, and worked out again only when stale."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from datetime import date
from functools import lru_cache, partial

from msgspec.structs import astuple

from govbot.evidence.days import Recorded
from govbot.evidence.loading import RunReader, read_recorded
from govbot.lifecycle import stored_statuses
from govbot.lifecycle.assess import assess, assess_unread, totals, urgency
from govbot.lifecycle.pools import pools
from govbot.lifecycle.status import Pool, Status, Totals, TrackedRule
from govbot.lifecycle.stored_statuses import Outdated
from govbot.parallel import Progress, in_parts
from govbot.rules.records import Records
from govbot.store.cache import unpack
from govbot.store.database import Store

_REPOSITORIES_A_TASK = 200


def refresh_statuses(
    store: Store, as_of: date, repo: str | None = None, progress: Progress | None = None
) -> None:
    outdated = stored_statuses.outdated(store, as_of, repo)
    work = partial(_rows, store, as_of)
    if len(outdated) > _REPOSITORIES_A_TASK:
        store.close()  # no connection may be carried into another process
        work = partial(_rows_at, store.url, as_of)
    for rows in in_parts(work, outdated, _REPOSITORIES_A_TASK, progress):
        stored_statuses.save_statuses(store, rows)


def _rows_at(url: str, as_of: date, outdated: Sequence[Outdated]) -> list[dict[str, object]]:
    with closing(Store(url)) as store:
        return _rows(store, as_of, outdated)


def _rows(store: Store, as_of: date, outdated: Sequence[Outdated]) -> list[dict[str, object]]:
    rows = []
    with store.reading() as connection:
        reader = RunReader(connection)
        for stale in outdated:
            records = unpack(stale.rules, Records)
            recorded, _ = reader.recorded(stale.id, records.settings.set_aside if records else ())
            found = _tracked(stale.name, records, recorded, as_of)
            statuses = [tracked.status for tracked in found]
            first = " ".join(map(str, urgency(statuses[0]))) if statuses else "~"
            rows.append(stored_statuses.statuses_row(stale, statuses, totals(statuses), first))
    return rows


def all_statuses(store: Store, as_of: date, progress: Progress | None = None) -> list[Status]:
    refresh_statuses(store, as_of, progress=progress)
    # In many small sorts, since the dashboard cannot paint a key during one.
    alike: defaultdict[tuple[int, bool, date], list[Status]] = defaultdict(list)
    for status in stored_statuses.read_statuses(store):
        alike[urgency(status)[:3]].append(status)
    return [status for key in sorted(alike) for status in sorted(alike[key], key=urgency)]


def all_as_json(
    store: Store, as_of: date, progress: Progress | None = None
) -> tuple[Iterator[bytes], dict[str, Pool]]:
    """Each repository's list of statuses, the most urgent first, and the slugs that they share."""
    refresh_statuses(store, as_of, progress=progress)
    return stored_statuses.stored_json(store), pools(stored_statuses.stored_pooled(store))


def most_urgent(store: Store, rules: int) -> tuple[list[Status], Totals]:
    """The first rules and the totals as last stored, without waiting for anything to be worked out."""
    statuses = sorted(stored_statuses.read_statuses(store, repositories=rules), key=urgency)
    return statuses[:rules], _sum(stored_statuses.stored_totals(store))


def stored_rules(store: Store, repo: str, as_of: date) -> tuple[Records | None, list[TrackedRule]]:
    """Any repository's rules as govbot last read them, for looking at one rule of a fleet."""
    records = stored_statuses.DEFAULT_RULES.get(store, repo)
    recorded = read_recorded(store, repo, records.settings.set_aside if records else ())
    return records, _tracked(repo, records, recorded, as_of)


def _tracked(repo: str, records: Records | None, recorded: Recorded, as_of: date) -> list[TrackedRule]:
    return assess(repo, records, recorded, as_of) if records else assess_unread(repo, recorded, as_of)


def _sum(parts: Iterable[Totals]) -> Totals:
    return Totals(*map(sum, zip(*map(astuple, parts), strict=True)))


def shared_slugs(store: Store, as_of: date) -> dict[str, Pool]:
    """Worked out once a day, since every repository's prune asks for it."""
    return _shared_slugs(store, as_of, stored_statuses.count(store))


@lru_cache(maxsize=1)
def _shared_slugs(store: Store, as_of: date, repositories: int) -> dict[str, Pool]:
    if repositories < 2:
        return {}
    refresh_statuses(store, as_of)
    return pools(stored_statuses.stored_pooled(store))
