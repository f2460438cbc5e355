"""The way of one API request: credentials, rate limit, redirects, handler, ETag."""

import hashlib
import re

from . import artifacts, auth, issues, objects, pulls, repos  # noqa: F401 (this registers their routes)
from .routing import GRAPHQL, ROOT, ROUTES, ApiError, Call, not_found
from .wire import Response, json_response


def answer(hub, request, *, metered):
    try:
        handler, arguments, app = find_route(hub, request)
        user = auth.verify_app(hub, request) if app else auth.identify(hub, request)
    except ApiError as error:
        return error.response
    budget = hub.budget(user)
    if metered and budget.remaining <= 0:
        return budget.refusal()
    try:
        response = conditional(request, perform(Call(hub, request, user), handler, arguments))
    except ApiError as error:
        response = error.response
    if metered and response.status != 304:
        budget.remaining -= 1
    response.headers |= budget.headers()
    return response


def find_route(hub, request):
    path = request.path.removeprefix(ROOT).replace(GRAPHQL, "/graphql")
    if by_id := re.fullmatch(r"/repositories/(\d+)(.*)", path):
        repo = next((repo for repo in hub.repos.values() if repo.id == int(by_id[1])), None)
        if repo is None:
            raise not_found()
        path = f"/repos/{repo.full_name}{by_id[2]}"
    for method, pattern, handler, app in ROUTES:
        if method == request.method and (match := pattern.fullmatch(path)):
            return handler, match.groupdict(), app
    raise not_found()


def perform(call, handler, arguments):
    writing = call.request.method != "GET"
    if writing and call.user is None:
        raise ApiError(401, "Requires authentication")
    if name := arguments.pop("repo", None):
        call.repo = call.hub.repos.get(name.lower())
        if call.repo is None or not call.repo.may_read(call.user):
            raise not_found()
        if call.repo.full_name.lower() != name.lower():
            return redirect(call, name)
        if writing and call.repo.archived and handler is not repos.edit_repo:
            raise ApiError(403, "Repository was archived so is read-only.")
    result = handler(call, **arguments)
    if isinstance(result, Response):
        return result
    return json_response(201 if call.request.method == "POST" else 200, result)


def redirect(call, old_name):
    request = call.request
    url = call.hub.url + request.path.replace(f"/repos/{old_name}", f"/repositories/{call.repo.id}", 1)
    url += f"?{request.query_string}" if request.query_string else ""
    status = 301 if request.method == "GET" else 307
    return json_response(status, {"message": "Moved Permanently", "url": url}, {"Location": url})


def conditional(request, response):
    if request.method != "GET" or response.status != 200:
        return response
    etag = response.headers["ETag"] = f'W/"{hashlib.sha256(response.body).hexdigest()}"'
    if request.headers.get("If-None-Match") == etag:
        return Response(304, headers={"ETag": etag})
    return response
