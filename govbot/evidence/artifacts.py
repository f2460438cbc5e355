"""Ingesting the artifacts that have appeared since the last cycle."""

from datetime import UTC, datetime, timedelta

from msgspec import Struct

from govbot.dates import today
from govbot.errors import ForgeError, Problem, RateLimited, Unreadable
from govbot.evidence.doubts import doubt_of
from govbot.evidence.ingest import Ingested, ingest
from govbot.evidence.sources import ARTIFACTS, Report, in_memory
from govbot.evidence.stored_doubts import record_doubts
from govbot.forge import artifacts
from govbot.forge.api import Forge
from govbot.forge.shapes import Artifact
from govbot.settings.keys import ArtifactSettings
from govbot.store.cache import Cache
from govbot.store.database import Store

# An artifact is listed when its upload ends, which can be after newer ones were.
_OVERLAP = timedelta(hours=6)
_USUAL_RETENTION = timedelta(days=90)  # one that expired after that is too old to be a doubt


class _ArtifactsRead(Struct):
    trusted: ArtifactSettings
    since: datetime | None = None
    done: tuple[int, ...] = ()


_READ = Cache("artifacts", _ArtifactsRead)


def ingest_artifacts(
    store: Store, repo: str, forge: Forge | None, trusted: ArtifactSettings, into: Ingested
) -> None:
    """While they cannot be listed, any of them may hold a violation."""
    failure = None if forge else Problem(ARTIFACTS, None, "they need a token", "Set GOVBOT_TOKEN.")
    try:
        if forge:
            _ingest_new(store, repo, forge, trusted, into)
    except RateLimited:
        raise
    except ForgeError as error:
        failure = Problem(ARTIFACTS, None, str(error).rstrip("."), "")
    into.failures += [failure] if failure else []
    record_doubts(store, {ARTIFACTS: [(repo, doubt_of(failure, None, today()))] if failure else []}, repo)


def _ingest_new(store: Store, repo: str, forge: Forge, trusted: ArtifactSettings, into: Ingested) -> None:
    progress = _READ.get(store, repo)
    progress = progress if progress and progress.trusted == trusted else _ArtifactsRead(trusted)
    done = set(progress.done)
    try:
        listed = list(artifacts.newer_than(forge, progress.since))
        for artifact in listed:
            problems = len(into.problems)
            if artifact.id not in done and artifacts.is_named(artifact, trusted):
                ingest(store, _reports(forge, artifact, trusted), repo, repo_is_fixed=True, into=into)
            if artifact.expired or len(into.problems) == problems:  # else it is tried again
                done.add(artifact.id)
        if dated := {artifact.id: artifact.created_at for artifact in listed if artifact.created_at}:
            owed = [created for number, created in dated.items() if number not in done]
            since = progress.since = min([max(dated.values()) - _OVERLAP, *owed])
            done = {a.id for a in listed if a.id in done and dated.get(a.id, since) >= since}
    finally:
        progress.done = tuple(sorted(done))
        _READ.put(store, repo, progress)


def _reports(forge: Forge, artifact: Artifact, trusted: ArtifactSettings) -> list[Report]:
    name, now = f"artifact {artifact.id}", datetime.now(UTC)
    made = artifact.created_at or now
    if (artifact.expired and now - made > _USUAL_RETENTION) or not artifacts.is_evidence(
        forge, artifact, trusted
    ):
        return []

    def download() -> bytes:
        if artifact.expired or not (data := artifacts.download(forge, artifact)):
            raise Unreadable(
                "it expired before it was read", "Keep artifacts for longer, or publish instead."
            )
        return data

    return [in_memory(name, download, lambda: made)]
