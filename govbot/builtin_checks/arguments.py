"""Reading the arguments of a check."""

import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from itertools import groupby
from math import prod
from posixpath import normpath
from typing import Any

lazy from pathspec import lookup_pattern

from govbot.builtin_checks.base import ArgumentKind, composed
from govbot.builtin_checks.events import Globs, Occasion, Pattern
from govbot.builtin_checks.languages import read_languages
from govbot.errors import Unreadable

_DURATION = re.compile(r"(\d{1,9}(?:\.\d+)?) ?([a-z]*)")
_UNITS = {
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3_600),
    **dict.fromkeys(("d", "day", "days"), 86_400),
    **dict.fromkeys(("w", "week", "weeks"), 604_800),
}
_ON: tuple[Occasion, ...] = ("start", "command", "edit", "stop", "check")
_CHOICE = re.compile(r"(?<![\\$])\{([^{}]*,[^{}]*)\}")
_BRACKETS = re.compile(r"(?<!\\)\[.*\]")
_MOST_CHOICES = 256
_REMEMBERED = 8_192  # each argument is read to lint it, and again to judge by it
_INNER_STAR = r"\[\^/\]\*((?:\\[^/]|\[\^/\](?!\*)|\w)+)(?=\[\^/\]\*)"
_SHELL_OPERATORS = frozenset({"&&", "||", "|", ";", "&", ">", ">>", "<", "2>&1"})


@lru_cache(maxsize=_REMEMBERED)
def read_pattern(source: str) -> Pattern:
    try:
        ignores_case = bool(re.compile(source).flags & re.IGNORECASE)
    except (re.error, OverflowError, RecursionError) as error:
        fix = "Put \\ before characters such as ( [ * + ? that stand for themselves."
        raise Unreadable(f"is not a regular expression: {error}", fix) from None
    try:
        literals = _required_texts(import_module("re._parser").parse(source))
    except ImportError, AttributeError, TypeError, ValueError:
        literals = [""]  # the parser is private to `re`, and without it every line is searched
    if ignores_case:
        literals = [text.lower() if text.isascii() else "" for text in literals]
    return Pattern(source, tuple(literals), ignores_case)


def _required_texts(parts: Any) -> list[str]:
    """The most telling run of plain characters outside any repeat, or one for each side of a `|`."""
    found = [[""]]
    for kind, run in groupby(parts, key=lambda part: part[0]):
        values = [value for _, value in run]
        if str(kind) == "LITERAL":
            found.append(["".join(map(chr, values))])
        elif str(kind) == "SUBPATTERN":
            found += (_required_texts(inner) for _, flags, _, inner in values if not flags)
        elif str(kind) == "BRANCH":
            found += ([text for side in sides for text in _required_texts(side)] for _, sides in values)
    return max(found, key=lambda texts: min(map(len, texts)))


def read_globs(globs: tuple[str, ...]) -> Globs:
    return tuple(_read_glob(one) for glob in globs for one in _spellings(glob))


def _spellings(glob: str) -> list[str]:
    """Each choice in braces. And `app/[id]/` may be a folder of that name, as web frameworks have them."""
    spellings = [glob]
    while any(map(_CHOICE.search, spellings)):
        if len(spellings) > _MOST_CHOICES:
            raise Unreadable(f"holds {glob}, which has too many choices in braces", "Split it.")
        spellings = [
            one[: found.start()] + choice.strip() + one[found.end() :] if found else one
            for one in spellings
            for found in [_CHOICE.search(one)]
            for choice in (found[1].split(",") if found else [""])
        ]
    plain = (re.sub(r"(?<!\\)[][]", r"\\\g<0>", one) for one in spellings if _BRACKETS.search(one))
    return [*spellings, *plain]


def pathspecs(globs: tuple[str, ...]) -> list[str]:
    """What git's log must look at to see every file that the globs match."""
    specs: list[str] = []
    with suppress(Unreadable):
        for glob in (one for each in globs if read_globs((each,))[0][1] for one in _spellings(each)):
            start = "" if "/" in glob.rstrip("/") else "**/"
            specs += (f":(glob){start}{glob.strip('/')}{below}" for below in ("", "/**"))
    return specs


@lru_cache(maxsize=_REMEMBERED)
def _read_glob(glob: str) -> tuple[Pattern, bool]:
    if {".", ".."} & set(glob.lstrip("!").split("/")):
        raise Unreadable(f"holds {glob}, which can match no file", "Write it from the root, with no . or ..")
    # git ignores all that is below a folder which `a/*` matches. pathspec does so only for `a/**`.
    deep = glob + "*" * (glob.endswith("/*") and not glob.startswith("!"))
    try:
        read = lookup_pattern("gitignore")(composed(deep))
    except ValueError, re.error:
        read = None
    if read is None or read.include is None:
        raise Unreadable(f"holds {glob}, which is not a glob", "Write it as in .gitignore.")
    source = read.regex.pattern  # type: ignore[attr-defined]
    # Each star but a name's last takes the first place that fits, or ten of them would try for years.
    source = re.sub(_INNER_STAR, r"(?>[^/]*?\1)", re.sub(r"(?:\[\^/\]\*)+", "[^/]*", source))
    return read_pattern(f"(?s){source}"), read.include


def read_seconds(text: str) -> float:
    match = _DURATION.fullmatch(text.strip().lower())
    if not match or match[2] not in _UNITS or not float(match[1]):
        raise Unreadable(f"is {text!r}, which is no length of time", "Write it like 90s, 10m, 24h or 7d.")
    return float(match[1]) * _UNITS[match[2]]


def read_argv(text: str) -> list[str]:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise Unreadable(f"is not a command: {str(error).lower()}", "Check its quotes.") from None
    if not words or _SHELL_OPERATORS.intersection(words) or re.match(r"\w+=", words[0]):
        raise Unreadable("needs a shell, and is run without one", "Move it to a script, or use sh -c '…'.")
    return words


def read_commands(commands: tuple[str, ...]) -> tuple[str, ...]:
    for text in commands:
        choices = prod(word.count("|") + 1 for word in text.split())
        if (
            re.search(r"[\"'`$;&<>\\^]|(?:^|\s)\||\|(?:\s|$)", text)
            or not text.strip()
            or choices > _MOST_CHOICES
        ):
            raise Unreadable(
                f"holds {text}, which is not one plain command",
                "Put commas between commands and leave out quotes, or use `pattern`.",
            )
    return commands


def read_path(text: str) -> str:
    path = normpath(text.replace("\\", "/"))
    if path.startswith("/") or ".." in path.split("/") or "\0" in path:
        raise Unreadable(f"is {text}, which is outside the repository", "Give a path from its root.")
    return path


def read_occasions(text: str) -> list[Occasion]:
    names = text.replace(",", " ").lower().split()
    if not names or not set(names) <= set(_ON):
        raise Unreadable(f"is {text!r}", f"List some of {', '.join(_ON)}.")
    return [occasion for occasion in _ON if occasion in names]


READERS: dict[ArgumentKind, Callable[[Any], object]] = {
    "globs": read_globs,
    "scope": read_globs,
    "pattern": read_pattern,
    "path": read_path,
    "command": read_argv,
    "commands": read_commands,
    "timeout": read_seconds,
    "age": read_seconds,
    "occasions": read_occasions,
    "policy": str,
    "language": read_languages,
    "snippet": str,
    "rule file": read_path,
}
