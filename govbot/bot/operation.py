"""What `run` does once and `serve` does on a schedule."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from threading import Event

from govbot.bot.cycle import CycleResult, run_cycle
from govbot.bot.fleet import FleetPass, read_fleet
from govbot.dates import today
from govbot.errors import BadInput
from govbot.evidence.ingest import Ingested, ingest
from govbot.evidence.sources import file_reports, identities
from govbot.forge.access import ForgeAccess, forge_access
from govbot.forge.client import Clients
from govbot.repository import repository_of
from govbot.store.database import Store
from govbot.store.locks import exclusive
from govbot.work_tree import WorkTree

GIVEN = "the reports given"


@dataclass
class Operation:
    """`reports` are the operator's own, so they may lie anywhere and name any repository."""

    folder: Path
    fleet: Path | None = None
    reports: Sequence[str] = ()
    serving: bool = False
    prunes: bool = False  # when a quarter has begun
    stop: Event = field(default_factory=Event)
    _clients: Clients = field(default_factory=Clients)

    def check(self) -> None:
        """Refuse a set-up that no cycle could work with."""
        if self.fleet:
            read_fleet(self.fleet)
            fleet_access()
        else:
            repository_of(WorkTree(self.folder))

    def cycle(self, store: Store) -> Iterator[CycleResult]:
        work_tree = WorkTree(self.folder)
        given = Ingested()
        if self.reports:
            reports = file_reports(self.reports)
            ingest(
                store,
                reports,
                None if self.fleet else work_tree.name,
                into=given,
                sought=identities(self.reports),
            )
            yield CycleResult(GIVEN, given, is_given=True)
        if self.fleet:
            mirrors = work_tree.state_folder() / "mirrors"
            connect = partial(self._clients.of, fleet_access())
            turns = FleetPass(
                store, self.fleet, connect, mirrors, today(), self.serving, self.stop, self.prunes
            )
            yield from turns.run()
            return
        repo = repository_of(work_tree, clients=self._clients)
        with exclusive(store, repo.name) as repo.before_writing:
            result = run_cycle(store, repo, today(), self.serving or self.prunes)
        yield result


def fleet_access() -> ForgeAccess:
    access = forge_access(None, usually_github=True)
    if not access or not access.has_credentials:
        raise BadInput("A fleet needs a forge: set GOVBOT_TOKEN, or GOVBOT_APP_ID and GOVBOT_APP_KEY.")
    return access
