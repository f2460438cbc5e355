"""Routes for repositories, permissions, forks and refs."""

from . import bodies
from .auth import organisation
from .pulls import follow_branches
from .routing import ApiError, not_found, route
from .wire import json_response


@route("GET", "/repos/{repo}")
def get_repo(call):
    level = call.repo.permission(call.user)
    permissions = {"admin": level == "admin", "push": level in ("admin", "write"), "pull": True}
    return bodies.repository(call.hub, call.repo) | {"permissions": permissions}


@route("PATCH", "/repos/{repo}")
def edit_repo(call):
    if call.repo.permission(call.user) != "admin":
        raise ApiError(403, "Must have admin rights to Repository.")
    for key in call.data.keys() & {"archived", "has_issues", "private", "default_branch"}:
        setattr(call.repo, key, call.data[key])
    if "default_branch" in call.data:
        call.repo.git.run("symbolic-ref", "HEAD", f"refs/heads/{call.repo.default_branch}")
    if "name" in call.data:
        call.hub.rename(call.repo.full_name, call.data["name"])
    return get_repo(call)


@route("GET", "/orgs/{org}/repos")
def list_org_repos(call, org):
    owner = organisation(call.hub, org)
    every = dict.fromkeys(call.hub.repos.values())  # a renamed one is there under each of its names
    repos = [repo for repo in every if repo.owner == owner and repo.may_read(call.user)]
    return call.page(repos, lambda repo: bodies.repository(call.hub, repo))


@route("GET", "/repos/{repo}/collaborators/{login}/permission")
def get_permission(call, login):
    call.need_write()
    account = call.hub.accounts.get(login.lower())
    if account is None:
        raise ApiError(404, f"{login} is not a user")
    permission = call.repo.permission(account)
    return {"permission": permission, "role_name": permission, "user": bodies.account(account)}


@route("GET", "/repos/{repo}/actions/permissions/workflow")
def get_workflow_permissions(call):
    if call.repo.permission(call.user) != "admin":
        raise ApiError(403, "Resource not accessible by integration")
    return {"can_approve_pull_request_reviews": call.repo.actions_may_open_pulls}


@route("POST", "/repos/{repo}/forks")
def create_fork(call):
    return json_response(202, bodies.repository(call.hub, call.hub.fork(call.repo, call.user.login)))


@route("POST", "/repos/{repo}/git/refs")
def create_ref(call):
    if call.required("ref") in call.repo.git.refs():
        raise ApiError(422, "Reference already exists")
    return move_ref(call, call.data["ref"], None)


@route("PATCH", "/repos/{repo}/git/refs/{ref}")
def update_ref(call, ref):
    old = call.repo.git.refs().get(f"refs/{ref}")
    if old is None:
        raise not_found()
    return move_ref(call, f"refs/{ref}", old)


def move_ref(call, ref, old):
    call.need_write()
    git, sha = call.repo.git, call.required("sha")
    if not git.has_commit(sha):
        raise ApiError(422, "Object does not exist")
    if old and not call.data.get("force") and not git.is_ancestor(old, sha):
        raise ApiError(422, "Update is not a fast forward")
    git.set_ref(ref, sha)
    follow_branches(call.hub, call.repo, call.user)
    url = f"{bodies.api(call.hub, call.repo)}/git/{ref}"
    return {"ref": ref, "url": url, "object": {"type": "commit", "sha": sha}}
