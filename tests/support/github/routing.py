"""The route table, and what every route shares: the call, paging and errors."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlencode

from .state import Account, Repo
from .wire import Request, json_response

ROOT, GRAPHQL = "/api/v3", "/api/graphql"
ROUTES = []


class ApiError(Exception):
    def __init__(self, status, message, *, errors=None, headers=None):
        body = {"message": message, "status": str(status)} | ({"errors": errors} if errors else {})
        self.response = json_response(status, body, headers)


def not_found():
    return ApiError(404, "Not Found")


def invalid(resource, message, **detail):
    error = {"resource": resource, "code": "custom", "message": message, **detail}
    return ApiError(422, "Validation Failed", errors=[error])


def route(method, template, *, app=False):
    """Register a handler. With `app`, it takes the App's JWT in place of a token."""
    pattern = template.replace("{repo}", "(?P<repo>[^/]+/[^/]+)").replace("{ref}", "(?P<ref>.+)")
    pattern = re.sub(r"\{(id|number)\}", r"(?P<\1>\\d+)", pattern)
    pattern = re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", pattern)

    def register(handler):
        ROUTES.append((method, re.compile(pattern), handler, app))
        return handler

    return register


@dataclass
class Call:
    hub: object
    request: Request
    user: Account | None
    repo: Repo | None = None

    @cached_property
    def data(self):
        try:
            return json.loads(self.request.body or "{}") or {}
        except ValueError:
            raise ApiError(400, "Problems parsing JSON") from None

    def required(self, key):
        if not self.data.get(key):
            raise ApiError(422, f'Invalid request.\n\n"{key}" wasn\'t supplied.')
        return self.data[key]

    def need_write(self):
        if not self.repo.may_write(self.user):
            raise ApiError(403, "Must have push access to repository")

    def need(self, permission):
        if self.user.type == "Bot" and permission in self.repo.read_only:
            headers = {"X-Accepted-GitHub-Permissions": f"{permission}=write"}
            raise ApiError(403, "Resource not accessible by integration", headers=headers)

    def page(self, items, render, *, under=None):
        """One page of `items` with its Link header. Some lists come wrapped, `under` a key."""
        query = self.request.query
        size = min(int(query.get("per_page", 30)), self.hub.max_page_size)
        page, last = int(query.get("page", 1)), -(-len(items) // size)
        links = {"next": page + 1, "last": last} if page < last else {}
        links |= {"prev": page - 1, "first": 1} if page > 1 else {}
        link = ", ".join(
            f'<{self.hub.url}{self.request.path}?{urlencode(query | {"page": number})}>; rel="{rel}"'
            for rel, number in links.items()
        )
        shown = [render(item) for item in items[(page - 1) * size : page * size]]
        body = {"total_count": len(items), under: shown} if under else shown
        return json_response(200, body, {"Link": link} if link else None)
