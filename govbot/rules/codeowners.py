"""CODEOWNERS, as GitHub and Gitea each read it. Both pass over a line that they cannot read."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from pydantic_core import SchemaError, SchemaValidator, core_schema

from govbot.settings.layout import GITEA_CODEOWNERS, GITHUB_CODEOWNERS, Files
from govbot.text import decode

_GITHUB_MAX_BYTES = 3 * 2**20
_GITHUB_WORD = re.compile(r"(?:\\.|\S)+")
_HANDLE = re.compile(r"@[\w.-]+(?:/[\w.-]+)?")
_EMAIL = re.compile(r"[^@]+@[^@]+")
_GLOB_PART = re.compile(r"(?<![^/])\*\*/|\*+|\\?.")
_WILDCARDS = {"**/": "(?:.*/)?", "*": "[^/]*", "?": "[^/]"}
_GITEA_WORD = re.compile(r"(?:\\.|[^\s\\#])+|#")


class OwnerLine(NamedTuple):
    matches: Callable[[str], bool]
    owner: str  # the first whom a forge can ask for a review, if any
    is_catch_all: bool


def owner_lines(files: Files, forge: str) -> list[OwnerLine]:
    """The line that wins comes first. Where the forge is not known, the file's place tells."""
    for_github, for_gitea = (
        next((files[path] for path in places if path in files), None)
        for places in (GITHUB_CODEOWNERS, GITEA_CODEOWNERS)
    )
    if forge == "gitea" or (forge != "github" and for_github is None):
        # Gitea asks the owners of every line that matches, so a catch-all hides no other.
        lines = list(_gitea_lines(decode(for_gitea or b"")))[::-1]
        return sorted(lines, key=lambda line: line.is_catch_all)
    if not for_github or len(for_github) >= _GITHUB_MAX_BYTES:
        return []
    return list(_github_lines(decode(for_github)))[::-1]


def _github_lines(text: str) -> Iterator[OwnerLine]:
    for line in text.splitlines():
        glob, *owners = _GITHUB_WORD.findall(re.split(r"(?:^|\s)#", line)[0]) or ["!"]
        has_bracket = not {"[", "]"}.isdisjoint(_GLOB_PART.findall(glob))  # it must be escaped
        are_owners = all(_HANDLE.fullmatch(one) or _EMAIL.fullmatch(one) for one in owners)
        if are_owners and not has_bracket and not glob.startswith("!"):
            owner = next(filter(_HANDLE.fullmatch, owners), "")
            is_catch_all = glob in ("*", "**", "/", "/**", "**/*", "/**/*")
            with suppress(SchemaError):
                yield OwnerLine(_matcher("" if is_catch_all else _as_regex(glob)), owner, is_catch_all)


def _as_regex(glob: str) -> str:
    """As in .gitignore, but that `docs/*` leaves out the folders in docs."""
    start = "^" if "/" in glob.rstrip("/") else "(?:^|/)"
    end = "/" if glob.endswith("/") else "$" if glob.endswith("/*") else "(?:/|$)"
    parts = (re.sub(r"^\*+$", "*", part) for part in _GLOB_PART.findall(glob.strip("/")))
    return start + "".join(_WILDCARDS.get(part) or re.escape(part[-1]) for part in parts) + end


def _gitea_lines(text: str) -> Iterator[OwnerLine]:
    for line in text.splitlines():
        words = [*_GITEA_WORD.findall(line), "#"]
        pattern, *names = [re.sub(r"\\(.)", r"\1", word) for word in words[: words.index("#")]] or [""]
        if owner := next(filter(_HANDLE.fullmatch, (f"@{name.removeprefix('@')}" for name in names)), ""):
            with suppress(SchemaError):
                matches = _matcher(f"^{pattern.removeprefix('!')}$", is_negated=pattern.startswith("!"))
                yield OwnerLine(matches, owner, pattern.strip("^$") in ("*", ".*", ".+"))


def _matcher(pattern: str, is_negated: bool = False) -> Callable[[str], bool]:
    """Rust's engine has Go's syntax and never backtracks, so no repository's pattern can stall a fleet."""
    validator = SchemaValidator(core_schema.str_schema(pattern=pattern, regex_engine="rust-regex"))
    return lambda path: validator.isinstance_python(path) != is_negated
