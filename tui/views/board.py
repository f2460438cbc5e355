"""The rules that the dashboard lists, as they stood at one moment."""

from dataclasses import dataclass, field
from datetime import date, datetime

from govbot.bot.health import Health, health
from govbot.lifecycle.assess import totals
from govbot.lifecycle.fleet import all_statuses, most_urgent
from govbot.lifecycle.pools import pools
from govbot.lifecycle.status import Pool, Status, Totals
from govbot.lifecycle.tracking import Tracking, cache_default_rules, track_work_tree
from govbot.settings.keys import Lifecycle
from govbot.settings.layout import Files
from govbot.store.database import Store
from govbot.store.repositories import last_ingest
from govbot.work_tree import WorkTree

_FIRST_SCREEN = 60


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Board:
    day: date
    statuses: list[Status]  # most urgent first
    totals: Totals
    last_data: datetime | None
    health: Health
    is_whole: bool = True  # False while only a fleet's first rules are in
    here: Tracking | None = None  # of the work tree
    files: Files = field(default_factory=dict)
    pools: dict[str, Pool] = field(default_factory=dict)

    def work_tree(self, repo: str) -> Tracking | None:
        """The work tree's rules, if it is this repository's."""
        return self.here if self.here and self.here.repo.lower() == repo.lower() else None

    def limits(self, repo: str) -> Lifecycle:
        """The usual ones stand in for another repository's, which a list has no time to read."""
        here = self.work_tree(repo)
        return here.records.settings.lifecycle if here else Lifecycle()

    @property
    def doubts(self) -> list[str]:
        return [*map(str, self.here.records.rules.faults), *self.here.doubts] if self.here else []


def first_rules(store: Store, day: date) -> Board:
    """A fleet's most urgent rules as the last cycle stored them."""
    statuses, counts = most_urgent(store, _FIRST_SCREEN)
    return Board(
        day=day,
        statuses=statuses,
        totals=counts,
        last_data=last_ingest(store),
        health=health(store),
        is_whole=False,
    )


def load_board(store: Store, work_tree: WorkTree, day: date, is_fleet: bool) -> Board:
    files = work_tree.files() if is_fleet else work_tree.files_with_rules()
    here = track_work_tree(store, work_tree, day, files) if work_tree.layout.rule_files(files) else None
    if here and is_fleet:
        cache_default_rules(store, work_tree, here.records)
    statuses = here.statuses if here and not is_fleet else all_statuses(store, day)
    repo = None if is_fleet else work_tree.name
    return Board(
        day=day,
        statuses=statuses,
        totals=totals(statuses),
        last_data=last_ingest(store, repo),
        health=health(store, repo),
        here=here,
        files=files,
        pools=pools(statuses),
    )
