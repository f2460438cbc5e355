"""Reading new artifacts, and publishing what they held, since a cycle in Actions keeps no database."""

from collections.abc import Container
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial

from govbot.dates import today
from govbot.errors import ForgeError, Problem, RateLimited, Unreadable
from govbot.evidence import published_ref
from govbot.evidence.artifact_progress import ArtifactProgress
from govbot.evidence.doubts import Doubt, digest, doubt_of
from govbot.evidence.ingest import Ingested, ingest
from govbot.evidence.parcel import Parcel, name_for, read_evidence
from govbot.evidence.sharing import shareable_doubt
from govbot.evidence.sources import ARTIFACTS, in_memory
from govbot.evidence.stored_doubts import record_doubts
from govbot.forge import artifacts
from govbot.forge.api import Forge
from govbot.forge.shapes import Artifact
from govbot.git.command import GitError
from govbot.git.remote import RECEIPTS_REF, Tips
from govbot.repository import Repository
from govbot.settings.keys import ArtifactSettings
from govbot.store.database import Store
from govbot.text import plural

_USUAL_RETENTION = timedelta(days=90)
_AT_A_TIME = 100  # so that a cycle that is killed loses little
_PROGRESS = "Govbot-Artifacts"
_BEHIND = digest((ARTIFACTS, "behind"))


def ingest_artifacts(
    store: Store, repo: Repository, tips: Tips, trusted: ArtifactSettings, into: Ingested
) -> None:
    """While they cannot be listed, any of them may hold a violation."""
    failure = None if repo.forge else Problem(ARTIFACTS, None, "they need a token", "Set GOVBOT_TOKEN.")
    try:
        if repo.forge:
            _Reading(store, repo, repo.forge, tips, trusted, into).catch_up()
    except RateLimited:
        raise
    except ForgeError as error:
        failure = Problem(ARTIFACTS, None, str(error).rstrip("."), "")
    except GitError as error:
        fix = f"The token must be able to push to {RECEIPTS_REF}."
        failure = Problem(ARTIFACTS, None, f"they cannot be published: {str(error).rstrip('.')}", fix)
    into.failures += [failure] if failure else []
    doubts = [(repo.name, doubt_of(failure, None, today()))] if failure else []
    record_doubts(store, {ARTIFACTS: doubts}, repo.name)


@dataclass
class _Reading:
    store: Store
    repo: Repository
    forge: Forge
    tips: Tips
    trusted: ArtifactSettings
    into: Ingested

    def catch_up(self) -> None:
        """Read for as long as there are requests to spare."""
        progress = published = self._progress()
        listed = artifacts.listed_since(self.forge, progress.start)
        if listed is None:
            self._keep(Parcel(doubts={_BEHIND: _behind()}), progress)
            self.repo.note("Too few of this hour's requests are left to list the artifacts.")
            return
        made = {number: _made(one) for number, one in listed.items()}
        left = [one for one in progress.unread(made) if artifacts.is_named(listed[one], self.trusted)]
        failed: set[int] = set()
        while True:
            parcel = Parcel()
            try:
                self._read_some(listed, left, failed, parcel)
            finally:  # what was read before the forge failed is kept too
                parcel.doubts[_BEHIND] = _behind() if left else None
                reached = progress.after(made, left, failed)
                self._keep(parcel, reached, has_moved=reached != published)
                published = reached
            if not left or not artifacts.has_requests_to_spare(self.forge):
                break
        if left:
            self.repo.note(f"The next cycle reads {plural(len(left), 'more artifact')}.")

    def _progress(self) -> ArtifactProgress:
        known = published_ref.last_note(self.repo.git, self.tips.receipts, _PROGRESS, ArtifactProgress)
        if known and known.trusted == self.trusted:
            return known
        return ArtifactProgress(self.trusted, datetime.now(UTC).replace(microsecond=0) - _USUAL_RETENTION)

    def _read_some(
        self, listed: dict[int, Artifact], left: list[int], failed: set[int], parcel: Parcel
    ) -> None:
        """Move the first few from `left` into the parcel, or else to `failed`."""
        some = [listed[number] for number in left[:_AT_A_TIME]]
        runs = artifacts.Runs(self.forge, some)
        for artifact in some:
            if not artifacts.has_requests_to_spare(self.forge):
                return
            if not self._read(artifact, runs, parcel):
                failed.add(artifact.id)
            left.remove(artifact.id)

    def _read(self, artifact: Artifact, runs: artifacts.Runs, parcel: Parcel) -> bool:
        """False if it is worth trying again. An artifact never changes, so one that is faulty is not."""
        name, made, now = f"artifact {artifact.id}", _made(artifact), datetime.now(UTC)
        unfetched = digest((name, "download"))
        try:
            data = artifacts.fetch_evidence(self.forge, artifact, runs, self.trusted)
        except Unreadable as fault:
            parcel.doubts[unfetched] = Doubt(unfetched, name, fault.cause, made.date())
            return not isinstance(fault, artifacts.DownloadFailed)
        if data is not None:
            report = in_memory(name, lambda: data, lambda: made)
            evidence, problems = read_evidence(report, report.context(self.repo.name, True, None, now))
            parcel.add(evidence, self._tracked, self.repo.git.folder.as_posix())
            parcel.doubts[unfetched] = None
            parcel.doubts |= {one.id: shareable_doubt(one, ()) for one in report.doubts(problems, now)}
        return True

    @cached_property
    def _tracked(self) -> Container[str]:
        return self.repo.git.entries(self.tips.default, [""]) if self.tips.default else ()

    def _keep(self, parcel: Parcel, progress: ArtifactProgress, has_moved: bool = False) -> None:
        """The store comes first, so that a violation counts even if the push is refused."""
        self._store(parcel)
        if not self.repo.dry_run:
            self.repo.before_writing()
            note = published_ref.Note(_PROGRESS, progress) if has_moved else None
            tip, _ = published_ref.push(self.repo.git, self.tips.receipts, parcel, note)
            self.tips = self.tips._replace(receipts=tip)

    def _store(self, parcel: Parcel) -> None:
        """As a later cycle will find it on the ref."""
        name, now = self.repo.name, partial(datetime.now, UTC)
        files = (*(b"".join(sorted(lines)) for lines in parcel.by_day.values()), *parcel.tables)
        reports = [in_memory(f"artifacts {name_for(data)}", partial(bytes, data), now) for data in files]
        ingest(self.store, reports, name, repo_is_fixed=True, into=self.into)
        doubts = {
            f"{RECEIPTS_REF}:{published_ref.doubt_path(one)}": [(name, doubt)] if doubt else []
            for one, doubt in parcel.doubts.items()
        }
        self.into.doubts += record_doubts(self.store, doubts, name)


def _made(artifact: Artifact) -> datetime:
    return artifact.created_at or datetime.now(UTC)


def _behind() -> Doubt:
    return Doubt(_BEHIND, ARTIFACTS, "some wait for the next cycle, to fit the rate limit", today())
