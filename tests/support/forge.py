"""One way to drive a repository on either test forge, and the fixtures that provide it."""

import base64
import itertools
import os
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
import requests

from .gitea import Gitea, find_binary
from .github import GitHub

serial = itertools.count(1)


@dataclass(frozen=True)
class Issue:
    number: int
    title: str
    body: str
    state: str
    author: str


@dataclass(frozen=True)
class Pull(Issue):
    branch: str
    sha: str
    merged: bool
    reviewers: list[str]  # asked and yet to answer, sorted, with teams written as `acme/platform`


@dataclass(frozen=True)
class Comment:
    id: int
    author: str
    body: str


class ForgeError(Exception):
    """The forge refused what a person tried to do."""

    def __init__(self, status, message):
        super().__init__(f"{status}: {message}")
        self.status = status


class MergeConflict(ForgeError):
    pass


def wait_for(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


def issue_fields(raw):
    return raw["number"], raw["title"], raw["body"] or "", raw["state"], raw["user"]["login"]


class Hosted:
    """A new, empty, public repository of the organisation `acme`, and what people do to it."""

    def __init__(self, server, name=None):
        self.server = server
        self.name = f"acme/{name or f'repo{next(serial)}'}"
        self.http = requests.Session()
        self.http.trust_env = False
        self.http.headers[GitHub.driver_header] = "1"
        server.create_repo(self.name)

    @property
    def url(self):
        return f"{self.server.url}/{self.name}.git"

    @property
    def env(self):
        return {
            "GOVBOT_FORGE": self.server.kind,
            "GOVBOT_API_URL": self.server.api_url,
            "GOVBOT_TOKEN": self.server.token("govbot"),
        }

    def git_env(self, user="writer"):
        """Variables with which plain git commits and pushes as `user`."""
        secret = base64.b64encode(f"{user}:{self.server.token(user)}".encode()).decode()
        config = {
            f"http.{self.server.url}/.extraHeader": f"Authorization: Basic {secret}",
            f"http.{self.server.url}/.proxy": "",
            "user.name": user,
            "user.email": f"{user}@example.com",
            "commit.gpgSign": "false",
        }
        env = {"GIT_CONFIG_COUNT": str(len(config)), "GIT_TERMINAL_PROMPT": "0"}
        for index, (key, value) in enumerate(config.items()):
            env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        return env

    # Looking, oldest first

    def pulls(self, state="open"):
        pulls = map(self._pull, self._list(f"/pulls?state={state}"))
        return sorted(pulls, key=lambda pull: pull.number)

    def pull(self, number):
        return self._pull(self.api("GET", f"/pulls/{number}"))

    def issues(self, state="open"):
        listed = self._list(f"/issues?state={state}")
        issues = [Issue(*issue_fields(raw)) for raw in listed if not raw.get("pull_request")]
        return sorted(issues, key=lambda issue: issue.number)

    def comments(self, number):
        listed = self._list(f"/issues/{number}/comments")
        return [Comment(raw["id"], raw["user"]["login"], raw["body"]) for raw in listed]

    def branches(self):
        """Each branch's name and commit."""
        lines = self._git(tempfile.gettempdir(), "writer", "ls-remote", "--heads", self.url).splitlines()
        return {ref.removeprefix("refs/heads/"): sha for sha, ref in map(str.split, lines)}

    # Acting

    def comment(self, number, text, user="writer"):
        return self.api("POST", f"/issues/{number}/comments", {"body": text}, user)["id"]

    def edit_comment(self, id, text, user="writer"):
        self.api("PATCH", f"/issues/comments/{id}", {"body": text}, user)

    def approve(self, number, user="writer"):
        self.api("POST", f"/pulls/{number}/reviews", {"event": self.APPROVE}, user)

    def review(self, number, text="", on_line="", user="writer"):
        """A review that only comments, in its body or on a line of the rule file."""
        time.sleep(1)  # a list of pull requests shows a review only by its time, in whole seconds
        comments = [{"path": "docs/agent-rules.md", "body": on_line, self.LINE: 1}] * bool(on_line)
        self.api(
            "POST", f"/pulls/{number}/reviews", {"event": "COMMENT", "body": text, "comments": comments}, user
        )

    def close(self, number, user="writer"):
        self.api("PATCH", f"/issues/{number}", {"state": "closed"}, user)

    def reopen(self, number, user="writer"):
        self.api("PATCH", f"/issues/{number}", {"state": "open"}, user)

    def open_issue(self, title, body="", user="writer"):
        return self.api("POST", "/issues", {"title": title, "body": body}, user)["number"]

    def open_pull(self, branch, title, body="", user="writer"):
        """Open a pull request and return its number. A branch not yet pushed is made with one commit."""
        if branch not in self.branches():
            self.push(branch, {f"change{next(serial)}.txt": f"{title}\n"}, title, user)
        return self._open_pull(branch, title, body, user)

    def open_fork_pull(self, branch, title, body="", user="outsider"):
        """Fork the repository, put one commit on `branch` there, and offer it."""
        try:
            self.api("POST", "/forks", {}, user)
        except ForgeError as error:
            if error.status != 409:  # Gitea's answer when the fork is already there
                raise
        fork = f"{self.server.url}/{user}/{self.name.partition('/')[2]}.git"
        with self._clone(user) as (work, git):
            (work / f"change{next(serial)}.txt").write_text(f"{title}\n")
            git("add", "--all")
            git("commit", "-m", title)
            git("push", "--force", fork, f"HEAD:refs/heads/{branch}")
        return self._open_pull(f"{user}:{branch}", title, body, user)

    def push(self, branch, files, message="Change files", user="writer"):
        """Commit `files` (None deletes one) on `branch`, started from main if new. Returns the commit."""
        with self._clone(user) as (work, git):
            if git("branch", "--remotes", "--list", f"origin/{branch}"):
                git("checkout", "--detach", f"origin/{branch}")
            for name, text in files.items():
                (work / name).parent.mkdir(parents=True, exist_ok=True)
                if text is None:
                    (work / name).unlink()
                else:
                    (work / name).write_text(text, encoding="utf-8")
            git("add", "--all")
            git("commit", "-m", message)
            git("push", "origin", f"HEAD:refs/heads/{branch}")
            return git("rev-parse", "HEAD")

    def configure(self, **settings):
        """Change `has_issues`, `archived`, `private` or `name`, as an administrator."""
        self.name = self.api("PATCH", "", settings, self.ADMIN)["full_name"]

    def api(self, method, path, body=None, user="writer"):
        """Any other call, with `path` relative to the repository."""
        response = self._send(method, self._api_url(path), body, user)
        return response.json() if response.content else None

    def _api_url(self, path):
        return f"{self.server.api_url}/repos/{self.name}{path}"

    def _send(self, method, url, body, user):
        headers = {"Authorization": f"token {self.server.token(user)}"}
        response = self.http.request(method, url, json=body, headers=headers, timeout=60)
        if not response.ok:
            raise ForgeError(response.status_code, f"{method} {url}: {response.text}")
        return response

    def _list(self, path):
        url = self._api_url(path)
        while url:
            response = self._send("GET", url, None, "writer")
            yield from response.json()
            url = response.links.get("next", {}).get("url")

    def _open_pull(self, head, title, body, user):
        request = {"head": head, "base": "main", "title": title, "body": body}
        return self.api("POST", "/pulls", request, user)["number"]

    def _pull(self, raw):
        reviewers = sorted(self._reviewers(raw))
        # Gitea's `ref` stops naming a branch once that is deleted; `label` keeps it on both forges.
        branch = raw["head"]["label"].rpartition(":")[2]
        return Pull(*issue_fields(raw), branch, raw["head"]["sha"], bool(raw["merged_at"]), reviewers)

    def _git(self, directory, user, *args):
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", **self.git_env(user), **self._dates()}
        done = subprocess.run(["git", *args], cwd=directory, env=env, capture_output=True, text=True)
        if done.returncode:
            raise ForgeError(done.returncode, f"git {args[0]}: {done.stdout}{done.stderr}")
        return done.stdout.strip()

    def _dates(self):
        return {}

    @contextmanager
    def _clone(self, user):
        with tempfile.TemporaryDirectory(prefix="govbot-clone-") as work:
            self._git(work, user, "clone", self.url, ".")
            yield Path(work), lambda *args: self._git(work, user, *args)


class OnGitHub(Hosted):
    ADMIN, APPROVE, LINE = "govbot", "APPROVE", "line"

    def merge(self, number, user="writer", how="merge"):
        assert how in ("merge", "squash")
        try:
            self.api("PUT", f"/pulls/{number}/merge", {"merge_method": how}, user)
        except ForgeError as error:
            if error.status == 405 and self.pull(number).state == "open":
                raise MergeConflict(405, f"#{number} conflicts with its base") from error
            raise

    def _reviewers(self, raw):
        teams = [f"acme/{team['slug']}" for team in raw["requested_teams"]]
        return [who["login"] for who in raw["requested_reviewers"]] + teams

    def _dates(self):
        return dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), self.server.now.isoformat())


