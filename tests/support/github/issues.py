"""Routes for issues and comments. A pull request is an issue too."""

from datetime import datetime, timedelta

from . import bodies
from .routing import ApiError, invalid, not_found, route
from .state import Comment, Issue, Pull
from .wire import json_response

MAX_BODY = 65_536
MAX_TITLE = 256


def check_lengths(call, resource):
    for key, most in (("body", MAX_BODY), ("title", MAX_TITLE)):
        if len(call.data.get(key) or "") > most:
            raise invalid(resource, f"{key} is too long (maximum is {most} characters)", field=key)


def find(call, number, kind=Issue):
    item = call.repo.issues.get(int(number))
    if not isinstance(item, kind):
        raise not_found()
    if not isinstance(item, Pull):
        need_issues(call)
    return item


def need_issues(call):
    if not call.repo.has_issues:
        raise ApiError(410, "Issues are disabled for this repo")


def add(call, kind, **fields):
    check_lengths(call, "Issue")
    now = call.hub.now
    item = kind(
        id=call.hub.next_id(),
        number=len(call.repo.issues) + 1,
        title=call.required("title"),
        body=call.data.get("body") or None,
        author=call.user,
        created_at=now,
        updated_at=now,
        **fields,
    )
    call.repo.issues[item.number] = item
    return item


def edit(call, item):
    if call.user != item.author:
        call.need_write()
    check_lengths(call, "Issue")
    state = call.data.get("state", item.state)
    if state == "open" and item.closed_at:
        if isinstance(item, Pull):
            check_reopening(call.repo, item)
        item.closed_at = item.closed_by = None
    elif state == "closed" and not item.closed_at:
        item.close(call.user, call.hub.now)
    item.title = call.data.get("title") or item.title
    item.body = call.data.get("body", item.body) or None
    item.updated_at = call.hub.now


def open_twin(repo, head_repo, head, base):
    same = (pull for pull in repo.pulls if (pull.head_repo, pull.head, pull.base) == (head_repo, head, base))
    return next((pull for pull in same if not pull.closed_at), None)


def check_reopening(repo, pull):
    tip = pull.head_repo.git.refs().get(f"refs/heads/{pull.head}")
    if pull.merged_at:
        reason = "The pull request has been merged."
    elif tip is None:
        reason = f"The {pull.head} branch has been deleted."
    elif not pull.head_repo.git.is_ancestor(pull.head_sha, tip):
        reason = f"The {pull.head} branch was force-pushed or recreated."
    elif open_twin(repo, pull.head_repo, pull.head, pull.base):
        reason = f"A pull request already exists for {pull.head}."
    else:
        track(repo, pull, tip)
        pull.base_sha = repo.git.refs().get(f"refs/heads/{pull.base}", pull.base_sha)
        return
    raise invalid("PullRequest", f"state cannot be changed. {reason}", field="state")


def track(repo, pull, sha):
    pull.head_sha = sha
    if pull.head_repo is not repo:
        repo.git.fetch(pull.head_repo.git.path, sha)
    repo.git.set_ref(f"refs/pull/{pull.number}/head", sha)


def in_state(call, items):
    state = call.request.query.get("state", "open")
    return [item for item in items if state in ("all", item.state)]


def is_recent(call, item):
    since = call.request.query.get("since")
    try:
        return since is None or item.updated_at >= datetime.fromisoformat(since)
    except ValueError, TypeError:
        raise invalid("Issue", "The since parameter needs to be in ISO 8601 format", field="since") from None


def ordered(call, items):
    query = call.request.query
    by_update = query.get("sort") == "updated"
    return sorted(
        items,
        key=lambda item: (item.updated_at if by_update else item.created_at, item.number),
        reverse=query.get("direction", "desc") == "desc",
    )


@route("GET", "/repos/{repo}/issues")
def list_issues(call):
    creator = call.request.query.get("creator", "").lower()
    items = in_state(call, call.repo.issues.values() if call.repo.has_issues else call.repo.pulls)
    items = [item for item in items if creator in ("", item.author.login) and is_recent(call, item)]
    return call.page(ordered(call, items), lambda item: bodies.issue(call.hub, call.repo, item))


@route("POST", "/repos/{repo}/issues")
def create_issue(call):
    need_issues(call)
    call.need("issues")
    return bodies.issue(call.hub, call.repo, add(call, Issue))


@route("GET", "/repos/{repo}/issues/{number}")
def get_issue(call, number):
    return bodies.issue(call.hub, call.repo, find(call, number))


@route("PATCH", "/repos/{repo}/issues/{number}")
def edit_issue(call, number):
    edit(call, find(call, number))
    return get_issue(call, number)


@route("POST", "/repos/{repo}/issues/{number}/labels")
def add_labels(call, number):
    call.need_write()
    item = find(call, number)
    item.labels = list(dict.fromkeys([*item.labels, *call.required("labels")]))
    return json_response(200, [{"name": name} for name in item.labels])


def comments_page(call, items):
    pairs = [(item, said) for item in items for said in item.comments if is_recent(call, said)]
    pairs.sort(key=lambda pair: pair[1].id)
    return call.page(pairs, lambda pair: bodies.comment(call.hub, call.repo, *pair))


def find_comment(call, id):
    for item in call.repo.issues.values():
        for said in item.comments:
            if said.id == int(id):
                return item, said
    raise not_found()


@route("GET", "/repos/{repo}/issues/comments")
def list_all_comments(call):
    return comments_page(call, call.repo.issues.values())


@route("GET", "/repos/{repo}/issues/{number}/comments")
def list_comments(call, number):
    return comments_page(call, [find(call, number)])


@route("POST", "/repos/{repo}/issues/{number}/comments")
def create_comment(call, number):
    item, now = find(call, number), call.hub.now
    check_lengths(call, "IssueComment")
    said = Comment(call.hub.next_id(), call.user, call.required("body"), now, now)
    item.comments.append(said)
    item.updated_at = now
    return bodies.comment(call.hub, call.repo, item, said)


@route("GET", "/repos/{repo}/issues/comments/{id}")
def get_comment(call, id):
    return bodies.comment(call.hub, call.repo, *find_comment(call, id))


@route("PATCH", "/repos/{repo}/issues/comments/{id}")
def edit_comment(call, id):
    item, said = find_comment(call, id)
    if call.user != said.author:
        call.need_write()
    check_lengths(call, "IssueComment")
    said.body = call.required("body")
    # The two dates are the only sign of an edit, so they must differ even while the clock stands still.
    said.updated_at = max(call.hub.now, said.created_at + timedelta(seconds=10))
    item.updated_at = call.hub.now
    return bodies.comment(call.hub, call.repo, item, said)
