"""State as JSON. Each body is a subset of GitHub's, with the same names and types."""

from datetime import UTC, timedelta

from .state import Pull


def stamp(moment):
    return moment and moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def api(hub, repo):
    return f"{hub.api_url}/repos/{repo.full_name}"


def web(hub, repo, item):
    return f"{hub.url}/{repo.full_name}/{'pull' if isinstance(item, Pull) else 'issues'}/{item.number}"


def account(who):
    return who and {"id": who.id, "login": who.login, "type": who.type}


def repository(hub, repo):
    return {
        "id": repo.id,
        "name": repo.name,
        "full_name": repo.full_name,
        "owner": account(repo.owner),
        "private": repo.private,
        "fork": repo.parent is not None,
        "archived": repo.archived,
        "disabled": False,
        "has_issues": repo.has_issues,
        "default_branch": repo.default_branch,
        "url": api(hub, repo),
        "html_url": f"{hub.url}/{repo.full_name}",
        "clone_url": f"{hub.url}/{repo.full_name}.git",
        "created_at": stamp(repo.created_at),
        "pushed_at": stamp(repo.pushed_at),
    }


def conversation(hub, repo, item):
    return {
        "id": item.id,
        "number": item.number,
        "title": item.title,
        "body": item.body,
        "state": item.state,
        "user": account(item.author),
        "labels": [{"name": name} for name in item.labels],
        "locked": False,
        "html_url": web(hub, repo, item),
        "comments_url": f"{api(hub, repo)}/issues/{item.number}/comments",
        "created_at": stamp(item.created_at),
        "updated_at": stamp(item.updated_at),
        "closed_at": stamp(item.closed_at),
    }


def issue(hub, repo, item):
    body = conversation(hub, repo, item) | {
        "url": f"{api(hub, repo)}/issues/{item.number}",
        "repository_url": api(hub, repo),
        "comments": len(item.comments),
        "closed_by": account(item.closed_by),
    }
    if isinstance(item, Pull):
        body["pull_request"] = {
            "url": f"{api(hub, repo)}/pulls/{item.number}",
            "html_url": body["html_url"],
            "merged_at": stamp(item.merged_at),
        }
    return body


def branch(hub, repo, name, sha):
    return {
        "label": f"{repo.owner.login}:{name}",
        "ref": name,
        "sha": sha,
        "user": account(repo.owner),
        "repo": repository(hub, repo),
    }


def listed_pull(hub, repo, item):
    """As on GitHub, a list leaves out `merged`, `mergeable` and `comments`."""
    return conversation(hub, repo, item) | {
        "url": f"{api(hub, repo)}/pulls/{item.number}",
        "issue_url": f"{api(hub, repo)}/issues/{item.number}",
        "draft": item.draft,
        "head": branch(hub, item.head_repo, item.head, item.head_sha),
        "base": branch(hub, repo, item.base, item.base_sha),
        "merged_at": stamp(item.merged_at),
        "merge_commit_sha": item.merge_commit,
        "requested_reviewers": [account(who) for who in item.reviewers],
        "requested_teams": [{"id": repo.teams[slug], "name": slug, "slug": slug} for slug in item.teams],
    }


def pull(hub, repo, item):
    mergeable = None if item.closed_at else repo.git.merged_tree(item.base_sha, item.head_sha) is not None
    return listed_pull(hub, repo, item) | {
        "merged": item.merged_at is not None,
        "merged_by": account(item.closed_by) if item.merged_at else None,
        "mergeable": mergeable,
        "mergeable_state": {True: "clean", False: "dirty", None: "unknown"}[mergeable],
        "comments": len(item.comments),
    }


def comment(hub, repo, item, said):
    return {
        "id": said.id,
        "body": said.body,
        "user": account(said.author),
        "url": f"{api(hub, repo)}/issues/comments/{said.id}",
        "issue_url": f"{api(hub, repo)}/issues/{item.number}",
        "html_url": f"{web(hub, repo, item)}#issuecomment-{said.id}",
        "created_at": stamp(said.created_at),
        "updated_at": stamp(said.updated_at),
    }


def review(given):
    return {
        "id": given.id,
        "user": account(given.author),
        "state": given.state,
        "body": given.body,
        "commit_id": given.commit,
        "submitted_at": stamp(given.submitted_at),
    }


def run(hub, repo, item):
    def minimal(which):
        full = repository(hub, which)
        return {key: full[key] for key in ("id", "name", "full_name", "owner", "private", "fork", "url")}

    return {
        "id": item.id,
        "path": item.workflow,
        "event": item.event,
        "status": "completed",
        "conclusion": "success",
        "run_attempt": 1,
        "head_branch": item.branch,
        "head_sha": item.sha,
        "url": f"{api(hub, repo)}/actions/runs/{item.id}",
        "html_url": f"{hub.url}/{repo.full_name}/actions/runs/{item.id}",
        "repository": minimal(repo),
        "head_repository": minimal(item.head_repo),
        "created_at": stamp(item.created_at),
        "updated_at": stamp(item.created_at),
    }


def artifact(hub, repo, item):
    url = f"{api(hub, repo)}/actions/artifacts/{item.id}"
    return {
        "id": item.id,
        "name": item.name,
        "size_in_bytes": len(item.archive),
        "digest": item.digest,
        "url": url,
        "archive_download_url": f"{url}/zip",
        "expired": item.expired,
        "created_at": stamp(item.run.created_at),
        "updated_at": stamp(item.run.created_at),
        "expires_at": stamp(item.run.created_at + timedelta(days=90)),
        "workflow_run": {
            "id": item.run.id,
            "repository_id": repo.id,
            "head_repository_id": item.run.head_repo.id,
            "head_branch": item.run.branch,
            "head_sha": item.run.sha,
        },
    }
