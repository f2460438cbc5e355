"""Ingesting the artifacts that have appeared since the last cycle."""

from datetime import UTC, datetime, timedelta

from msgspec import Struct

from govbot.errors import ForgeError, Problem, RateLimited, Unreadable
from govbot.evidence.ingest import Ingested, ingest
from govbot.evidence.sources import in_memory
from govbot.forge import artifacts
from govbot.forge.api import Forge
from govbot.forge.shapes import Artifact
from govbot.settings.keys import ArtifactSettings
from govbot.store.cache import Cache
from govbot.store.database import Store

# An artifact is listed when its upload ends, which can be after newer ones were.
_OVERLAP = timedelta(hours=6)


class _ArtifactsRead(Struct):
    trusted: ArtifactSettings
    since: datetime | None = None
    done: tuple[int, ...] = ()


_READ = Cache("artifacts", _ArtifactsRead)


def ingest_artifacts(
    store: Store, repo: str, forge: Forge, trusted: ArtifactSettings, into: Ingested
) -> None:
    progress = _READ.get(store, repo)
    progress = progress if progress and progress.trusted == trusted else _ArtifactsRead(trusted)
    done = set(progress.done)
    try:
        listed = list(artifacts.newer_than(forge, progress.since))
        for artifact in listed:
            wanted = artifact.id not in done and artifacts.is_named(artifact, trusted)
            if not wanted or _ingest(store, repo, forge, artifact, trusted, into):
                done.add(artifact.id)
        dated = {artifact.id: artifact.created_at for artifact in listed if artifact.created_at}
        if dated:
            owed = [created for number, created in dated.items() if number not in done]
            since = progress.since = min([max(dated.values()) - _OVERLAP, *owed])
            done = {a.id for a in listed if a.id in done and dated.get(a.id, since) >= since}
    except RateLimited:
        raise
    except ForgeError as error:
        into.problems.append(Problem("GitHub Actions artifacts", None, str(error).rstrip("."), ""))
    finally:
        progress.done = tuple(sorted(done))
        _READ.put(store, repo, progress)


def _ingest(
    store: Store, repo: str, forge: Forge, artifact: Artifact, trusted: ArtifactSettings, into: Ingested
) -> bool:
    """Whether it is finished with. An expired artifact adds no run, which leaves its day a gap."""
    name, before = f"artifact {artifact.id}", len(into.problems)
    if artifact.expired or not artifacts.is_evidence(forge, artifact, trusted):
        return True
    try:
        if data := artifacts.download(forge, artifact):
            made = artifact.created_at or datetime.now(UTC)
            ingest(store, [in_memory(name, lambda: data, lambda: made)], repo, repo_is_fixed=True, into=into)
    except Unreadable as fault:
        into.problems.append(fault.at(name))
    return len(into.problems) == before
