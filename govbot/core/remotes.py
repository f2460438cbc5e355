"""The host and name in a git remote's address."""

import re
from typing import NamedTuple

_ADDRESS = re.compile(
    r"(?:(?P<scheme>https?|ssh|git)://(?:[^/]*@)?(?P<host>[^/]+)/|(?:[^/:@]+@)?(?P<ssh_host>[^/:]{2,}):(?!//))"
    r"(?:.*/)?(?P<name>[^/]+/[^/]+?)(?:\.git)?/*"
)


class Remote(NamedTuple):
    scheme: str
    host: str  # with its port, if it has one
    name: str


def parse_remote(url: str | None) -> Remote | None:
    """None for a folder on this machine, which has no owner or host."""
    match = _ADDRESS.fullmatch(url or "")
    if not match:
        return None
    return Remote(match["scheme"] or "ssh", (match["host"] or match["ssh_host"]).lower(), match["name"])
