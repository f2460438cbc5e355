"""One pass over a fleet. Any number of workers may make it at once on one PostgreSQL."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from threading import Event

from govbot.bot.cycle import CycleResult, run_cycle
from govbot.bot.members import Fleet, Members, list_members
from govbot.errors import BadInput, GovbotError, RateLimited
from govbot.evidence.ingest import Ingested
from govbot.forge import shapes
from govbot.forge.api import Forge
from govbot.forge.client import Client, Connect
from govbot.git.remote import ensure_mirror
from govbot.repository import Repository
from govbot.reviews.review import Review
from govbot.settings.file import read_toml
from govbot.store.cache import Cache
from govbot.store.cycles import claim_opening, last_cycle, last_handled, record_cycle
from govbot.store.database import Store, StoreError
from govbot.store.locks import Busy, exclusive
from govbot.store.membership import enrol, forget_unreachable, record_unreachable

_LOOKED_UP = Cache("about", tuple[date, str, shapes.ApiRepository])  # when, and by which name
_NEVER = datetime.min.replace(tzinfo=UTC)


def read_fleet(path: Path) -> Fleet:
    if not path.is_file():
        raise BadInput(f"There is no fleet file {path}.")
    fleet = read_toml(str(path), path.read_bytes(), Fleet)
    if not fleet.repositories and not fleet.organisations:
        raise BadInput(
            f'{path} lists nothing. Add repositories = ["owner/name"], or an [[organisations]] table.'
        )
    return fleet


@dataclass
class FleetPass:
    store: Store
    file: Path
    connect: Connect
    mirrors: Path
    today: date

    serving: bool = False  # then it prunes, and waits rather than run into the rate limit
    stop: Event = field(default_factory=Event)
    prunes: bool = False

    def run(self) -> Iterator[CycleResult]:
        """Longest-waiting first. One that fails is yielded with its error, and the rest go on."""
        started, fleet = datetime.now(UTC), read_fleet(self.file)
        names, failures = self._members(fleet)
        yield from failures
        handled = last_handled(self.store)
        queue = sorted(names, key=lambda name: (handled.get(name.lower(), _NEVER), name))
        for _ in range(2):  # once more for those that were in a worker's hands, in case it died
            busy = []
            for place, name in enumerate(queue):
                if self.stop.is_set():
                    return
                try:
                    if result := self._take_turn(name, fleet, started, len(queue) - place - 1):
                        yield result
                except Busy:
                    busy.append(name)
                except GovbotError as error:
                    yield self._failed(name, started, error)
                except Exception as error:  # a fault of govbot's own must not cost the others their turn
                    fault = GovbotError(f"govbot itself failed: {error!r}")
                    fault.__cause__ = error
                    yield self._failed(name, started, fault)
            queue = busy

    def _members(self, fleet: Fleet) -> tuple[list[str], list[CycleResult]]:
        """A named repository is looked up once a day, and again after it fails."""
        remembered = _LOOKED_UP.get_all(self.store).values()
        known = {entry[1]: entry[2] for entry in remembered if entry[0] == self.today}
        looked_up = set(known)
        members = list_members(fleet, self.connect, known)
        enrol(self.store, self.file.name, members.ids, members.retired, complete=not members.failures)
        forget_unreachable(self.store, self.file.name, but=list(members.failures))
        self._record_denied(members)
        for name in known.keys() - looked_up:
            if known[name].full_name in members.ids:
                _LOOKED_UP.put(self.store, known[name].full_name, (self.today, name, known[name]))
        return list(members.ids), [
            CycleResult(name, Ingested(), error=error) for name, error in members.failures.items()
        ]

    def _take_turn(self, name: str, fleet: Fleet, started: datetime, behind: int) -> CycleResult | None:
        client = self.connect(name)
        if client.is_nearly_spent():
            raise RateLimited(client.resets_at)
        allowance = client.remaining
        with exclusive(self.store, name) as check:
            last = last_cycle(self.store, name)
            if last and last.finished >= started:  # another worker has just done it
                return None
            git = ensure_mirror(self.mirrors / f"{name.lower()}.git", f"{client.access.web_url}/{name}.git")
            repo = Repository(name, git, Forge(client, name), before_writing=check)
            may_open = partial(self._may_open, name, fleet.new_pulls_per_owner)
            result = run_cycle(self.store, repo, self.today, self.serving or self.prunes, may_open)
        if result.error and not isinstance(result.error, RateLimited):
            self._look_up_again(name)
        if self.serving:
            self.stop.wait(_pause(client, allowance, behind))
        return result

    def _failed(self, name: str, started: datetime, error: GovbotError) -> CycleResult:
        """A turn that failed outside its cycle, which `health` must hear of too."""
        result = CycleResult(name, Ingested(), error=error)
        if not isinstance(error, RateLimited | StoreError):
            record_cycle(self.store, name, started, result.exit_status, result.summary)
        return result

    def _look_up_again(self, name: str) -> None:
        """After a failure, which may be the first sign that access to a named repository was lost."""
        if looked_up := _LOOKED_UP.get(self.store, name):
            _LOOKED_UP.drop(self.store, name)
            self._record_denied(list_members(Fleet(repositories=(looked_up[1],)), self.connect, {}))

    def _record_denied(self, members: Members) -> None:
        if members.denied:
            record_unreachable(self.store, self.file.name, members.denied)

    def _may_open(self, repo: str, most: int, review: Review) -> bool:
        owner = (review.owner or f"nobody in {repo}").lower()
        return claim_opening(self.store, repo, owner, self.today, most)


def _pause(client: Client, before: int | None, behind: int) -> float:
    """Nothing while the rest of the pass fits the limit; else this turn's share of the time it has left."""
    if before is None or not client.remaining:
        return 0
    used = before - client.remaining
    seconds_left = max(client.resets_at - time.time(), 0)
    return used * seconds_left / client.remaining if used * behind > client.remaining else 0
