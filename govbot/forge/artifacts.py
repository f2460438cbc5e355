"""GitHub Actions artifacts: which of them are evidence, and downloading one without the token."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatchcase
from hashlib import sha256
from itertools import islice
from posixpath import basename
from urllib.parse import urlsplit

import requests

from govbot.errors import Unreadable
from govbot.forge import shapes
from govbot.forge.api import Forge
from govbot.settings.keys import ArtifactSettings

MAX_BYTES = 100 * 2**20

_RESERVE = 0.2  # of the hour's requests, for reviews and the repository's other workflows
_GONE = "it expired before it was read"


class DownloadFailed(Unreadable):
    """Another try may succeed."""


def has_requests_to_spare(forge: Forge) -> bool:
    return not forge.client.is_nearly_spent(_RESERVE)


def listed_since(forge: Forge, moment: datetime) -> dict[int, shapes.Artifact] | None:
    """By id, or None if the requests ran short. GitHub lists the newest first, so the paging ends early."""
    found: dict[int, shapes.Artifact] = {}
    for page in forge.client.pages(f"{forge.path}/actions/artifacts"):
        listed = page.read(shapes.Artifacts).artifacts
        newer = [one for one in listed if not one.created_at or one.created_at >= moment]
        found |= {one.id: one for one in newer}
        if len(newer) < len(listed):
            break
        if 'rel="next"' in page.headers.get("link", "") and not has_requests_to_spare(forge):
            return None
    return found


def is_named(artifact: shapes.Artifact, trusted: ArtifactSettings) -> bool:
    return any(fnmatchcase(artifact.name, glob) for glob in trusted.names)


class Runs:
    """The runs that made some artifacts. A page lists a hundred for the price of asking about one."""

    def __init__(self, forge: Forge, artifacts: Sequence[shapes.Artifact]) -> None:
        self._forge = forge
        self._known: dict[int, shapes.WorkflowRun | None] = {}
        wanted = set(filter(None, map(_own_run, artifacts)))
        times = [one.created_at.astimezone(UTC) for one in artifacts if one.created_at]
        if not times or not has_requests_to_spare(forge):
            return
        span = f"{min(times) - timedelta(hours=6):%Y-%m-%dT%H:%M:%SZ}..{max(times):%Y-%m-%dT%H:%M:%SZ}"
        pages = forge.client.pages(
            f"{forge.path}/actions/runs", {"created": span, "exclude_pull_requests": "true"}
        )
        for page in islice(pages, len(wanted) // 5):
            self._known |= {run.id: run for run in page.read(shapes.WorkflowRuns).workflow_runs}
            if wanted <= self._known.keys():
                break

    def get(self, number: int) -> shapes.WorkflowRun | None:
        """None if it is gone. The list stops at 1,000, and dates a rerun by its first attempt."""
        if number not in self._known:
            path = f"{self._forge.path}/actions/runs/{number}"
            answer = self._forge.client.request("GET", path, expected=(404,))
            self._known[number] = None if answer.status == 404 else answer.read(shapes.WorkflowRun)
        return self._known[number]


def fetch_evidence(
    forge: Forge, artifact: shapes.Artifact, runs: Runs, trusted: ArtifactSettings
) -> bytes | None:
    """Its archive, or None if it is not evidence."""
    if not (number := _own_run(artifact)):
        return None
    run = runs.get(number)
    if run and not _is_trusted(run, trusted):
        return None
    if not run or artifact.expired:
        raise Unreadable(_GONE)
    return _download(forge, artifact)


def _own_run(artifact: shapes.Artifact) -> int | None:
    """A branch's name proves nothing, since a fork has a `main` too. The repositories' ids do."""
    run = artifact.workflow_run
    return run.id if run and run.repository_id and run.repository_id == run.head_repository_id else None


def _is_trusted(run: shapes.WorkflowRun, trusted: ArtifactSettings) -> bool:
    workflow = run.path.partition("@")[0]
    is_ours = workflow.startswith(".github/workflows/")
    return is_ours and basename(workflow) in map(basename, trusted.workflows) and run.event in trusted.events


def _download(forge: Forge, artifact: shapes.Artifact) -> bytes:
    too_large = Unreadable(f"this artifact is larger than {MAX_BYTES >> 20} MB")
    if artifact.size_in_bytes > MAX_BYTES:
        raise too_large
    answer = forge.client.request(
        "GET", f"{forge.path}/actions/artifacts/{artifact.id}/zip", expected=(302, 404, 410)
    )
    if answer.status in (404, 410):
        raise Unreadable(_GONE)
    address = answer.headers.get("location", "")
    if urlsplit(address).scheme not in ("https", urlsplit(forge.client.access.api_url).scheme):
        raise DownloadFailed("the forge gave no safe address for this artifact")
    data = bytearray()
    try:
        # A request of its own, with no credentials. The address is a secret too, so no message holds it.
        with requests.get(address, stream=True, timeout=60) as response:
            response.raise_for_status()
            for part in response.iter_content(2**20):
                data += part
                if len(data) > MAX_BYTES:
                    raise too_large
    except requests.RequestException as error:
        raise DownloadFailed(f"the download failed ({type(error).__name__})") from None
    if artifact.digest and artifact.digest != f"sha256:{sha256(data).hexdigest()}":
        raise DownloadFailed("the download does not match its digest")
    return bytes(data)
