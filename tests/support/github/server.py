"""The stand-in as a test sees it: set-up, the clock, the record of requests, and faults."""

import hashlib
import itertools
import secrets
import shutil
import tempfile
import threading
import traceback
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path
from typing import NamedTuple

from . import api, auth, transport
from .artifacts import Storage, zipped
from .bare import Bare
from .limits import Budget, secondary_refusal
from .routing import GRAPHQL, ROOT, ApiError
from .state import Account, Artifact, Repo, Run
from .wire import Listener, Response

ACCESS = {"govbot": "admin", "writer": "write", "maintainer": "write", "teammate": "write", "reader": "read"}
FAULTS = ("502", "rate-limit", "secondary-limit", "timeout")
HOUR = timedelta(hours=1)


class Logged(NamedTuple):
    """`path` is without the API's root and the query. `status` is None for a dropped connection."""

    method: str
    path: str
    status: int | None
    query: dict


class GitHub:
    kind = "github"
    app_id = auth.APP_ID
    app_login = f"{auth.APP_SLUG}[bot]"
    installation_id = auth.INSTALLATION_ID
    # Requests with this header are the test's own: they are not recorded, metered or failed.
    driver_header = "X-Test-Driver"

    def __init__(self):
        self.directory = Path(tempfile.mkdtemp(prefix="govbot-github-"))
        self.lock = threading.RLock()
        self.next_id = itertools.count(1000).__next__
        self.accounts, self.tokens, self.repos, self.budgets = {}, {}, {}, {}
        self.requests, self.pushes, self.crashes = [], [], []
        self.rate_limit = 5000
        self.max_page_size = 100
        self._now = None
        self._served = 0
        self._faults, self._failing_paths = {}, {}
        for login in (*ACCESS, "outsider"):
            self.add_account(login)
        for login in (self.app_login, "github-actions[bot]"):
            self.add_account(login, "Bot")
        self.storage = Storage()
        self._listener = Listener(self._respond)
        self.url = self._listener.url
        self.api_url = self.url + ROOT

    def stop(self):
        self._listener.stop()
        self.storage.listener.stop()
        shutil.rmtree(self.directory, ignore_errors=True)
        # To the bot a crash here looks like an outage, which it survives, so the test could still pass.
        assert not self.crashes, "The GitHub stand-in crashed:\n" + self.crashes[0]

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()

    @property
    def now(self):
        """The real time until it is set. It then stands still until set again, or to None."""
        return (self._now or datetime.now(UTC)).astimezone(UTC).replace(microsecond=0)

    @now.setter
    def now(self, moment):
        self._now = moment

    # Accounts

    def add_account(self, login, type="User"):
        account = self.accounts[login] = Account(self.next_id(), login, type)
        if type != "Organization":
            self.tokens[f"{'ghs' if type == 'Bot' else 'ghp'}_{secrets.token_hex(18)}"] = account
        return account

    def token(self, login):
        """A token for that account. Ask for `github-actions[bot]` to get a workflow's GITHUB_TOKEN."""
        return next(token for token, account in list(self.tokens.items()) if account.login == login)

    @property
    def app_key(self):
        """The App's private key, as PEM text."""
        return auth.app_pem()

    def budget(self, account):
        """What is left of an account's hour, which starts anew when the clock leaves it."""
        budget, now = self.budgets.get(account), self.now
        if budget is None or budget.limit != self.rate_limit or not budget.ends - HOUR <= now < budget.ends:
            budget = self.budgets[account] = Budget(self.rate_limit, self.rate_limit, now + HOUR)
        budget.seconds_left = int((budget.ends - now).total_seconds())
        return budget

    # Repositories

    def create_repo(self, full_name, *, source=None, **fields):
        """An empty repository, or one with the branches of the local repository `source`."""
        login, name = full_name.split("/")
        with self.lock:
            owner = self.accounts.get(login) or self.add_account(login, "Organization")
            id, now = self.next_id(), self.now
            fields = {"permissions": dict(ACCESS), "teams": {"platform": 1}} | fields
            repo = Repo(id, owner, name, Bare(self.directory / f"{id}.git"), now, now, **fields)
            self.repos[full_name.lower()] = repo
            if source:
                repo.git.fetch(Path(source).resolve(), "refs/heads/*:refs/heads/*")
        return repo

    def repo(self, full_name):
        return self.repos[full_name.lower()]

    def fork(self, repo, login):
        name = f"{login}/{repo.name}"
        return self.repos.get(name.lower()) or self.create_repo(
            name, source=repo.git.path, parent=repo, permissions={login: "admin"}, teams={}
        )

    def rename(self, full_name, name):
        """Give a repository a new name under the same owner. The old one redirects."""
        with self.lock:
            repo = self.repo(full_name)
            repo.name = name.rpartition("/")[2]
            self.repos[repo.full_name.lower()] = repo

    def delete_repo(self, full_name):
        with self.lock:
            gone = self.repo(full_name)
            self.repos = {name: repo for name, repo in self.repos.items() if repo is not gone}

    def add_artifact(
        self,
        full_name,
        name,
        files,
        *,
        workflow=".github/workflows/ci.yml",
        event="push",
        branch="main",
        sha="a" * 40,
        fork=False,
        expired=False,
        run=None,
    ):
        """Upload `files` (names to contents, or an archive's bytes) from a new run, or from `run`."""
        with self.lock:
            repo = self.repo(full_name)
            if run is None:
                head_repo = self.fork(repo, "outsider") if fork else repo
                run = Run(self.next_id(), workflow, event, branch, sha, head_repo, self.now)
            archive = files if isinstance(files, bytes) else zipped(files)
            digest = f"sha256:{hashlib.sha256(archive).hexdigest()}"
            artifact = Artifact(self.next_id(), name, archive, digest, run, expired)
            repo.runs[run.id], repo.artifacts[artifact.id] = run, artifact
        return artifact

    # The record, and faults

    @property
    def writes(self):
        """The recorded requests that try to change a repository."""
        return [each for each in self.requests if each.method != "GET" and each.path.startswith("/repo")]

    def clear(self):
        """Forget the recorded requests and pushes."""
        self.requests.clear()
        self.pushes.clear()

    def fail(self, nth, kind):
        """Make the nth API request from now (1 is the next) fail once.

        With "502" and "timeout" the request takes effect first. With the two limits it does not.
        """
        assert nth >= 1 and kind in FAULTS, (nth, kind)
        self._faults[self._served + nth] = kind

    def fail_path(self, fragment, status, method=None):
        """Refuse every API or git request whose path holds `fragment`, until `heal`."""
        self._failing_paths[fragment, method] = status

    def heal(self):
        """Drop every fault, including those not yet reached."""
        self._faults.clear()
        self._failing_paths.clear()

    def _respond(self, request):
        try:
            if request.path.startswith((f"{ROOT}/", GRAPHQL)):
                with self.lock:
                    response = self._api(request)
            else:
                response = self._path_fault(request) or transport.answer(self, request)
        except Exception:
            self.crashes.append(traceback.format_exc())
            return Response(500)
        if response:
            response.headers["Date"] = format_datetime(self.now, usegmt=True)
        return response

    def _api(self, request):
        if self.driver_header in request.headers:
            return api.answer(self, request, metered=False)
        self._served += 1
        fault = self._faults.pop(self._served, None)
        if fault == "rate-limit":
            response = Budget(self.rate_limit, 0, self.now + HOUR).refusal()
        elif fault == "secondary-limit":
            response = secondary_refusal()
        else:
            response = self._path_fault(request) or api.answer(self, request, metered=True)
        if fault == "502":
            response = ApiError(502, "Server Error").response
        elif fault == "timeout":
            response = None
        path = request.path.removeprefix(ROOT)
        self.requests.append(Logged(request.method, path, response and response.status, request.query))
        return response

    def _path_fault(self, request):
        for (fragment, method), status in list(self._failing_paths.items()):
            if fragment in request.path and method in (None, request.method):
                return ApiError(status, "Injected failure").response
        return None
