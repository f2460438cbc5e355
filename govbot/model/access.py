"""How to reach a forge."""

import os
from base64 import b64encode
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit


@dataclass(frozen=True)
class ForgeAccess:
    kind: Literal["github", "gitea"]
    api_url: str
    token: str = field(default="", repr=False)
    app_id: str = ""
    app_key: str = field(default="", repr=False)
    login: str = ""
    write_pause: float = 0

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
