"""Requests to the forge's API: credentials, pacing, paging, and failures in plain words.

Writes go through PyGithub's lazy objects. Lists go through its requester and are read as typed JSON, since
its own paging stops after Gitea's first page and cannot send an ETag.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

import msgspec
import requests
from github import Auth, Github, GithubException, GithubIntegration
from github.Repository import Repository as GithubRepository
from jwt import PyJWTError
from urllib3 import Retry

from govbot.errors import BadInput, ForgeError, RateLimited
from govbot.forge.access import ForgeAccess
from govbot.forge.refusals import fix_for
from govbot.forge.shapes import User, Viewing
from govbot.text import one_line, shorten

# PyGithub's default repeats a POST that met a 502, which may already have opened the pull request.
_READS_ONLY = Retry(
    total=2,
    allowed_methods=("GET",),
    status_forcelist=(500, 502, 503, 504),
    backoff_factor=0.25,
    raise_on_status=False,
    respect_retry_after_header=False,
)
_CREATIONS_AN_HOUR = 450  # GitHub allows 500
_HOUR = 3_600
_TIMEOUT = 30


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    text: str

    def read[T](self, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(self.text, type=shape)
        except msgspec.DecodeError as error:
            raise ForgeError(f"The forge's answer cannot be read ({error}). Check GOVBOT_API_URL.") from None


class Client:
    """One account's connection. An App has one for each owner that installed it."""

    def __init__(self, access: ForgeAccess, repo: str) -> None:
        self.access = access
        self.remaining: int | None = None  # requests left of the hour's limit, where the forge says
        self.resets_at = 0.0
        self._limit = 0
        self._limited_until = 0.0
        self._creations: deque[float] = deque()
        self._app: GithubIntegration | None = None
        self._auth: Auth.Token | Auth.AppInstallationAuth
        if access.app_id:
            app = Auth.AppAuth(access.app_id, access.app_key)
            self._app = GithubIntegration(auth=app, base_url=access.api_url, retry=_READS_ONLY)
            owner, _, name = repo.partition("/")
            with self._translating(f"finding the App's installation for {owner}"):
                found = (
                    self._app.get_repo_installation(owner, name)
                    if name
                    else self._app.get_org_installation(owner)
                )
            self._auth = app.get_installation_auth(found.id)
        else:
            self._auth = Auth.Token(access.token)
        self._github = Github(
            auth=self._auth,
            base_url=access.api_url,
            retry=_READS_ONLY,
            timeout=_TIMEOUT,
            seconds_between_requests=access.write_pause / 15,  # GitHub allows 900 reads a minute
            seconds_between_writes=access.write_pause,
            lazy=True,
        )

    @cached_property
    def login(self) -> str:
        if self.access.login:
            return self.access.login
        if self._app:
            with self._translating("reading the App's name"):
                return f"{self._app.get_app().slug}[bot]"
        answer = self.request("GET", "/user", expected=(403,) if self.access.kind == "github" else ())
        return self._installed_as() if answer.status == 403 else answer.read(User).login

    def _installed_as(self) -> str:
        """Only GraphQL tells an App's token, or a workflow's, who it is."""
        url, query = self._github.requester.graphql_url, {"query": "{ viewer { login } }"}
        answer = self.request("POST", url, body=query, expected=(403, 404))
        data = answer.read(Viewing).data if answer.status < 300 else None
        return f"{data.viewer.login.removesuffix('[bot]') if data else 'github-actions'}[bot]"

    def is_nearly_spent(self, reserve: float = 0.02) -> bool:
        """Whether no more than this share of the hour's requests is left."""
        is_low = self.remaining is not None and self.remaining <= self._limit * reserve
        return is_low and time.time() < self.resets_at

    def git_environment(self) -> dict[str, str]:
        with self._translating("renewing the App's token"):
            return self.access.git_environment(self._auth.token)

    @contextmanager
    def writing(self, repo: str, what: str, creates: bool = True) -> Iterator[GithubRepository]:
        """The repository as a lazy object. Follow no address that it returns: Gitea's are web pages."""
        self._pace(creates)
        with self._translating(what):
            yield self._github.get_repo(repo)

    def request(
        self,
        verb: str,
        path: str,
        query: Mapping[str, object] | None = None,
        body: object = None,
        etag: str = "",
        expected: tuple[int, ...] = (),
    ) -> Answer:
        """Make one request. It raises for any status but a success or one that is `expected`."""
        self._pace(creates=verb == "POST")
        what, headers = f"{verb} {path.partition('?')[0]}", {"If-None-Match": etag} if etag else None
        with self._translating(what):
            answer = Answer(*self._github.requester.requestJson(verb, path, dict(query or {}), headers, body))
        self._refuse_if_limited(answer)
        if answer.status < 300 or answer.status in expected or (etag and answer.status == 304):
            return answer
        raise self._refusal(answer, what)

    def pages(self, path: str, query: Mapping[str, object] | None = None, etag: str = "") -> Iterator[Answer]:
        answer = self.request("GET", path, {**(query or {}), "per_page": 100, "limit": 50}, etag=etag)
        while True:
            yield answer
            links = requests.utils.parse_header_links(answer.headers.get("link", ""))
            following = next((link["url"] for link in links if link.get("rel") == "next"), None)
            if not following:
                return
            # Only its query is taken, so no answer can send the token to another address.
            answer = self.request("GET", f"{path}?{following.partition('?')[2]}")

    def listed[T](
        self, path: str, shape: type[list[T]], query: Mapping[str, object] | None = None
    ) -> list[T]:
        return [item for page in self.pages(path, query) for item in page.read(shape)]

    def _pace(self, creates: bool) -> None:
        if (now := time.time()) < self._limited_until:  # GitHub bans a client that keeps on asking
            raise RateLimited(self._limited_until)
        if not creates:
            return
        while self._creations and self._creations[0] < now - _HOUR:
            self._creations.popleft()
        if self.access.write_pause and len(self._creations) >= _CREATIONS_AN_HOUR:
            raise RateLimited(self._creations[0] + _HOUR)
        self._creations.append(now)

    def _refuse_if_limited(self, answer: Answer) -> None:
        if "x-ratelimit-remaining" in answer.headers:
            self.remaining = int(answer.headers["x-ratelimit-remaining"])
            self._limit = int(answer.headers.get("x-ratelimit-limit", 0))
            self.resets_at = float(answer.headers.get("x-ratelimit-reset", 0))
        wait = answer.headers.get("retry-after", "")
        if answer.status == 429 or (
            answer.status == 403 and (wait or self.remaining == 0 or "rate limit" in answer.text.lower())
        ):
            spent = self.resets_at if self.remaining == 0 else time.time() + 60
            self._limited_until = time.time() + int(wait) if wait.isdigit() else spent
            raise RateLimited(self._limited_until)

    @contextmanager
    def _translating(self, what: str) -> Iterator[None]:
        try:
            yield
        except GithubException as error:
            answer = Answer(error.status, error.headers or {}, str(error.data))
            self._refuse_if_limited(answer)
            raise self._refusal(answer, what) from None
        except (requests.RequestException, RuntimeError) as error:
            said = f"The forge gave no answer to {what}: {self._said(str(error))}"
            raise ForgeError(f"{said}\nCheck GOVBOT_API_URL, and the network.") from None
        except PyJWTError:
            raise BadInput("GOVBOT_APP_KEY is not a private key in PEM form.") from None

    def _refusal(self, answer: Answer, what: str) -> ForgeError:
        said = f"The forge answered {answer.status} to {what}: {self._said(answer.text)}"
        fix = fix_for(answer.status, answer.text, answer.headers, what)
        return ForgeError(f"{said}\n{fix}".strip(), answer.status)

    def _said(self, text: str) -> str:
        return shorten(one_line(text.replace(self.access.token, "…") if self.access.token else text), 400)


Connect = Callable[[str], Client]  # by repository, or by organisation


class Clients:
    """Kept from cycle to cycle, with what each knows of its own name and its rate limit."""

    def __init__(self) -> None:
        self._clients: dict[tuple[ForgeAccess, str], Client] = {}

    def of(self, access: ForgeAccess, name: str) -> Client:
        key = access, name.partition("/")[0].lower() if access.app_id else ""
        if key not in self._clients:
            self._clients[key] = Client(access, name)
        return self._clients[key]
