"""Changing fields and removing rules, touching no other line."""

import json
import re
from collections.abc import Mapping

from govbot.core.rulefile.fields import Field
from govbot.core.rulefile.outline import split_lines
from govbot.core.rulefile.parse import RuleFile, Section
from govbot.core.rulefile.values import unquote
from govbot.core.text import decode, one_line

Changes = Mapping[str, str | None]  # new values by field; None drops the field


def edit_rules(data: bytes, parsed: RuleFile, edits: Mapping[str, Changes | None]) -> bytes:
    """The file with each named rule's fields changed, or with None the rule removed."""
    lines = split_lines(decode(data))
    unended = bool(lines) and not _ending(lines[-1])
    if unended:
        lines[-1] += _ending(lines[0]) or "\n"
    for section in reversed(parsed.sections):
        if section.rule.slug not in edits:
            continue
        changes = edits[section.rule.slug]
        if changes is None:
            unended &= section.end < len(lines)
            del lines[section.start : section.end]
        else:
            lines[section.start : section.end] = _changed(
                lines[section.start : section.end], section, changes
            )
    if unended:
        lines[-1] = lines[-1].rstrip("\r\n")
    return "".join(lines).encode(json.detect_encoding(data))


def _changed(lines: list[str], section: Section, changes: Changes) -> list[str]:
    last = _last_of_first_run(section.fields)
    ending = _ending(lines[last.line])
    added = []
    for name, value in changes.items():
        field = section.field(name)
        if field:
            lines[field.line : field.end] = [""] * (field.end - field.line)
            if value is not None:
                joint = field.joint if field.value or field.joint[-1] == " " else f"{field.joint} "
                lines[field.line] = field.lead + field.spelled + joint + _like(field, value) + field.tail
        elif value is not None:
            added.append(_new_line(section.fields, last, name, value) + ending)
    lines[last.end - 1] += "".join(added)
    return lines


def _last_of_first_run(fields: tuple[Field, ...]) -> Field:
    last = fields[0]
    for field in fields[1:]:
        if field.line > last.end + 1:
            break
        last = field
    return last


def _new_line(fields: tuple[Field, ...], last: Field, name: str, value: str) -> str:
    model = next((field for field in fields if re.search(r"[ _-]", field.spelled)), last)
    separator = re.search(r"[ _-]", model.spelled)
    spelled = name.replace("_", separator[0] if separator else "_")
    if model.spelled.isupper():
        spelled = spelled.upper()
    elif model.spelled[0].isupper():
        spelled = spelled.title() if separator and model.spelled.istitle() else spelled.capitalize()
    joint = last.joint if last.value else f"{last.joint.rstrip()} "
    # Without bullets, two closing spaces are what keeps the lines apart when rendered.
    hard_break = "  " if any(field.tail.rstrip("\r\n") == "  " for field in fields) else ""
    quoted = all(unquote(field.value) != field.value for field in fields)
    return last.lead + spelled + joint + _as_value(value, quoted) + hard_break


def _like(field: Field, value: str) -> str:
    return _as_value(value, unquote(field.value) != field.value)


def _as_value(text: str, quoted: bool) -> str:
    """`text` on one line, in backticks where it could otherwise act as markup or read back changed."""
    text = one_line(text)
    if not quoted and not re.search(r"<|!\[|^[`*_/]", text):
        return text
    fence = "`" * (max(map(len, re.findall(r"`+", text)), default=0) + 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def _ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]
