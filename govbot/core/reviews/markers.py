"""What govbot hides in its own bodies and comments, and how it names and seals its branches."""

import re
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from hashlib import sha256
from typing import TypeVar

import msgspec

from govbot.model.review import Marker, Thread

T = TypeVar("T")

REVIEW_BRANCHES = "govbot/review/"
PRUNE_BRANCHES = "govbot/prune/"

_HIDDEN = re.compile(r"^<!-- govbot:([A-Za-z0-9+/=]+) -->\s*$", re.MULTILINE)
_SEAL = re.compile(r"^Govbot-Seal: (\w+)$", re.MULTILINE)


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


def _reveal(body: str, shape: type[T]) -> T | None:
    # The last one counts, since a rule's text is quoted above it and could hold a look-alike.
    for packed in _HIDDEN.findall(body)[-1:]:
        try:
            return msgspec.json.decode(zlib.decompressobj().decompress(b64decode(packed), 2**20), type=shape)
        except (ValueError, zlib.error, msgspec.DecodeError):
            break
    return None


def digest(slug: str) -> str:
    return sha256(slug.encode()).hexdigest()[:10]


def branch_names(owner: str | None) -> Iterator[str]:
    """The owner's branch, then others to try where a person's work is in the way."""
    name = re.sub(r"[^a-z0-9_-]", "_", owner[1:].lower().replace("/", "--"))[:100] if owner else "_unowned"
    yield REVIEW_BRANCHES + name
    yield from (f"{REVIEW_BRANCHES}{name}.{number}" for number in range(2, 10_000))


def seal(message: str, changed_lines: Iterable[bytes]) -> str:
    """Identifies a commit by what it says and changes, so it survives a rebase or a merge of the base."""
    text = _SEAL.sub("", message).strip().encode()
    return sha256(b"\n".join([text, *sorted(changed_lines)])).hexdigest()[:20]


def sealed(message: str, its_seal: str) -> str:
    return f"{message}Govbot-Seal: {its_seal}\n"


def read_seal(message: str) -> str:
    return "".join(_SEAL.findall(message)[-1:])
