"""The forge and its credentials. These come from the environment alone, never from a repository."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path
from shutil import which
from subprocess import run
from typing import Literal
from urllib.parse import urlsplit

from govbot.errors import BadInput
from govbot.git.remote import Remote


@dataclass(frozen=True)
class ForgeAccess:
    kind: Literal["github", "gitea"]
    api_url: str
    token: str = field(default="", repr=False)
    app_id: str = ""
    app_key: str = field(default="", repr=False)
    login: str = ""
    write_pause: float = 0
    is_ambient: bool = False  # the token was set for other tools too, and may be one that only reads

    @property
    def has_credentials(self) -> bool:
        return bool(self.token or self.app_id)

    @property
    def web_url(self) -> str:
        """Where git is served, which is the only address besides the API that is given the token."""
        address = urlsplit(self.api_url)
        if not address.path:
            return f"{address.scheme}://{address.netloc.removeprefix('api.')}"
        return self.api_url.removesuffix("/api/v1").removesuffix("/api/v3")

    def git_environment(self, token: str) -> dict[str, str]:
        """Passed as configuration in the environment, so that it is in no URL and no argument."""
        header = f"Authorization: Basic {b64encode(f'x-access-token:{token}'.encode()).decode()}"
        scope = f"http.{self.web_url}/"
        # The empty header drops one that a CI checkout left; a redirect would carry ours to another host.
        config = [
            (f"{scope}.extraHeader", ""),
            (f"{scope}.extraHeader", header),
            (f"{scope}.followRedirects", "false"),
        ]
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        environment = {"GIT_CONFIG_COUNT": str(first + len(config))}
        for number, (key, value) in enumerate(config, first):
            environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return environment


_GITHUB_API = "https://api.github.com"
_GITHUB_HOSTS = ("github.com", "www.github.com", "ssh.github.com")


def forge_access(remote: Remote | None, usually_github: bool = False) -> ForgeAccess | None:
    """None where there is no forge."""
    if has_no_forge():
        return None
    named, api_url = named_forge(), _variable("GOVBOT_API_URL").rstrip("/")
    runner = _runner_s_api(remote) if not api_url else ""
    if runner:
        named, api_url = named or ("gitea" if runner.endswith("/api/v1") else "github"), runner
    on_github = _is_github(remote) if remote else usually_github and not api_url
    if not (named or api_url or on_github):
        return None
    if named not in ("github", "gitea") and (named or not on_github):
        raise BadInput("Set GOVBOT_FORGE to github, gitea or none.")
    kind: Literal["github", "gitea"] = "gitea" if named == "gitea" else "github"
    if not api_url and (kind == "gitea" or (remote and not on_github)):
        raise BadInput("Set GOVBOT_API_URL to the API's root, such as https://HOST/api/v1.")
    address = urlsplit(api_url or _GITHUB_API)
    if address.scheme not in ("http", "https") or not address.hostname or "@" in address.netloc:
        raise BadInput("GOVBOT_API_URL must be an http or https address with no credentials in it.")
    ambient = (_variable("GITHUB_TOKEN") or _variable("GH_TOKEN")) if kind == "github" or runner else ""
    app_id = _variable("GOVBOT_APP_ID") if kind == "github" else ""
    token = _variable("GOVBOT_TOKEN") or ("" if app_id else ambient)
    if not token.isascii() or not token.isprintable() or " " in token:
        raise BadInput("The token holds a space, a line break or another character that no token has.")
    return ForgeAccess(
        kind=kind,
        api_url=api_url or _GITHUB_API,
        token=token,
        app_id="" if token else app_id,
        app_key=_app_key() if app_id and not token else "",
        login=_variable("GOVBOT_BOT_LOGIN"),
        write_pause=_write_pause(1 if kind == "github" else 0),
        is_ambient=bool(token) and not _variable("GOVBOT_TOKEN"),
    )


def has_no_forge() -> bool:
    """Whether the operator has said so."""
    return _variable("GOVBOT_FORGE").lower() == "none"


def in_ci() -> bool:
    return any(_variable(name).lower() not in ("", "0", "false") for name in ("CI", "GITHUB_ACTIONS"))


def _runner_s_api(remote: Remote | None) -> str:
    """In a workflow, the API of the server that runs it, if the repository is on that server too."""
    api_url, server = (_variable(name).rstrip("/") for name in ("GITHUB_API_URL", "GITHUB_SERVER_URL"))
    host = (urlsplit(server or api_url).hostname or "").removeprefix("api.")
    return api_url if not remote or remote.host.partition(":")[0] == host else ""


def _is_github(remote: Remote) -> bool:
    """People with several accounts give the host another name in their SSH settings."""
    host = remote.host.partition(":")[0]
    if host in _GITHUB_HOSTS or remote.scheme != "ssh":
        return host in _GITHUB_HOSTS
    if re.fullmatch(r"github\.com[-_][\w-]+", host):
        return True
    settings = run(["ssh", "-G", "--", host], capture_output=True, text=True).stdout if which("ssh") else ""
    return any(f"hostname {name}" in settings.splitlines() for name in _GITHUB_HOSTS)


def named_forge() -> str:
    """What GOVBOT_FORGE says, if anything."""
    return _variable("GOVBOT_FORGE").lower()


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _app_key() -> str:
    key = _variable("GOVBOT_APP_KEY")
    if "PRIVATE KEY" in key:
        return key.replace("\\n", "\n")
    try:
        return Path(key).read_text()
    except OSError, ValueError:
        raise BadInput("GOVBOT_APP_KEY must hold the App's private key, or the path of its file.") from None


def _write_pause(usual: float) -> float:
    try:
        return float(_variable("GOVBOT_WRITE_PAUSE") or usual)
    except ValueError:
        raise BadInput("GOVBOT_WRITE_PAUSE must be a number of seconds.") from None
