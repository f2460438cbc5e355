"""One repository on a forge: looking at govbot's pull requests and issue, and writing to them."""

from base64 import b64encode
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, date, datetime
from typing import Any
from urllib.parse import quote, urlsplit

import msgspec
from msgspec.structs import replace

from govbot.errors import BadInput, ForgeError, RateLimited
from govbot.forge import shapes
from govbot.forge.client import Client
from govbot.forge.conversation import read_conversation
from govbot.forge.pages import Pages
from govbot.forge.threads import ForgeView, Thread, is_notice, read_marker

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

    def look(self, accounts: Collection[str] = ()) -> ForgeView:
        """`accounts` are all that govbot has written as here."""
        about, login = self.about(), self.client.login
        former = tuple(sorted({account.lower() for account in accounts} - {login.lower()}))
        issues = self._opened_by(login, about.has_issues)
        inherited = (_thread(one) for account in former for one in self._opened_by(account, about.has_issues))
        threads = [*map(_thread, issues), *(thread for thread in inherited if thread.marker)]
        for thread in threads:
            if thread.is_pull and thread.marker and not thread.closed:
                self._read_answers(thread, former)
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
            former=former,
            pages=self.pages(about),
            latest=f"{latest.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if latest else "",
        )

    def pages(self, about: shapes.ApiRepository) -> Pages:
        return Pages(about.html_url, self.client.access.kind == "gitea")

    def is_unchanged(self, view: ForgeView) -> bool:
        """One request, which GitHub does not count if it can answer from the tag noted in `view`."""
        inherited = [thread for thread in view.threads if thread.author.lower() in view.former]
        if view.bot != self.client.login or any(one.is_pull and not one.closed for one in inherited):
            return False
        path, query = self._list_of(view.bot, view.has_issues)
        pages = self.client.pages(path, query | ({"since": view.latest} if view.latest else {}), view.etag)
        try:
            first = next(pages)
        except ForgeError as error:
            if error.status == 404:  # its settings have changed, which a full look will show
                return False
            raise
        if first.status == 304:
            return True
        recent = [issue for page in (first, *pages) for issue in _by(view.bot, page.read(list[shapes.Issue]))]
        known = {(thread.number, thread.stamp) for thread in view.threads if thread not in inherited}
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

    def can_only_mention(self, owner: str) -> bool:
        """Whether it is a team that this account may not see, as a workflow's token never may."""
        return self._is_our_team(owner) and self.client.login.endswith("[bot]")

    def _is_our_team(self, owner: str) -> bool:
        return owner.lower().startswith(f"@{self.name.partition('/')[0].lower()}/")

    def ask_for_review(self, pull: Thread, owner: str) -> bool:
        """False if the forge will not ask this user or team."""
        organisation, _, team = owner[1:].partition("/")
        if team and not self._is_our_team(owner):
            return False  # teams are named without their organisation, so this would ask a namesake
        wanted = {"team_reviewers": [team]} if team else {"reviewers": [organisation]}
        path = f"{self.path}/pulls/{pull.number}/requested_reviewers"
        return self.client.request("POST", path, body=wanted, expected=(403, 404, 422)).status < 300

    def label(self, pull: Thread, labels: Sequence[str]) -> None:
        self.client.request("POST", f"{self.path}/issues/{pull.number}/labels", body={"labels": labels})

    @property
    def signs_commits(self) -> bool:
        """GitHub signs what an App or a workflow commits through its API, and no person's token."""
        return self.client.access.kind == "github" and self.client.login.endswith("[bot]")

    def author(self) -> str:
        """The name and address that GitHub gives such a commit."""
        user = self.client.request("GET", f"/users/{quote(self.client.login)}").read(shapes.User)
        host = urlsplit(self.client.access.web_url).hostname
        return f"{user.login} <{user.id}+{user.login}@users.noreply.{host}>"

    def create_commit(
        self,
        parent: str,
        tree: str,
        edits: Mapping[str, bytes | None],
        modes: Mapping[str, str],
        message: str,
    ) -> str:
        """A commit of these edits to the parent's tree. To name an author would leave it unsigned."""

        def create(kind: str, **body: object) -> str:
            return (
                self.client.request("POST", f"{self.path}/git/{kind}", body=body).read(shapes.GitObject).sha
            )

        def content(data: bytes | None) -> dict[str, str | None]:
            if data and (text := data.decode(errors="ignore")).encode() == data:
                return {"content": text}
            blob = (
                None if data is None else create("blobs", content=b64encode(data).decode(), encoding="base64")
            )
            return {"sha": blob}

        entries = [
            {"path": path, "mode": modes.get(path, "100644"), "type": "blob", **content(data)}
            for path, data in edits.items()
        ]
        return create(
            "commits", message=message, tree=create("trees", base_tree=tree, tree=entries), parents=[parent]
        )

    def lets_actions_open_pulls(self) -> bool | None:
        """None if this token may not ask, as only an administrator's may."""
        answer = self.client.request("GET", f"{self.path}/actions/permissions/workflow", expected=(403, 404))
        return (
            answer.read(shapes.WorkflowPermissions).can_approve_pull_request_reviews
            if answer.status < 300
            else None
        )

    def _list_of(self, login: str, has_issues: bool) -> tuple[str, dict[str, str]]:
        """The list of issues holds pull requests too, but Gitea has no such list where issues are off."""
        on_gitea = ("issues", "created_by") if has_issues else ("pulls", "poster")
        kind, by = on_gitea if self.client.access.kind == "gitea" else ("issues", "creator")
        return f"{self.path}/{kind}", {"state": "all", by: login}

    def _opened_by(self, login: str, has_issues: bool) -> list[shapes.Issue]:
        path, query = self._list_of(login, has_issues)
        try:
            return _by(login, self.client.listed(path, list[shapes.Issue], query))
        except ForgeError as error:
            if login == self.client.login or error.status not in (400, 404, 422):
                raise
            return []  # a former account that has since been deleted

    def _read_answers(self, pull: Thread, former: Collection[str]) -> None:
        comments, approvers = read_conversation(self.client, self.path, pull.number)
        pull.comments = [
            replace(one, author=self.client.login)
            if one.author.lower() in former and is_notice(one.body)
            else one
            for one in comments
        ]
        pull.approved = any(map(self._may_approve, approvers))

    def _may_approve(self, login: str) -> bool:
        """Anyone can approve a public pull request. In doubt it counts, which only keeps rules out."""
        try:
            return self.may_write(login)
        except RateLimited:
            raise
        except ForgeError as error:
            return error.status != 404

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


def _by(login: str, issues: list[shapes.Issue]) -> list[shapes.Issue]:
    """Authorship is what makes a pull request govbot's. A fork can copy its branch name and its body."""
    return [issue for issue in issues if issue.user and issue.user.login.lower() == login.lower()]


def _thread(issue: shapes.Issue) -> Thread:
    return Thread(
        number=issue.number,
        author=issue.user.login if issue.user else "",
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
