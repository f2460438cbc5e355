"""The rules that the dashboard lists, as they stood at one moment."""

from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property

from govbot.bot.health import Health, health
from govbot.instructions.files import find_files
from govbot.instructions.loads import Load, loads
from govbot.lifecycle.assess import totals
from govbot.lifecycle.fleet import all_statuses, most_urgent
from govbot.lifecycle.pools import pools
from govbot.lifecycle.status import Pool, Status, Totals, Trial
from govbot.lifecycle.tracking import Tracking, cache_default_rules, track_work_tree
from govbot.settings.keys import Lifecycle
from govbot.settings.layout import Files
from govbot.store.database import Store
from govbot.store.repositories import last_ingest
from govbot.work_tree import WorkTree

ON_TRIAL = "on trial"

_FIRST_SCREEN = 60


def is_on_trial(status: Status) -> bool:
    """At info, untold and not relapsed. It goes by the status, since a fleet's list has nothing else."""
    is_untold = status.severity == "info" and bool(status.withheld_since or not status.stated_in)
    return is_untold and "unmeasured" not in status.flags and "relapsed" not in status.flags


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
    on_trial: int = 0
    loads: dict[str, Load] = field(default_factory=dict)  # by agent; none for a fleet

    def work_tree(self, repo: str) -> Tracking | None:
        """The work tree's rules, if it is this repository's."""
        return self.here if self.here and self.here.repo.lower() == repo.lower() else None

    def limits(self, repo: str) -> Lifecycle:
        """The usual ones stand in for another repository's, which a list has no time to read."""
        here = self.work_tree(repo)
        return here.records.settings.lifecycle if here else Lifecycle()

    def trial(self, status: Status) -> Trial | None:
        """Its progress, which is known only for the work tree's rules."""
        return self._trials.get(status.slug) if self.work_tree(status.repo) else None

    @cached_property
    def _trials(self) -> dict[str, Trial | None]:
        return {one.rule.slug: one.trial for one in self.here.tracked_rules} if self.here else {}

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
        on_trial=sum(map(is_on_trial, statuses)),
        loads={} if is_fleet else loads(find_files(work_tree.tree(), work_tree.settings)),
    )
