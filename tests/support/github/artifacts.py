"""Routes for Actions artifacts, and the separate host that their downloads come from."""

import io
import secrets
import zipfile
from datetime import datetime

from . import bodies
from .routing import ApiError, not_found, route
from .wire import Listener, Response


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


class Storage:
    """Serves signed links. `downloads` holds artifact ids; `leaks`, each Authorization header it was sent."""

    def __init__(self):
        self.links = {}
        self.downloads = []
        self.leaks = []
        self.listener = Listener(self.respond)
        self.url = self.listener.url

    def link(self, artifact):
        signature = secrets.token_hex(8)
        self.links[signature] = artifact
        return f"{self.url}/artifacts/{artifact.id}.zip?sig={signature}"

    def respond(self, request):
        if "Authorization" in request.headers:
            self.leaks.append(request.headers["Authorization"])
            return Response(401, b"InvalidAuthenticationInfo")
        artifact = self.links.get(request.query.get("sig"))
        if artifact is None:
            return Response(403, b"AuthenticationFailed")
        self.downloads.append(artifact.id)
        return Response(200, artifact.archive, {"Content-Type": "application/zip"})


def find(table, id):
    if int(id) not in table:
        raise not_found()
    return table[int(id)]


@route("GET", "/repos/{repo}/actions/artifacts")
def list_artifacts(call):
    name = call.request.query.get("name")
    found = [item for item in reversed(call.repo.artifacts.values()) if name in (None, item.name)]
    return call.page(found, lambda item: bodies.artifact(call.hub, call.repo, item), under="artifacts")


@route("GET", "/repos/{repo}/actions/runs")
def list_runs(call):
    found = list(reversed(call.repo.runs.values()))
    if span := call.request.query.get("created"):
        first, last = map(datetime.fromisoformat, span.split(".."))
        within = [run for run in found if first <= run.created_at.replace(microsecond=0) <= last]
        found = within[:1_000]  # the most that a search gives
    return call.page(found, lambda run: bodies.run(call.hub, call.repo, run), under="workflow_runs")


@route("GET", "/repos/{repo}/actions/runs/{id}")
def get_run(call, id):
    return bodies.run(call.hub, call.repo, find(call.repo.runs, id))


@route("GET", "/repos/{repo}/actions/artifacts/{id}/zip")
def download_artifact(call, id):
    if call.user is None:
        raise ApiError(401, "Requires authentication")
    artifact = find(call.repo.artifacts, id)
    if artifact.expired:
        raise ApiError(410, "Artifact has expired")
    return Response(302, headers={"Location": call.hub.storage.link(artifact)})
