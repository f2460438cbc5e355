"""One repository on a forge: looking at govbot's pull requests and issue, and writing to them."""

from datetime import UTC, date, datetime
from typing import Any
from urllib.parse import quote

import msgspec

from govbot.errors import BadInput, ForgeError
from govbot.forge import shapes
from govbot.forge.client import Client
from govbot.forge.threads import Comment, ForgeView, Thread, read_marker

_WRITERS = ("write", "admin", "owner")


class Forge:
    def __init__(self, client: Client, name: str) -> None:
        self.client = client
        self.name = name

    @property
    def path(self) -> str:
        return f"/repos/{quote(self.name)}"

    def about(self) -> shapes.ApiRepository:
        about = self.client.request("GET", self.path).read(shapes.ApiRepository)
        self.name = about.full_name  # only reads are redirected after a rename
        return about

    def look(self) -> ForgeView:
        about = self.about()
        path, query = self._own(about.has_issues)
        issues = self._ours(self.client.listed(path, list[shapes.Issue], query))
        threads = [_thread(issue) for issue in issues]
        for thread in threads:
            if thread.is_pull and thread.marker and not thread.closed:
                thread.comments, thread.approved = self._comments(thread), self._is_approved(thread)
            elif not thread.marker or thread.is_pull:
                thread.body = ""
        latest = max((issue.updated_at for issue in issues), default=None)
        return ForgeView(
            bot=self.client.login,
            name=about.full_name,
            default_branch=about.default_branch,
            has_issues=about.has_issues,
            archived=about.archived,
            threads=threads,
            latest=f"{latest.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if latest else "",
        )

    def is_unchanged(self, view: ForgeView) -> bool:
        """One request, which GitHub does not count if it can answer from the tag noted in `view`."""
        if view.bot != self.client.login:
            return False
        path, query = self._own(view.has_issues)
        pages = self.client.pages(path, query | ({"since": view.latest} if view.latest else {}), view.etag)
        try:
            first = next(pages)
        except ForgeError as error:
            if error.status == 404:  # its settings have changed, which a full look will show
                return False
            raise
        if first.status == 304:
            return True
        recent = [issue for page in (first, *pages) for issue in self._ours(page.read(list[shapes.Issue]))]
        known = {(thread.number, thread.stamp) for thread in view.threads}
        view.etag = "" if "link" in first.headers else first.headers.get("etag", "")
        return bool(recent) == bool(known) and known.issuperset((i.number, _stamp(i)) for i in recent)

    def may_write(self, login: str) -> bool:
        answer = self.client.request("GET", f"{self.path}/collaborators/{quote(login, safe='')}/permission")
        if answer.read(shapes.Permission).permission in _WRITERS:
            return True
        return self.client.access.kind == "gitea" and self._writes_through_team(login)

    def can_look_up_access(self, about: shapes.ApiRepository) -> bool:
        """Whether `may_write` will be answered. Gitea tells only an admin."""
        return self.client.access.kind != "gitea" or bool((about.permissions or {}).get("admin"))

    def can_read(self, path: str) -> bool:
        return (
            self.client.request("GET", f"{self.path}/{path}", {"per_page": 1}, expected=(403, 404)).status
            < 400
        )

    def open_pull(self, branch: str, base: str, title: str, body: str) -> Thread:
        try:
            with self.client.writing(self.name, "opening a pull request") as repository:
                pull = msgspec.convert(
                    repository.create_pull(base, branch, title=title, body=body).raw_data, shapes.Issue
                )
        except ForgeError as error:
            if "already exists" in str(error):
                raise ForgeError(
                    f"A pull request from {branch} is already open. Merge or close it."
                ) from None
            raise
        if pull.user and pull.user.login.lower() != self.client.login.lower():
            raise BadInput(f"This token acts as {pull.user.login}. Set GOVBOT_BOT_LOGIN to that.")
        return _thread(pull)

    def open_issue(self, title: str, body: str) -> None:
        with self.client.writing(self.name, "opening an issue") as repository:
            repository.create_issue(title, body)

    def edit(self, thread: Thread, **changes: Any) -> None:
        with self.client.writing(self.name, f"editing #{thread.number}", creates=False) as repository:
            (repository.get_pull if thread.is_pull else repository.get_issue)(thread.number).edit(**changes)

    def comment(self, thread: Thread, text: str) -> None:
        with self.client.writing(self.name, f"commenting on #{thread.number}") as repository:
            repository.get_issue(thread.number).create_comment(text)

    def ask_for_review(self, pull: Thread, owner: str) -> bool:
        """False if the forge will not ask this user or team."""
        organisation, _, team = owner[1:].partition("/")
        if team and organisation.lower() != self.name.partition("/")[0].lower():
            return False  # teams are named without their organisation, so this would ask a namesake
        wanted = {"team_reviewers": [team]} if team else {"reviewers": [organisation]}
        path = f"{self.path}/pulls/{pull.number}/requested_reviewers"
        return self.client.request("POST", path, body=wanted, expected=(403, 404, 422)).status < 300

    def _own(self, has_issues: bool) -> tuple[str, dict[str, str]]:
        """The list of issues holds pull requests too, but Gitea has no such list where issues are off."""
        on_gitea = ("issues", "created_by") if has_issues else ("pulls", "poster")
        kind, by = on_gitea if self.client.access.kind == "gitea" else ("issues", "creator")
        return f"{self.path}/{kind}", {"state": "all", by: self.client.login}

    def _ours(self, issues: list[shapes.Issue]) -> list[shapes.Issue]:
        """Authorship is what makes a pull request govbot's. A fork can copy its branch name and its body."""
        return [
            issue for issue in issues if issue.user and issue.user.login.lower() == self.client.login.lower()
        ]

    def _comments(self, thread: Thread) -> list[Comment]:
        listed = self.client.listed(f"{self.path}/issues/{thread.number}/comments", list[shapes.ApiComment])
        return [
            Comment(
                comment.id, comment.user.login, comment.body or "", comment.updated_at != comment.created_at
            )
            for comment in sorted(listed, key=lambda comment: comment.id)
            if comment.user
        ]

    def _is_approved(self, thread: Thread) -> bool:
        reviews = self.client.listed(f"{self.path}/pulls/{thread.number}/reviews", list[shapes.ApiReview])
        latest = {
            review.user.login: review.state == "APPROVED" and not review.dismissed
            for review in sorted(reviews, key=lambda review: review.id)
            if review.user
            and review.state in ("APPROVED", "CHANGES_REQUESTED", "REQUEST_CHANGES", "DISMISSED")
        }
        return any(latest.values())

    def _writes_through_team(self, login: str) -> bool:
        """Gitea's permission endpoint says `read` for someone whose team may write the code."""
        answer = self.client.request("GET", f"{self.path}/teams", expected=(403, 404, 405))
        for team in answer.read(list[shapes.Team]) if answer.status < 300 else ():
            if (team.units_map or {}).get("repo.code", team.permission) in _WRITERS:
                member = f"/teams/{team.id}/members/{quote(login, safe='')}"
                if self.client.request("GET", member, expected=(403, 404)).status < 300:
                    return True
        return False


def organisation_repositories(client: Client, organisation: str) -> list[shapes.ApiRepository]:
    return client.listed(f"/orgs/{quote(organisation, safe='')}/repos", list[shapes.ApiRepository])


def _thread(issue: shapes.Issue) -> Thread:
    return Thread(
        number=issue.number,
        url=issue.html_url,
        title=issue.title,
        body=issue.body or "",
        marker=read_marker(issue.body or ""),
        is_pull=bool(issue.pull_request or issue.head),
        created=_day(issue.created_at),
        closed=None if issue.state == "open" else _day(issue.closed_at or issue.updated_at),
        merged=bool((issue.pull_request or issue).merged_at),
        stamp=_stamp(issue),
    )


def _stamp(issue: shapes.Issue) -> str:
    # Times count whole seconds, so the rest tells apart what happens within one.
    return f"{issue.updated_at.timestamp()} {issue.state} {issue.comments}"


def _day(moment: datetime) -> date:
    return moment.astimezone(UTC).date()
