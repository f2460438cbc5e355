"""From markdown to the sections that are rules, with everything rule-like that is not one."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any, NamedTuple

from govbot.builtin_checks import BUILT_IN_CHECKS, find_check
from govbot.errors import Problem, Unreadable
from govbot.rules.fields import Field, read_fields
from govbot.rules.outline import HeadedBlock, outline
from govbot.rules.rule import Rule
from govbot.rules.values import ARGUMENTS, READERS, list_reader, read_category, unquote
from govbot.text import slugify

# Git cannot show an entry that was removed before it was committed, so `adopt` keeps this list.
OFFERED_NOTE = "<!-- govbot adopts an instruction only once, and knows it by these marks:"
OFFERED = re.compile(rf"{re.escape(OFFERED_NOTE)}([\s0-9a-f]*)-->")

_SLUG_END = re.compile(r": | — | \(")
_LOOSE_HEADING = re.compile(r"[\s>]*#{2,4}[ \t\xa0]*`?([\w-][\w -]{0,40})/[\w-]")
_RULER = re.compile(r"\s*(?:[-*_][ \t]*){3,}\s*")
_LINK_TARGET = re.compile(r" {0,3}\[[^\]]+\]: ")


class Section(NamedTuple):
    """A rule and its lines in the file, counted from 0. Its fields count theirs from `start`."""

    rule: Rule
    start: int
    end: int
    fields: tuple[Field, ...]
    faults: tuple[tuple[int, Unreadable], ...]

    def field(self, name: str) -> Field | None:
        return next((field for field in self.fields if field.name == name), None)


class RuleFile(NamedTuple):
    sections: list[Section]
    problems: list[Problem]
    offered: frozenset[str] = frozenset()


def parse(path: str, text: str, categories: frozenset[str]) -> RuleFile:
    return _parser_of(path)(text, categories)


@lru_cache(maxsize=5_000)
def _parser_of(path: str) -> Callable[[str, frozenset[str]], RuleFile]:
    """It remembers the file's last versions, since a commit or a review edits few of many rule files."""
    return lru_cache(maxsize=2)(partial(_parse, path))


def _parse(path: str, text: str, categories: frozenset[str]) -> RuleFile:
    blocks = list(outline(text))
    starts = [0, *accumulate(len(block.lines) for block in blocks)]
    is_rule = [2 <= block.level <= 4 and bool(_fields(block)) for block in blocks]
    sections = []
    problems: list[Problem] = []
    for index, block in enumerate(blocks):
        faults = _near_misses(block, is_rule[index], categories)
        if is_rule[index]:
            section = _section(tuple(blocks[index : _section_end(blocks, is_rule, index)]))
            faults += section.faults
            sections.append(Section(section.rule, starts[index], starts[index] + section.end, *section[3:]))
        problems += (fault.at(path, starts[index] + line + 1) for line, fault in faults)
    return RuleFile(sections, problems, frozenset(" ".join(OFFERED.findall(text)).split()))


@lru_cache(maxsize=20_000)
def _fields(block: HeadedBlock) -> tuple[Field, ...]:
    return tuple(read_fields(block))


def _section_end(blocks: list[HeadedBlock], is_rule: list[bool], index: int) -> int:
    """Deeper headings belong to a rule, up to one that is a rule or introduces one."""
    end = index + 1
    while end < len(blocks) and blocks[end].level > blocks[index].level and not is_rule[end]:
        end += 1
    while index + 1 < end < len(blocks) and blocks[end - 1].level < blocks[end].level:
        end -= 1
    return end


