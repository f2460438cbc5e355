"""Splitting markdown at its headings, and finding the lines that hold no rules."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

lazy from markdown_it import MarkdownIt

# An underline below a description is a ruler to the person who typed it, not a heading.
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_BEFORE_HEADING = re.compile(r"(?<=[\r\n])(?=#{1,6}[ \t])")
_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n(?=[\w\"'-])(?:(?!##).*\n)*?(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)")
# Most entries hold nothing that could start a fence, a comment or another heading, and need no parser.
_PLAIN = re.compile(r"(#{1,6}) ([\w./-]+)\r?\n(?:[^#<`~]++|`(?!``)|~(?!~~))*+")
_PROBE = "\n# probe\n"


class HeadedBlock(NamedTuple):
    """A heading and its own lines, or with level 0 what precedes the first. Numbers index `lines`."""

    level: int
    title: str
    lines: tuple[str, ...]
    code: frozenset[int] = frozenset()
    comments: frozenset[int] = frozenset()
    unclosed: int | None = None  # where a fence or comment opens that runs to the end of the file


def split_lines(text: str) -> list[str]:
    """Lines with their endings. `str.splitlines` also splits at characters that markdown does not."""
    return _LINE.findall(text)


def outline(text: str) -> Iterator[HeadedBlock]:
    """Every line of `text`, in order.

    It is parsed a heading at a time and remembered, so a commit costs only the sections it changed.
    """
    if front_matter := _FRONT_MATTER.match(text):
        lines = tuple(split_lines(front_matter[0]))
        yield HeadedBlock(0, "", lines, comments=frozenset(range(len(lines))))
        text = text[front_matter.end() :]
    for piece in split_at_headings(text, lambda piece: _blocks(piece)[-1].unclosed is not None):
        yield from _blocks(piece)


def split_at_headings(text: str, is_open: Callable[[str], bool]) -> Iterator[str]:
    """Pieces that markdown reads alike on their own. One `is_open` if it would swallow the next heading."""
    pieces, start = _BEFORE_HEADING.split(text), 0
    while start < len(pieces):
        size = 1
        while start + size < len(pieces) and is_open("".join(pieces[start : start + size])):
            size *= 2
        yield "".join(pieces[start : start + size])
        start += size


@lru_cache(maxsize=20_000)
def _blocks(text: str) -> tuple[HeadedBlock, ...]:
    if plain := _PLAIN.fullmatch(text):
        return (HeadedBlock(len(plain[1]), plain[2], tuple(split_lines(text))),)
    return _parsed(text)


def _parsed(text: str) -> tuple[HeadedBlock, ...]:
    lines = split_lines(text)
    headings = {0: (0, "")}
    code: set[int] = set()
    comments: set[int] = set()
    unclosed = None
    tokens = _markdown().parse(text + _PROBE)
    probe = len(split_lines(text + _PROBE)) - 1
    for index, token in enumerate(tokens):
        first, end = token.map or (0, 0)
        if token.type == "heading_open" and first < len(lines) and lines[first].lstrip().startswith("#"):
            headings[first] = (int(token.tag[1]), tokens[index + 1].content)
        elif token.type == "fence":
            code.update(range(first, end))
        elif token.type == "html_block" and token.content.lstrip().startswith("<!--"):
            comments.update(range(first, end))
        elif token.type == "inline" and "<!--" in token.content:
            comments.update(_inside_comment(token.content, first))
        if token.type in ("fence", "html_block") and first < len(lines) and end > probe:
            unclosed = first if token.type == "fence" or first in comments else None
    starts = sorted(headings)
    return tuple(
        HeadedBlock(
            *headings[first],
            tuple(lines[first:end]),
            frozenset(n - first for n in range(first, end) if n in code),
            frozenset(n - first for n in range(first, end) if n in comments),
            unclosed - first if unclosed is not None and first <= unclosed < end else None,
        )
        for first, end in zip(starts, [*starts[1:], len(lines)], strict=True)
    )


def _inside_comment(paragraph: str, first: int) -> Iterator[int]:
    """The further lines of comments that open in the middle of one."""
    inside = False
    for number, line in enumerate(paragraph.split("\n"), first):
        if inside:
            yield number
        if "-->" in paragraph and ("<!--" in line or "-->" in line):
            inside = line.rfind("<!--") > line.rfind("-->")


@cache
def _markdown() -> MarkdownIt:
    return MarkdownIt("commonmark").disable(["lheading", "inline", "text_join", "reference"])
