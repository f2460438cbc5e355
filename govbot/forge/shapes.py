"""The parts of the forges' answers that govbot reads."""

from datetime import datetime

from msgspec import Struct


class User(Struct):
    login: str
    id: int = 0


class Viewer(Struct):
    viewer: User


class Viewing(Struct):
    data: Viewer | None = None


class GitObject(Struct):
    sha: str


class WorkflowPermissions(Struct):
    can_approve_pull_request_reviews: bool = False  # and so to create them


class ApiRepository(Struct):
    id: int
    full_name: str
    default_branch: str = ""
    html_url: str = ""
    has_issues: bool = True
    archived: bool = False
    permissions: dict[str, bool] | None = None


class PullPart(Struct):
    merged_at: datetime | None = None


class Issue(Struct):
    number: int
    html_url: str
    title: str
    state: str
    created_at: datetime
    updated_at: datetime
    user: User | None = None
    body: str | None = None
    closed_at: datetime | None = None
    comments: int = 0
    pull_request: PullPart | None = None  # in a list of issues
    head: dict[str, object] | None = None  # in a pull request's own form, as is the next
    merged_at: datetime | None = None


class ApiComment(Struct):
    id: int
    created_at: datetime
    updated_at: datetime
    user: User | None = None
    body: str | None = None
    pull_request_review_id: int | None = None  # of a comment on a line


class ApiReview(Struct):
    id: int
    state: str
    user: User | None = None
    dismissed: bool = False
    body: str | None = None
    submitted_at: datetime | None = None
    comments_count: int = 0  # only Gitea gives it


class Permission(Struct):
    permission: str


class Team(Struct):
    id: int
    permission: str = ""
    units_map: dict[str, str] | None = None


class ArtifactRun(Struct):
    id: int | None = None
    repository_id: int | None = None
    head_repository_id: int | None = None


class Artifact(Struct):
    id: int
    name: str
    size_in_bytes: int
    expired: bool
    created_at: datetime | None = None
    digest: str | None = None
    workflow_run: ArtifactRun | None = None


class Artifacts(Struct):
    artifacts: list[Artifact]


class WorkflowRun(Struct):
    id: int
    event: str
    path: str


class WorkflowRuns(Struct):
    workflow_runs: list[WorkflowRun]
