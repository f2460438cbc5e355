"""What the stand-in remembers. Tests may set these fields directly."""

from dataclasses import dataclass, field
from datetime import datetime

from .bare import Bare


@dataclass(frozen=True)
class Account:
    id: int
    login: str
    type: str = "User"


@dataclass
class Comment:
    id: int
    author: Account
    body: str
    created_at: datetime
    updated_at: datetime


@dataclass
class Review:
    id: int
    author: Account
    state: str
    body: str
    commit: str
    submitted_at: datetime
    on_lines: list[Comment] = field(default_factory=list)


@dataclass(kw_only=True)
class Issue:
    id: int
    number: int
    title: str
    body: str | None
    author: Account
    created_at: datetime
    updated_at: datetime
    closed_at: datetime | None = None
    closed_by: Account | None = None
    comments: list[Comment] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)

    @property
    def state(self):
        return "closed" if self.closed_at else "open"

    def close(self, by, now):
        self.closed_at, self.closed_by, self.updated_at = now, by, now


@dataclass(kw_only=True)
class Pull(Issue):
    head_repo: Repo
    head: str
    head_sha: str
    base: str
    base_sha: str
    draft: bool = False
    merged_at: datetime | None = None
    merge_commit: str | None = None
    reviews: list[Review] = field(default_factory=list)
    reviewers: list[Account] = field(default_factory=list)
    teams: list[str] = field(default_factory=list)


@dataclass
class Run:
    id: int
    workflow: str
    event: str
    branch: str
    sha: str
    head_repo: Repo
    created_at: datetime


@dataclass
class Artifact:
    id: int
    name: str
    archive: bytes
    digest: str | None
    run: Run
    expired: bool


@dataclass(eq=False)
class Repo:
    id: int
    owner: Account
    name: str
    git: Bare
    created_at: datetime
    pushed_at: datetime
    permissions: dict[str, str]
    teams: dict[str, int]
    parent: Repo | None = None
    default_branch: str = "main"
    private: bool = False
    archived: bool = False
    has_issues: bool = True
    actions_may_open_pulls: bool = True
    requires_signatures: bool = False
    blocks_force_pushes: bool = False
    squashes_to_title: bool = False
    read_only: set[str] = field(default_factory=set)  # the permissions that Apps and workflows have only so
    issues: dict[int, Issue] = field(default_factory=dict)
    runs: dict[int, Run] = field(default_factory=dict)
    artifacts: dict[int, Artifact] = field(default_factory=dict)

    @property
    def full_name(self):
        return f"{self.owner.login}/{self.name}"

    @property
    def pulls(self):
        return [issue for issue in self.issues.values() if isinstance(issue, Pull)]

    def permission(self, account):
        everyone = "none" if self.private else "read"
        return self.permissions.get(account.login, everyone) if account else everyone

    def may_write(self, account):
        # Apps and Actions write through their installation, without being collaborators.
        return bool(account) and (account.type == "Bot" or self.permission(account) in ("admin", "write"))

    def may_read(self, account):
        return self.may_write(account) or self.permission(account) != "none"
