"""Fetching and pushing over HTTP, by way of `git http-backend`."""

import re
import subprocess
from typing import NamedTuple

from .auth import identify
from .bare import ENV, GIT
from .pulls import follow_branches
from .routing import ApiError
from .wire import Response

PATH = re.compile(r"/([^/]+/[^/]+?)(?:\.git)?/(info/refs|git-upload-pack|git-receive-pack)")
CHALLENGE = Response(401, b"Invalid username or token.\n", {"WWW-Authenticate": 'Basic realm="GitHub"'})

# What GitHub refuses of a push to a branch that exists.
RULES = """#!/bin/sh
while read old new ref; do
  case "$ref $old $new" in refs/heads/*\\ 0000000000*) continue ;; refs/heads/*) ;; *) continue ;; esac
  if [ -n "$NO_FORCE" ] && ! git merge-base --is-ancestor "$old" "$new"; then
    echo "error: GH013: Repository rule violations found for $ref. Cannot force-push to this branch"
    exit 1
  fi
  if [ -n "$IS_BOT" ] && ! git diff --quiet "$old" "$new" -- .github/workflows; then
    echo 'refusing to allow a GitHub App to create or update workflow without `workflows` permission'
    exit 1
  fi
done
"""


class Push(NamedTuple):
    """One ref that a push moved. `old` is None for a new ref, and `new` for a deleted one."""

    repo: str
    user: str
    ref: str
    old: str | None
    new: str | None


def answer(hub, request):
    match = PATH.fullmatch(request.path)
    if match is None:
        return refusal(404, "Not Found")
    try:
        user = identify(hub, request)
    except ApiError:
        return CHALLENGE
    repo, service = hub.repos.get(match[1].lower()), match[2]
    pushing = "git-receive-pack" in (service, request.query.get("service"))
    if repo is None or not repo.may_read(user):
        return refusal(404, "Repository not found.") if user else CHALLENGE
    if pushing and (not repo.may_write(user) or (user.type == "Bot" and "contents" in repo.read_only)):
        return (
            refusal(403, f"Permission to {repo.full_name}.git denied to {user.login}.") if user else CHALLENGE
        )
    if pushing and repo.archived:
        return refusal(403, "This repository was archived so it is read-only.")
    if service == "git-receive-pack":
        return receive(hub, repo, user, request)
    return backend(repo, service, user, request)


def refusal(status, message):
    return Response(status, f"{message}\n".encode(), {"Content-Type": "text/plain"})


def receive(hub, repo, user, request):
    with hub.lock:
        before, hook = repo.git.refs(), repo.git.path / "hooks/pre-receive"
        if (repo.blocks_force_pushes or user.type == "Bot") and not hook.exists():
            hook.parent.mkdir()
            hook.write_text(RULES)
            hook.chmod(0o755)
        response = backend(repo, "git-receive-pack", user, request)
        after = repo.git.refs()
        moved = [ref for ref in sorted(before | after) if before.get(ref) != after.get(ref)]
        hub.pushes.extend(
            Push(repo.full_name, user.login, ref, before.get(ref), after.get(ref)) for ref in moved
        )
        if moved:
            follow_branches(hub, repo, user)
    return response


def backend(repo, service, user, request):
    env = ENV | {
        "GIT_PROJECT_ROOT": str(repo.git.path),
        "GIT_HTTP_EXPORT_ALL": "1",
        "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        "NO_FORCE": "1" * repo.blocks_force_pushes,
        "IS_BOT": "1" * bool(user and user.type == "Bot"),
        "PATH_INFO": f"/{service}",
        "QUERY_STRING": request.query_string,
        "REQUEST_METHOD": request.method,
        "REMOTE_USER": user.login if user else "",
        "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        "CONTENT_LENGTH": str(len(request.body)),
        "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
    }
    done = subprocess.run(
        [GIT, "http-backend"], input=request.body, env=env, cwd=repo.git.path, capture_output=True
    )
    head, _, body = done.stdout.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
    headers.pop("Content-Length", None)
    return Response(int(headers.pop("Status", "200").split()[0]), body, headers)
