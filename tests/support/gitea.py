"""A real Gitea on loopback, with the accounts and teams that the tests share."""

import os
import pwd
import secrets
import shutil
import socket
import stat
import subprocess
import tempfile
import time
from pathlib import Path

import requests

CONFIG = """\
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
; One round: these passwords protect nothing.
PASSWORD_HASH_ALGO = pbkdf2$1$16
[queue]
; The default queue is polled with a back-off, which delays what follows a push.
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[actions]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[mailer]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""
# These teams cover every repository, so a new one needs no requests for them.
TEAMS = {
    "bots": ("admin", ["govbot"]),
    "platform": ("write", ["teammate"]),
    "readers": ("read", ["reader"]),
}
BOT_SCOPES = ["write:repository", "write:issue", "read:user", "read:organization"]


def find_binary():
    return shutil.which(os.environ.get("GOVBOT_TEST_GITEA") or "gitea")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def anyone_can_run(path):
    return all(each.stat().st_mode & stat.S_IXOTH for each in (path, *path.parents))


class Gitea:
    kind = "gitea"

    def __init__(self, binary):
        # Not under pytest's tmp_path, whose parent is closed to other users.
        self.directory = Path(tempfile.mkdtemp(prefix="govbot-gitea-"))
        self._binary = Path(binary).resolve()
        self._password = secrets.token_hex(12)
        self._tokens = {}
        self._process = None
        self._http = requests.Session()
        self._http.trust_env = False
        try:
            self._start()
            self._populate()
        except BaseException:
            self.stop()
            raise

    def stop(self):
        self._http.close()
        if self._process:
            self._process.kill()  # its data is about to be deleted
            self._process.wait()
        shutil.rmtree(self.directory, ignore_errors=True)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()

    def token(self, login):
        if login not in self._tokens:
            body = {"name": "tests", "scopes": BOT_SCOPES if login == "govbot" else ["all"]}
            self._tokens[login] = self._call("POST", f"/users/{login}/tokens", body, login).json()["sha1"]
        return self._tokens[login]

    def add_account(self, login):
        body = {"username": login, "email": f"{login}@example.com", "password": self._password}
        self._call("POST", "/admin/users", body | {"must_change_password": False})

    def create_repo(self, full_name, **fields):
        owner, name = full_name.split("/")
        self._call("POST", f"/orgs/{owner}/repos", {"name": name, "default_branch": "main", **fields})
        # Not through a team: Gitea's permission endpoint answers `read` for a team's writers.
        for login in ("writer", "maintainer"):
            self._call("PUT", f"/repos/{full_name}/collaborators/{login}", {"permission": "write"})

    def _call(self, method, path, body=None, login="root"):
        auth = (login, self._password)
        response = self._http.request(method, self.api_url + path, json=body, auth=auth, timeout=60)
        assert response.ok, f"{method} {path}: {response.status_code} {response.text}"
        return response

    def _start(self):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.api_url = f"{self.url}/api/v1"
        config, log = self.directory / "app.ini", self.directory / "web.log"
        config.write_text(CONFIG.format(port=port))
        account, switch = pwd.getpwuid(os.geteuid()), {}
        if account.pw_uid == 0:  # Gitea refuses to run as root
            account = pwd.getpwnam("nobody")
            switch = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
            for path in (self.directory, config):
                os.chown(path, account.pw_uid, account.pw_gid)
            if not anyone_can_run(self._binary):
                self._binary = Path(shutil.copyfile(self._binary, self.directory / "gitea"))
                self._binary.chmod(0o755)
        home = str(self.directory)
        env = {"HOME": home, "GITEA_WORK_DIR": home, "USER": account.pw_name, "PATH": os.environ["PATH"]}
        self._command = [self._binary, "-c", config]
        self._options = {"env": env, "cwd": home, "stdin": subprocess.DEVNULL, **switch}
        with log.open("w") as output:
            self._process = subprocess.Popen(
                [*self._command, "web"], stdout=output, stderr=output, **self._options
            )
        deadline = time.monotonic() + 120
        while not self._is_healthy():
            if self._process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Gitea did not start:\n{log.read_text()}")
            time.sleep(0.05)

    def _is_healthy(self):
        try:
            return self._http.get(f"{self.url}/api/healthz", timeout=5).ok
        except requests.RequestException:
            return False

    def _populate(self):
        create = ["admin", "user", "create", "--admin", "--username=root", "--email=root@example.com"]
        create += [f"--password={self._password}", "--must-change-password=false"]
        done = subprocess.run([*self._command, *create], capture_output=True, text=True, **self._options)
        assert done.returncode == 0, done.stdout + done.stderr
        for login in ("govbot", "writer", "maintainer", "teammate", "reader", "outsider"):
            self.add_account(login)
        self._call("POST", "/orgs", {"username": "acme"})
        for name, (permission, members) in TEAMS.items():
            body = {
                "name": name,
                "permission": permission,
                "includes_all_repositories": True,
                "units_map": dict.fromkeys(("repo.code", "repo.issues", "repo.pulls"), permission),
            }
            team = self._call("POST", "/orgs/acme/teams", body).json()
            for login in members:
                self._call("PUT", f"/teams/{team['id']}/members/{login}")
