"""The known fields, their other spellings, and how each value is read."""

import re
from collections.abc import Callable
from posixpath import normpath
from typing import Any

from govbot.builtin_checks import BUILT_IN_CHECKS, find_check
from govbot.builtin_checks.base import GLOBS
from govbot.dates import read_day
from govbot.errors import Unreadable
from govbot.rules.rule import SEVERITIES, Severity
from govbot.settings.file import read_owner
from govbot.settings.layout import is_prose
from govbot.text import did_you_mean, slugify

SPELLINGS = {
    "expires": "expires_at",
    "expires_on": "expires_at",
    "expiry": "expires_at",
    "expiry_date": "expires_at",
    "review_by": "expires_at",
    "added": "created_at",
    "created": "created_at",
    "created_on": "created_at",
    "reviewed": "reviewed_at",
    "reviewed_on": "reviewed_at",
    "alias": "aliases",
    "owners": "owner",
}

_EVERYDAY = ("language", "rule", "trigger")  # people's own notes, except where the rule's check reads them
ARGUMENTS = {
    name: one
    for check in BUILT_IN_CHECKS
    for name, one in find_check(check).arguments.items()
    if name not in _EVERYDAY
}


_SEVERITIES: dict[str, Severity] = {
    **dict.fromkeys(("block", "blocking", "error"), "block"),
    **dict.fromkeys(("warn", "warning"), "warn"),
    "info": "info",
}
_ANSWERS = {"yes": True, "true": True, "no": False, "false": False}
_CODE_SPAN = re.compile(r"(`+)(?!`)(.+?)(?<!`)\1(?!`)")
_LIST_ITEM = re.compile(r"(?:`[^`]*`|[^,])+")
_GLOB = re.compile(r"(?:`[^`]*`|\{[^{}]*\}|[^,;])+")
_QUOTED = re.compile(r"[\"'“‘](.+)[\"'”’]")
_IN_BRACKETS = re.compile(r"\[(.*)\]")
_CLASS = re.compile(r"\[[^\[\],]*\].*\]|\[\w*\]")  # as in `[id]/[tab]`


def unquote(value: str) -> str:
    """A value without the backticks around it."""
    span = _CODE_SPAN.match(value)
    if not span or span.end() != len(value):
        return value
    inner = span[2]
    return inner[1:-1] if inner.strip() and inner[0] == inner[-1] == " " else inner


def read_list(value: str) -> tuple[str, ...]:
    return tuple(unquote(item.strip()) for item in _LIST_ITEM.findall(value) if item.strip())


def read_glob_list(value: str) -> tuple[str, ...]:
    """Globs as people list them: with commas or semicolons, in quotes, or in YAML's brackets."""
    if (inner := _IN_BRACKETS.fullmatch(value)) and not _CLASS.fullmatch(value):
        value = inner[1]
    items = (item.strip() for item in _GLOB.findall(value))
    return tuple(_as_meant(item) for item in items if item)


def _as_meant(glob: str) -> str:
    if (bare := unquote(glob)) != glob:
        return bare
    quoted = _QUOTED.fullmatch(glob)
    return re.sub(r"\\([*_])", r"\1", quoted[1] if quoted else glob)  # as Markdown formatters escape them


def read_category(value: str) -> str:
    category = re.sub(r"[ -]+", "_", unquote(value).strip("* ").lower())
    return "definition_of_done" if category == "done" else category


def _word(value: str) -> str:
    """A one-word value, without its emphasis or a note in brackets."""
    return re.split(r" \(| [—–#-] ", value)[0].strip("`*_\"'. ").lower()


def _read_severity(value: str) -> Severity:
    if severity := _SEVERITIES.get(_word(value)):
        return severity
    raise Unreadable(
        f"{value!r} is not a severity", did_you_mean(_word(value), SEVERITIES) or "Write block, warn or info."
    )


def _read_answer(value: str) -> bool:
    if _word(value) not in _ANSWERS:
        raise Unreadable(f"{value!r} is neither yes nor no", "Write yes or no.")
    return _ANSWERS[_word(value)]


def _read_covers(value: str) -> str:
    if covers := {"part": "part", "partial": "part", "whole": "whole", "all": "whole"}.get(_word(value)):
        return covers
    raise Unreadable(f"{value!r} is neither part nor whole", "Write `covers: part`, or remove the line.")


def _read_check(value: str) -> str:
    built_in = re.sub(r"[ -]+", "_", _word(value)).replace("judgment", "judgement")
    return built_in if built_in in BUILT_IN_CHECKS else unquote(value)


def _read_names(value: str) -> tuple[str, ...]:
    # No slug or id holds a comma, so a whole list in one pair of backticks is still a list.
    return tuple(name.strip() for name in value.replace("`", "").lower().split(",") if name.strip())


def _read_stated_in(value: str) -> tuple[str, ...]:
    paths = tuple(dict.fromkeys(normpath(path.replace("\\", "/")) for path in read_list(value)))
    for path in paths:
        if (
            re.match(r"[/~]|\w:", path)
            or not path.isprintable()
            or {"..", ".git"} & set(path.lower().split("/"))
        ):
            raise Unreadable(
                f"stated_in names {path}, which is outside the repository", "Give a path from its root."
            )
        if not is_prose(path):
            raise Unreadable(
                f"stated_in names {path}, which is not Markdown or plain text", "Name an instruction file."
            )
    return paths


READERS: dict[str, Callable[[str], Any]] = {
    "stated_in": _read_stated_in,
    "category": read_category,
    "severity": _read_severity,
    "check": _read_check,
    "owner": read_owner,
    "created_at": read_day,
    "expires_at": read_day,
    "reviewed_at": read_day,
    "review_reason": unquote,
    "lowered_from": _read_severity,
    "deterrent": _read_answer,
    "covers": _read_covers,
    "aliases": lambda value: tuple(map(slugify, _read_names(value))),
    "reported_as": _read_names,
    "depends_on": read_glob_list,
}


def is_readable(name: str, value: str) -> bool:
    """Whether a line typed unlike the rule's other fields is a field all the same."""
    if name in ("check", "category"):
        return len(value.split()) == 1
    try:
        READERS[name](value)
    except Unreadable:
        return False
    return True


def list_reader(name: str) -> Callable[[str], tuple[str, ...]] | None:
    """How to read this argument, if it is a list."""
    kind = ARGUMENTS[name].kind if name in ARGUMENTS else None
    return read_glob_list if kind in GLOBS else read_list if kind == "commands" else None