class OnGitea(Hosted):
    ADMIN, APPROVE, LINE = "root", "APPROVED", "new_position"

    def merge(self, number, user="writer", how="merge"):
        assert how in ("merge", "squash")
        self._await_head(number)
        if self._try_merge(number, user, how):
            return
        # Gitea gives one answer for "still checking" and for "conflicts", so ask git which it is.
        if self._conflicts(number):
            raise MergeConflict(405, f"#{number} conflicts with its base")
        wait_for(lambda: self._try_merge(number, user, how), f"Gitea to find #{number} mergeable")

    def approve(self, number, user="writer"):
        self._await_head(number)  # or the approval would be of the commit before
        super().approve(number, user)

    def edit_comment(self, id, text, user="writer"):
        # The two dates are the only sign of an edit, and they count whole seconds.
        time.sleep(1.02 - time.time() % 1)
        super().edit_comment(id, text, user)

    def _reviewers(self, raw):
        # Gitea's `requested_reviewers` also holds those who have answered, and its list omits teams.
        latest = {}
        for review in sorted(self._list(f"/pulls/{raw['number']}/reviews"), key=lambda review: review["id"]):
            who = f"acme/{review['team']['name']}" if review["team"] else review["user"]["login"]
            latest[who] = review["state"]
        return [who for who, state in latest.items() if state == "REQUEST_REVIEW"]

    def _await_head(self, number):
        """Gitea moves a pull request's own ref a moment after the push."""

        def has_followed():
            ref = f"refs/pull/{number}/head"
            return self._git(tempfile.gettempdir(), "writer", "ls-remote", self.url, ref).startswith(pull.sha)

        pull = self.pull(number)
        if pull.state == "open":
            wait_for(has_followed, f"#{number} to follow its branch")

    def _try_merge(self, number, user, how):
        try:
            self.api("POST", f"/pulls/{number}/merge", {"Do": how}, user)
        except ForgeError as error:
            if error.status == 409 or "try again later" in str(error):
                return False
            raise
        return True

    def _conflicts(self, number):
        with self._clone("writer") as (_, git):
            git("fetch", "origin", f"refs/pull/{number}/head")
            try:
                git("merge-tree", "--write-tree", "HEAD", "FETCH_HEAD")
            except ForgeError as error:
                if error.status != 1:
                    raise
                return True
        return False


def host(server, name=None):
    """One more repository on either server."""
    return {"github": OnGitHub, "gitea": OnGitea}[server.kind](server, name)


@pytest.fixture(scope="session")
def gitea():
    binary = find_binary()
    if binary is None:
        reason = "Gitea is not installed: put `gitea` on PATH or set GOVBOT_TEST_GITEA"
        if os.environ.get("GOVBOT_REQUIRE_SERVERS") == "1":
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)
    with Gitea(binary) as server:
        yield server


@pytest.fixture
def github():
    """A new stand-in for each test, so that no clock, fault or record carries over."""
    with GitHub() as server:
        yield server


@pytest.fixture
def on_github(github):
    repository = host(github)
    with closing(repository.http):
        yield repository


@pytest.fixture
def on_gitea(gitea):
    repository = host(gitea)
    with closing(repository.http):
        yield repository


@pytest.fixture(params=["github", "gitea"])
def hosted(request):
    return request.getfixturevalue(f"on_{request.param}")
