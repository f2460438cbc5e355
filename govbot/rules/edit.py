"""Changing fields and removing rules, touching no other line."""

import re
from collections.abc import Mapping

from govbot.rules.fields import Field
from govbot.rules.outdated import Renames, with_renames
from govbot.rules.outline import split_lines
from govbot.rules.parse import RuleFile, Section
from govbot.rules.rule import ArgumentValue
from govbot.rules.values import unquote
from govbot.text import UNFORMATTED_END, decode, encode_like, fence_for, line_ending, one_line

Changes = Mapping[str, ArgumentValue | None]  # new values by field; None drops the field

# What would not show as it was typed, or what a Markdown formatter would rewrite.
_MARKUP = re.compile(r"[<*\\]|!\[|\]\(|~~|^[`/]|\b_|_\b")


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
    return encode_like(data, "".join(lines))


def return_rule(data: bytes, parsed: RuleFile | None, old_data: bytes, old: RuleFile, slug: str) -> bytes:
    """The file with a rule of an older version, after the nearest rule that stood before it."""
    lines, ends = split_lines(decode(data)), {s.rule.slug: s.end for s in (parsed.sections if parsed else ())}
    number, section = next((n, one) for n, one in enumerate(old.sections) if one.rule.slug == slug)
    earlier = (ends[one.rule.slug] for one in reversed(old.sections[:number]) if one.rule.slug in ends)
    last = next((n for n, line in enumerate(lines) if line.strip() == UNFORMATTED_END), len(lines))
    at = next(earlier, parsed.sections[0].start if parsed and parsed.sections else last)
    ending, head, tail = line_ending(decode(data)), "".join(lines[:at]), "".join(lines[at:])
    text = "".join(
        line.rstrip("\r\n") + ending for line in split_lines(decode(old_data))[section.start : section.end]
    )
    return encode_like(
        data, with_blank_line(head, ending) + (with_blank_line(text, ending) if tail else text) + tail
    )


def with_blank_line(text: str, ending: str) -> str:
    """Text that ends in a blank line, so that a heading may follow it."""
    return text and text + ending * (2 - min(2, text[len(text.rstrip("\r\n")) :].count(ending)))


def requote(data: bytes, parsed: RuleFile, quotes: Mapping[str, tuple[str, str]]) -> bytes:
    """The file with the first words of each pair replaced by the second, in that rule's description."""
    lines = split_lines(decode(data))
    for section in (one for one in reversed(parsed.sections) if one.rule.slug in quotes):
        old, new = quotes[section.rule.slug]
        text = "".join(lines[section.start : section.end])
        if found := (re.search(r"(?m)^[ \t]*" + r"\s+".join(map(re.escape, old.split())), text)):
            words = new.replace("\n", line_ending(text))
            lines[section.start : section.end] = [text[: found.start()] + words + text[found.end() :]]
    return encode_like(data, "".join(lines))


def rename_in_words(data: bytes, parsed: RuleFile, renames: Mapping[str, Renames]) -> bytes:
    """The file with these paths corrected in each named rule's description."""
    lines = split_lines(decode(data))
    for section in (one for one in parsed.sections if one.rule.slug in renames):
        fields = {
            section.start + number for field in section.fields for number in range(field.line, field.end)
        }
        for number in set(range(section.start + 1, section.end)) - fields:
            lines[number] = with_renames(lines[number], renames[section.rule.slug])
    return encode_like(data, "".join(lines))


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


def _new_line(fields: tuple[Field, ...], last: Field, name: str, value: ArgumentValue) -> str:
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


def _like(field: Field, value: ArgumentValue) -> str:
    return _as_value(value, unquote(field.value) != field.value)


def _as_value(text: ArgumentValue, quoted: bool) -> str:
    """`text` on one line, in backticks where it could otherwise act as markup or read back changed."""
    if not isinstance(text, str):
        return ", ".join(_as_value(item, quoted or bool(re.search(r"[,;*_\[\"']", item))) for item in text)
    text = one_line(text)
    if not quoted and not _MARKUP.search(text):
        return text
    fence = fence_for(text)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def _ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]
