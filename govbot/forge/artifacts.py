"""GitHub Actions artifacts: which of them are evidence, and downloading one without the token."""

from collections.abc import Iterator
from datetime import datetime
from fnmatch import fnmatchcase
from hashlib import sha256
from posixpath import basename
from urllib.parse import urlsplit

import requests

from govbot.errors import Unreadable
from govbot.forge import shapes
from govbot.forge.api import Forge
from govbot.settings.keys import ArtifactSettings

MAX_BYTES = 100 * 2**20


def newer_than(forge: Forge, moment: datetime | None) -> Iterator[shapes.Artifact]:
    """GitHub lists the newest first, so paging stops at the first page that reaches back far enough."""
    for page in forge.client.pages(f"{forge.path}/actions/artifacts"):
        listed = page.read(shapes.Artifacts).artifacts
        newer = [one for one in listed if not moment or not one.created_at or one.created_at >= moment]
        yield from newer
        if len(newer) < len(listed):
            return


def is_named(artifact: shapes.Artifact, trusted: ArtifactSettings) -> bool:
    return any(fnmatchcase(artifact.name, glob) for glob in trusted.names)


def is_evidence(forge: Forge, artifact: shapes.Artifact, trusted: ArtifactSettings) -> bool:
    """A branch's name proves nothing, since a fork has a `main` too. The repositories' ids do."""
    run = artifact.workflow_run
    if not run or not run.repository_id or run.repository_id != run.head_repository_id:
        return False
    about = forge.client.request("GET", f"{forge.path}/actions/runs/{run.id}").read(shapes.WorkflowRun)
    workflow = about.path.partition("@")[0]
    is_ours = workflow.startswith(".github/workflows/")
    return (
        is_ours and basename(workflow) in map(basename, trusted.workflows) and about.event in trusted.events
    )


def download(forge: Forge, artifact: shapes.Artifact) -> bytes | None:
    """None if it has expired since it was listed."""
    too_large = Unreadable(f"this artifact is larger than {MAX_BYTES >> 20} MB", "Upload only the reports.")
    if artifact.size_in_bytes > MAX_BYTES:
        raise too_large
    answer = forge.client.request(
        "GET", f"{forge.path}/actions/artifacts/{artifact.id}/zip", expected=(302, 410)
    )
    if answer.status == 410:
        return None
    address = answer.headers.get("location", "")
    if urlsplit(address).scheme not in ("https", urlsplit(forge.client.access.api_url).scheme):
        raise Unreadable("the forge gave no safe address for this artifact")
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
        raise Unreadable(
            f"the download failed ({type(error).__name__})", "The next cycle tries again."
        ) from None
    if artifact.digest and artifact.digest != f"sha256:{sha256(data).hexdigest()}":
        raise Unreadable("the download does not match its digest", "The next cycle tries again.")
    return bytes(data)
