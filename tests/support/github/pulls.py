"""Routes for pull requests, reviews and merging, and what a push does to them."""

from datetime import timedelta

from . import bodies, issues
from .routing import ApiError, invalid, route
from .state import Comment, Pull, Review
from .wire import json_response

REVIEW_STATES = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}


def follow_branches(hub, pushed, by):
    """Bring open pull requests up to date after refs have moved in `pushed`."""
    pushed.pushed_at = hub.now
    for repo in filter(None, (pushed, pushed.parent)):
        pulls = [pull for pull in repo.pulls if not pull.closed_at]
        refs = {each: each.git.refs() for each in {repo, *(pull.head_repo for pull in pulls)} if pulls}
        for pull in pulls:
            head = refs[pull.head_repo].get(f"refs/heads/{pull.head}")
            follow(repo, pull, head, refs[repo].get(f"refs/heads/{pull.base}"), by, hub.now)


def follow(repo, pull, head, base, by, now):
    if head is None or base is None:
        pull.close(by, now)
        return
    if (head, base) == (pull.head_sha, pull.base_sha):
        return
    head_moved, pull.base_sha = head != pull.head_sha, base
    if head_moved:
        issues.track(repo, pull, head)
        pull.updated_at = now
    if repo.git.is_ancestor(head, base):
        # Resetting the branch to its base closes the pull request; pushing it to the base merges it.
        pull.close(by, now)
        if not head_moved:
            pull.merged_at, pull.merge_commit = now, base


@route("GET", "/repos/{repo}/pulls")
def list_pulls(call):
    query = call.request.query
    pulls = [
        pull for pull in issues.in_state(call, call.repo.pulls) if query.get("base") in (None, pull.base)
    ]
    if ":" in query.get("head", ""):  # GitHub ignores a bare branch name
        pulls = [pull for pull in pulls if f"{pull.head_repo.owner.login}:{pull.head}" == query["head"]]
    return call.page(issues.ordered(call, pulls), lambda pull: bodies.listed_pull(call.hub, call.repo, pull))


@route("GET", "/repos/{repo}/pulls/{number}")
def get_pull(call, number):
    return bodies.pull(call.hub, call.repo, issues.find(call, number, Pull))


@route("POST", "/repos/{repo}/pulls")
def create_pull(call):
    repo, base = call.repo, call.required("base")
    call.need("pull_requests")
    if call.user.login == "github-actions[bot]" and not repo.actions_may_open_pulls:
        raise ApiError(403, "GitHub Actions is not permitted to create or approve pull requests.")
    owner, _, head = call.required("head").rpartition(":")
    head_repo = call.hub.repos.get(f"{owner}/{repo.name}".lower()) if owner else repo
    head_sha, base_sha = tip(head_repo, head, "head"), tip(repo, base, "base")
    if issues.open_twin(repo, head_repo, head, base):
        raise invalid("PullRequest", f"A pull request already exists for {head_repo.owner.login}:{head}.")
    if head_repo is not repo:
        repo.git.fetch(head_repo.git.path, head_sha)
    if repo.git.is_ancestor(head_sha, base_sha):
        raise invalid("PullRequest", f"No commits between {base} and {head}")
    pull = issues.add(
        call,
        Pull,
        head_repo=head_repo,
        head=head,
        head_sha=head_sha,
        base=base,
        base_sha=base_sha,
        draft=bool(call.data.get("draft")),
    )
    issues.track(repo, pull, head_sha)
    return bodies.pull(call.hub, repo, pull)


def tip(repo, branch, field):
    sha = repo and repo.git.refs().get(f"refs/heads/{branch}")
    if sha is None:
        error = {"resource": "PullRequest", "field": field, "code": "invalid"}
        raise ApiError(422, "Validation Failed", errors=[error])
    return sha


@route("PATCH", "/repos/{repo}/pulls/{number}")
def edit_pull(call, number):
    issues.edit(call, issues.find(call, number, Pull))
    return get_pull(call, number)


