"""The pull requests and issues that govbot opened, and what it hides in them."""

import re
import zlib
from base64 import b64decode, b64encode
from datetime import date
from typing import Literal

import msgspec
from msgspec import Struct

from govbot.forge.pages import Pages

Asked = Literal["owner", "mentioned", "fallback", "nobody"]


class Marker(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Hidden in a body that govbot wrote, so that nothing it must remember depends on the database."""

    kind: Literal["review", "prune", "decision", "issue"]
    branch: str = ""
    owner: str | None = None
    seal: str = ""  # of the commit that the body describes
    rules: dict[str, Literal["keep", "lower", "delete", "restore"]] = {}  # by the slug's digest
    asked: Asked | None = None
    closed: bool = False  # by govbot, so that the closing is not taken for a person's answer


class Comment(Struct, frozen=True):
    id: int  # a review's is negative, since Gitea numbers reviews and comments alike
    author: str
    body: str
    edited: bool


class Thread(Struct, kw_only=True):
    """A pull request or issue that govbot's account opened."""

    number: int
    author: str
    url: str
    title: str
    body: str
    marker: Marker | None
    is_pull: bool
    created: date
    closed: date | None
    merged: bool
    stamp: str  # changes with any activity
    comments: list[Comment] = []
    approved: bool = False


class ForgeView(Struct, kw_only=True):
    bot: str
    name: str
    default_branch: str
    has_issues: bool
    archived: bool
    threads: list[Thread]
    pages: Pages | None = None
    former: tuple[str, ...] = ()  # the accounts that govbot wrote as before, whose threads are its own too
    latest: str = ""  # the time of the newest activity
    etag: str = ""


_HIDDEN = re.compile(r"^<!-- govbot:([A-Za-z0-9+/=]+) -->\s*$", re.MULTILINE)


def hide(text: str, value: object) -> str:
    return f"{text}\n\n<!-- govbot:{b64encode(zlib.compress(msgspec.json.encode(value))).decode()} -->"


def visible(body: str) -> str:
    hidden = list(_HIDDEN.finditer(body))
    return (body[: hidden[-1].start()] + body[hidden[-1].end() :] if hidden else body).strip()


def read_marker(body: str) -> Marker | None:
    return _reveal(body, Marker)


def said(thread: Thread, bot: str) -> set[str]:
    """The keys of the notices that govbot has already made there."""
    own = (comment.body for comment in thread.comments if comment.author.lower() == bot.lower())
    return {key for body in own for key in _reveal(body, list[str]) or ()}


def is_notice(body: str) -> bool:
    return _reveal(body, list[str]) is not None


def _reveal[T](body: str, shape: type[T]) -> T | None:
    # The last one counts, since a rule's text is quoted above it and could hold a look-alike.
    for packed in _HIDDEN.findall(body)[-1:]:
        try:
            return msgspec.json.decode(zlib.decompressobj().decompress(b64decode(packed), 2**20), type=shape)
        except ValueError, zlib.error, msgspec.DecodeError:
            break
    return None
