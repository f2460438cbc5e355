"""What a workflow gives pipx in order to install govbot, and whether a runner could fetch it."""

import re
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import msgspec

from govbot.errors import BadInput
from govbot.git.command import Git


class Package(NamedTuple):
    spec: str
    obstacle: str | None = None  # why a runner could not install it


class _Commit(msgspec.Struct):
    vcs: str
    commit_id: str


class _DirectUrl(msgspec.Struct):
    """An installer's record of where a package came from, as in PEP 610."""

    url: str
    vcs_info: _Commit | None = None
    subdirectory: str = ""


_NAME_BEFORE_URL = re.compile(r"^[\w.-]+(?:\[[\w, -]*\])?\s*@\s*(?=[\w+]+://)")
_SHORT_SSH = re.compile(r"((?:[^/:@]+@)?[^/:]{2,}):(?!//)/?(.*)")
# `github.com-work` is the usual alias for a second account's key.
_GITHUB_BY_SSH = re.compile(r"^ssh://(?:git@)?(?:ssh\.)?github\.com(?:-[\w-]+)?(?::\d+)?/")
# The user `git` is part of an SSH address. Any other user, or a query, may be a token.
_CREDENTIALS = re.compile(r"(?<=://)(?!git@[^/@]*/)[^/]*@|\?[^#]*")


def named_package(spec: str) -> Package:
    """The package that someone asked for, unless it is unsafe to commit."""
    spec = spec.strip()
    address = _NAME_BEFORE_URL.sub("", spec)
    if _CREDENTIALS.search(address):
        raise BadInput("--package is written into the workflows, so it must hold no credentials or query.")
    if "${{" in spec or not spec.isprintable():
        raise BadInput("--package must be one line of plain text, with no ${{ expression }}.")
    if not re.match(r"[\w+]+://|\.{0,2}/", address):
        raise BadInput(
            "--package takes a URL, such as git+https://HOST/OWNER/govbot@COMMIT, or a path that starts with "
            "./ or /. govbot is on no package index, so a name would install someone else's package."
        )
    return Package(spec, _obstacle(address))


def installed_package() -> Package:
    """The govbot that is running, by the record that its installer left."""
    records = (found.read_text("direct_url.json") for found in distributions(name="govbot"))
    return recorded_package(next(filter(None, records), None))


def recorded_package(record: str | None) -> Package:
    if not record:
        return Package("", "this govbot has no record of where it was installed from")
    source = msgspec.json.decode(record, type=_DirectUrl)
    commit = source.vcs_info
    if source.url.startswith("file:"):
        folder = Path(unquote(urlsplit(source.url).path), source.subdirectory)
        if from_origin := _origin_of(folder, commit.commit_id if commit else "HEAD"):
            return from_origin
        if not commit:
            return _package(str(folder), "")  # pipx takes a path, and no file: URL
    if commit:
        return _package(f"{commit.vcs}+{_git_url(source.url)}@{commit.commit_id}", source.subdirectory)
    return _package(source.url, source.subdirectory)


def _origin_of(folder: Path, revision: str) -> Package | None:
    """The same commit at the origin of a local clone, if the folder is in one that has an origin."""
    if not folder.is_dir():
        return None
    git = Git(folder)
    origin, commit = git.origin_url(), git.commit_of(revision)
    # A folder that was only unpacked inside some other repository is no part of it.
    if not origin or not commit or git.answer("cat-file", "-e", f"{commit}:./pyproject.toml") is None:
        return None
    package = _package(f"git+{_git_url(origin)}@{commit}", git.text("rev-parse", "--show-prefix").rstrip("/"))
    if package.obstacle or git.text("for-each-ref", "--contains", commit, "refs/remotes/origin"):
        return package
    return package._replace(obstacle="that commit has not been pushed")


def _git_url(remote: str) -> str:
    """A git remote as pip takes it. A runner has no SSH key, so GitHub is reached by HTTPS."""
    if short := _SHORT_SSH.fullmatch(remote):
        remote = f"ssh://{short[1]}/{short[2]}"
    url = _CREDENTIALS.sub("", remote if "://" in remote else f"file://{remote}")
    return _GITHUB_BY_SSH.sub("https://github.com/", url)


def _package(url: str, subdirectory: str) -> Package:
    spec = _CREDENTIALS.sub("", url) + (f"#subdirectory={subdirectory}" if subdirectory else "")
    return Package(spec, _obstacle(spec))


def _obstacle(address: str) -> str | None:
    if re.match(r"\.\./|/|(\w+\+)?file:|[\w+]+://(localhost|127\.[\d.]+|\[::1\])[:/]", address):
        return "it is on this machine"
    if re.match(r"(\w+\+)?ssh:", address):
        return "it needs an SSH key"
    return None
