"""Telling a rule's `name: value` lines from its prose."""

import re
from typing import NamedTuple

from govbot.rules.outline import HeadedBlock
from govbot.rules.values import ARGUMENTS, READERS, SPELLINGS, is_readable, unquote

_BULLET = r"(?:(?:[-*+•–—◦▪‣·●]|\d{1,3}[.)])[ \t\xa0]+(?:\[[ xX]\] )?|[-•–](?=[A-Za-z]))"
_FIELD = re.compile(
    rf"(?P<lead>(?P<indent>[ \t]*)(?P<bullet>{_BULLET})?(?:\*\*|__|[*_`])?)"
    r"(?P<name>[A-Za-z](?:[A-Za-z0-9 _-]{0,38}[A-Za-z0-9])?)"
    r"(?P<joint>(?:\*\*|__|[*_`])[ \t]*:[ \t]*|[ \t]*:(?:\*\*|__|[*_`](?=\s))?[ \t]*)(?!//)"
)
_ITEM = re.compile(rf"(?P<indent>[ \t]*)(?P<bullet>{_BULLET})?")
_PROSE_LEADS = frozenset({"note", "why", "example", "examples", "important", "rationale", "warning", "tip"})


class Field(NamedTuple):
    """A field and how it was typed: its first line reads `lead + spelled + joint + value + tail`."""

    name: str
    value: str
    line: int
    end: int
    lead: str
    spelled: str
    joint: str
    tail: str
    bullet: str


def read_fields(block: HeadedBlock) -> list[Field]:
    """The block's fields, or none if it holds no known one."""
    candidates = _candidates(block)
    known = [field for field in candidates if field.name in READERS]
    if not known:
        return []
    bulleted = any(field.bullet for field in known)
    fields: list[Field] = []
    for group in _groups(block, candidates):
        anchored = any(field.name in READERS and bool(field.bullet) == bulleted for field in group)
        fields += (field for field in group if _is_field(field, anchored, bulleted))
    return fields


def _is_field(field: Field, anchored: bool, bulleted: bool) -> bool:
    same_style = bool(field.bullet) == bulleted
    if field.name in READERS:
        return same_style or is_readable(field.name, field.value)
    if field.name in ARGUMENTS:
        return same_style or (anchored and not _is_sentence(field))
    return anchored and same_style and not _is_sentence(field)


def _is_sentence(field: Field) -> bool:
    """Whether a line with a colon in it, such as `Note: ask first.`, is part of the description."""
    if field.name in _PROSE_LEADS and not field.bullet:
        return True
    long_name = len(field.spelled.split()) > 3
    ends_like_prose = field.spelled[0].isupper() and " " in field.value and field.value[-1] in ".!?"
    return long_name or ends_like_prose or not field.value


def _groups(block: HeadedBlock, candidates: list[Field]) -> list[list[Field]]:
    """Runs of candidates with no prose between them. A list may have blank lines between its items."""
    groups: list[list[Field]] = []
    for field in candidates:
        last = groups[-1][-1] if groups else None
        between = range(last.end, field.line) if last else range(0)
        gap = [block.lines[number] for number in between if number not in block.comments]
        if last and (not gap or (last.bullet and field.bullet and not "".join(gap).strip())):
            groups[-1].append(field)
        else:
            groups.append([field])
    return groups


def _candidates(block: HeadedBlock) -> list[Field]:
    found: list[Field] = []
    for number, line in enumerate(block.lines):
        hidden = number in block.code or number in block.comments
        if hidden or (found and number < found[-1].end) or not (match := _FIELD.match(line)):
            continue
        name = re.sub(r"[ _-]+", "_", match["name"].lower())
        name = SPELLINGS.get(name, name)
        rest = line[match.end() :]
        value = _without_comment(rest.rstrip())
        tail = rest[len(value) :]
        end = number + 1
        if name in READERS or name in ARGUMENTS:
            value, end = _continued(block, end, name, value, len(match["indent"]))
        bullet = (match["bullet"] or "").strip()
        found.append(
            Field(name, value, number, end, match["lead"], match["name"], match["joint"], tail, bullet)
        )
    return found


def _without_comment(value: str) -> str:
    start = value.rfind("<!--")
    in_backticks = unquote(value) != value or value.count("`", 0, max(start, 0)) % 2
    is_comment = start > 0 and value[start - 1] in " \t" and not in_backticks
    return value[:start].rstrip() if is_comment and "-->" not in value[start:-3] else value


def _continued(block: HeadedBlock, end: int, name: str, value: str, indent: int) -> tuple[str, int]:
    """A value with the nested list, or the wrapped lines, that follow it."""
    nested = not value
    parts = [value] if value else []
    while end < len(block.lines) and end not in block.code and end not in block.comments:
        line = block.lines[end]
        item = _ITEM.match(line)
        if not item or not line.strip() or len(item["indent"]) <= indent:
            break
        wrapped = name == "review_reason" or not parts or parts[-1].endswith(",")
        if not (nested if item["bullet"] else wrapped):
            break
        if item["bullet"] and parts:
            parts[-1] += ","
        parts.append(_without_comment(line[item.end() :].rstrip()))
        end += 1
    return " ".join(parts), end
