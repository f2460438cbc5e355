"""Whose credentials git is given, for the commands that need git alone."""

from urllib.parse import urlsplit

from govbot.forge.access import forge_access, in_ci
from govbot.git.command import Git
from govbot.git.remote import parse_remote
lazy from govbot.forge.client import Client


def authorised(git: Git) -> Git:
    """With the token or the App that was set for govbot, or else with the user's own login."""
    url = git.origin_url() or ""
    remote = parse_remote(url)
    access = forge_access(remote)
    if (
        not access
        or not access.has_credentials
        or (access.is_ambient and not in_ci() and _has_login(git, url))
    ):
        return git
    if access.token:
        return Git(git.folder, access.git_environment(access.token))
    return Git(git.folder, Client(access, remote.name).git_environment()) if remote else git


def _has_login(git: Git, url: str) -> bool:
    keys = ("credential.helper", "http.extraHeader", "core.askPass")
    return bool(urlsplit(url).password) or any(
        git.answer("config", "--get-urlmatch", key, url) for key in keys
    )