@route("PUT", "/repos/{repo}/pulls/{number}/merge")
def merge_pull(call, number):
    call.need_write()
    pull, git, now = issues.find(call, number, Pull), call.repo.git, call.hub.now
    tree = None if pull.closed_at else git.merged_tree(pull.base_sha, pull.head_sha)
    if tree is None:
        raise ApiError(405, "Pull Request is not mergeable")
    if call.repo.requires_signatures and not git.are_signed(pull.base_sha, pull.head_sha):
        raise ApiError(405, "Commits must have verified signatures.")
    if call.data.get("merge_method") == "squash":
        message = f"{pull.title} (#{number})" if call.repo.squashes_to_title else squash_message(git, pull)
        sha = git.commit(tree, [pull.base_sha], message, pull.author.login, now)
    else:
        message = (
            f"Merge pull request #{number} from {pull.head_repo.owner.login}/{pull.head}\n\n{pull.title}"
        )
        sha = git.commit(tree, [pull.base_sha, pull.head_sha], message, call.user.login, now)
    git.run("update-ref", f"refs/heads/{pull.base}", sha, pull.base_sha)
    pull.close(call.user, now)
    pull.merged_at, pull.merge_commit = now, sha
    follow_branches(call.hub, call.repo, call.user)
    return {"sha": sha, "merged": True, "message": "Pull Request successfully merged"}


def squash_message(git, pull):
    """GitHub's default: a lone commit keeps its message, and several are listed under the title."""
    messages = git.messages(pull.base_sha, pull.head_sha)
    if len(messages) == 1:
        subject, _, rest = messages[0].partition("\n")
        return f"{subject} (#{pull.number})\n{rest}".strip()
    return "\n\n".join([f"{pull.title} (#{pull.number})", *(f"* {message}" for message in messages)])


@route("GET", "/repos/{repo}/pulls/{number}/reviews")
def list_reviews(call, number):
    return call.page(issues.find(call, number, Pull).reviews, bodies.review)


@route("GET", "/repos/{repo}/pulls/{number}/comments")
def list_comments_on_lines(call, number):
    pull = issues.find(call, number, Pull)
    listed = [
        bodies.comment(call.hub, call.repo, pull, said) | {"pull_request_review_id": review.id}
        for review in pull.reviews
        for said in review.on_lines
    ]
    return call.page(listed, dict)


@route("POST", "/repos/{repo}/pulls/{number}/reviews")
def create_review(call, number):
    pull, now = issues.find(call, number, Pull), call.hub.now
    state = REVIEW_STATES[call.required("event")]
    if call.user == pull.author and state != "COMMENTED":
        raise ApiError(422, "Unprocessable Entity", errors=["Can not approve your own pull request"])
    review = Review(call.hub.next_id(), call.user, state, call.data.get("body", ""), pull.head_sha, now)
    drafted = now - timedelta(minutes=5)  # a comment on a line is written before its review is sent
    review.on_lines = [
        Comment(call.hub.next_id(), call.user, one["body"], drafted, now)
        for one in call.data.get("comments", ())
    ]
    pull.reviews.append(review)
    pull.reviewers = [who for who in pull.reviewers if who != call.user]  # the request has been answered
    pull.updated_at = now
    return json_response(200, bodies.review(review))


@route("POST", "/repos/{repo}/pulls/{number}/requested_reviewers")
def request_reviewers(call, number):
    call.need_write()
    pull, repo = issues.find(call, number, Pull), call.repo
    logins = [login.lower() for login in call.data.get("reviewers", [])]
    teams = [slug.lower() for slug in call.data.get("team_reviewers", [])]
    if pull.author.login in logins:
        raise ApiError(422, "Review cannot be requested from pull request author.")
    if teams and call.user.login == "github-actions[bot]":  # it has no permission on the organisation
        raise ApiError(
            422, "Validation Failed", errors=["Could not resolve to a node with the global id of 'T_1'."]
        )
    if set(logins) - repo.permissions.keys() or set(teams) - repo.teams.keys():
        raise ApiError(
            422,
            "Reviews may only be requested from collaborators. One or more of the users or teams you "
            f"specified is not a collaborator of the {repo.full_name} repository.",
        )
    pull.reviewers = list(dict.fromkeys([*pull.reviewers, *(call.hub.accounts[login] for login in logins)]))
    pull.teams = list(dict.fromkeys([*pull.teams, *teams]))
    pull.updated_at = call.hub.now
    return bodies.listed_pull(call.hub, repo, pull)