@lru_cache(maxsize=20_000)
def _section(blocks: tuple[HeadedBlock, ...]) -> Section:
    fields = _fields(blocks[0])
    lines = [(line, number in block.comments) for block in blocks for number, line in enumerate(block.lines)]
    # A closing comment or link target may serve the rest of the file, so it is not the rule's to take.
    end = len(lines)
    for number in range(len(lines) - 1, fields[-1].end - 1, -1):
        line, is_comment = lines[number]
        if is_comment or _LINK_TARGET.match(line):
            end = number
        elif line.strip():
            break
    taken = {0, *(number for field in fields for number in range(field.line, field.end))}
    prose = [line.rstrip() for n, (line, hidden) in enumerate(lines[:end]) if not hidden and n not in taken]
    while prose and (not prose[-1] or _RULER.fullmatch(prose[-1])):
        prose.pop()
    description = re.sub(r"\n{3,}", "\n\n", "\n".join(prose)).strip()
    values, faults = _values(fields)
    slug = slugify(_SLUG_END.split(blocks[0].title.replace("**", ""))[0])
    if not slug:
        faults.append((0, Unreadable("this rule has no name", "Put its slug in the heading.")))
    return Section(_rule(slug, values, description), 0, end, fields, tuple(faults))


def _values(fields: tuple[Field, ...]) -> tuple[dict[str, Any], list[tuple[int, Unreadable]]]:
    values: dict[str, Any] = {}
    faults = []
    for field in fields:
        try:
            if field.name in values and (field.name in READERS or field.name in ARGUMENTS):
                fix = "Remove one, or give the second rule a heading of its own."
                raise Unreadable(f"{field.name} is set twice in this rule", fix)
            if field.value:
                read = READERS.get(field.name) or list_reader(field.name) or unquote
                earlier = f"{values[field.name]}, " if field.name in values else ""
                values[field.name] = read(earlier + field.value)
        except Unreadable as fault:
            faults.append((field.line, fault))
    return values, faults


def _rule(slug: str, values: dict[str, Any], description: str) -> Rule:
    known = {name: value for name, value in values.items() if name in READERS}
    others = {name: value for name, value in sorted(values.items()) if name not in READERS}
    known.setdefault("category", read_category(slug.partition("/")[0]) if "/" in slug else None)
    known.setdefault("severity", "warn")
    known.setdefault("check", None)
    guards_harm = known["severity"] == "block" and known["category"] in ("forbidden", "approval")
    known.setdefault("deterrent", guards_harm)
    # A project's own check may read any field, so all of them count as its arguments.
    built_in = known["check"] in BUILT_IN_CHECKS
    read = ARGUMENTS.keys() | find_check(known["check"]).arguments
    notes = {name: value for name, value in others.items() if built_in and name not in read}
    arguments = {name: value for name, value in others.items() if name not in notes}
    return Rule(slug=slug, arguments=arguments, notes=notes, description=description, **known)


@lru_cache(maxsize=20_000)
def _near_misses(
    block: HeadedBlock, is_rule: bool, categories: frozenset[str]
) -> tuple[tuple[int, Unreadable], ...]:
    return tuple(_find_near_misses(block, is_rule, categories))


def _find_near_misses(
    block: HeadedBlock, is_rule: bool, categories: Collection[str]
) -> Iterator[tuple[int, Unreadable]]:
    prefix, slash, _ = slugify(block.title).partition("/")
    named_like_rule = bool(slash) and read_category(prefix) in categories
    stray = [field for field in _fields(block) if field.name in ("severity", "check") and not is_rule]
    if stray:
        fix = "Put it under a ##, ### or #### heading that names the rule."
        yield stray[0].line, Unreadable(f"this {stray[0].name} belongs to no rule", fix)
    elif named_like_rule and not is_rule:
        fix = "Add a line such as `- check: judgement`, or reword the heading."
        yield 0, Unreadable(f"{block.title!r} is named like a rule but has no fields", fix)
    for number, line in enumerate(block.lines):
        heading = _LOOSE_HEADING.match(line) if number or not block.level else None
        if not heading or read_category(heading[1]) not in categories:
            continue
        if block.unclosed is not None and number > block.unclosed:
            cause = "this code fence or comment is never closed, and hides the rules after it"
            yield block.unclosed, Unreadable(cause, "Close it.")
            return
        if number not in block.code and number not in block.comments:
            fix = "Start the line with ## and a space, after a blank line."
            yield number, Unreadable("this looks like a rule's heading, but markdown does not see one", fix)
