"""Splitting a prompt or an instruction file into single instructions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt

from govbot.instructions.gist import COMMENT
from govbot.rules.fields import read_fields
from govbot.rules.outline import outline

# Prompts indent their prose and wrap it in XML tags, so neither marks it as code.
_MARKDOWN = MarkdownIt("commonmark").disable(["code", "html_block", "inline", "lheading", "reference"])
_PROSE_FENCES = ("text", "txt", "markdown", "md", "prompt")
_LONGEST_LEAD_IN = 200

_NOT_WORDS = re.compile(r"`[^`\n]*`|\w{2,8}://\S+|</?[\w-]+>|(?<![\w./-])[\w-]*(?:[./][\w-]+)*\.[a-z]{1,5}\b")
_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)[.!?][*_\"'”)]{0,3}(?=\s)"
    # or a line with no full stop, unless the next one carries it on
    r"|(?<![,\s])(?<!\bthe)(?<!\ba)(?<!\bto)(?<!\bof)(?=[ \t]*\n\s*(?:[A-Z][a-z]|\|))"
)


class Instruction(NamedTuple):
    line: int
    text: str
    lead_in: str = ""  # "Escalate when:", for the items of the list below it


def prose(text: str) -> str:
    """The text at the same length, with code, links, tags and file names blanked out."""
    return _NOT_WORDS.sub(lambda match: " " * len(match[0]), text).replace("_", " ")


def without_fields(rule_file: str) -> str:
    """Its lines, with the fields left empty, and the entries that only quote an instruction file."""
    lines: list[str] = []
    for block in outline(rule_file):
        fields = read_fields(block)
        hidden = {number for field in fields for number in range(field.line, field.end)}
        is_quote = any(field.name == "stated_in" for field in fields)
        lines += ("\n" if is_quote or number in hidden else line for number, line in enumerate(block.lines))
    return "".join(lines)


def instructions(text: str) -> Iterator[Instruction]:
    text = re.sub(r"\r\n?", "\n", text)
    return _blocks(COMMENT.sub(lambda match: "\n" * match[0].count("\n"), text), 1)


def _blocks(text: str, first_line: int) -> Iterator[Instruction]:
    lead_ins, last = [""], ""
    for token in _MARKDOWN.parse(text):
        line = first_line + (token.map[0] if token.map else 0)
        if token.type.endswith("list_open"):
            lead_ins.append(last if len(last) <= _LONGEST_LEAD_IN and last.rstrip("*_").endswith(":") else "")
        elif token.type.endswith("list_close"):
            lead_ins.pop()
            last = ""
        elif token.type == "fence" and token.info.strip() in _PROSE_FENCES and first_line == 1:
            yield from _blocks(token.content, line + 1)
        elif token.type == "inline":
            lead_in = lead_ins[-1]
            for offset, last in _sentences(token.content):
                yield Instruction(line + offset, last, lead_in)
                lead_in = ""


def _sentences(paragraph: str) -> Iterator[tuple[int, str]]:
    start = line = 0
    for end in (*(match.end() for match in _END.finditer(paragraph)), len(paragraph)):
        piece = paragraph[start:end]
        if words := piece.split():
            yield line + piece[: piece.index(words[0])].count("\n"), " ".join(words)
        start, line = end, line + piece.count("\n")
