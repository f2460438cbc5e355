"""An instruction file as a row of blocks, and which of them another tool writes."""

import re
import textwrap
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal, NamedTuple

lazy from markdown_it import MarkdownIt

from govbot.errors import Unreadable
from govbot.instructions.scope import FRONT_MATTER
from govbot.instructions.sentences import is_stem, plain
from govbot.rules.outline import split_at_headings, split_lines
from govbot.text import decode, line_ending

MAX_BYTES = 2**20  # far more than an agent will read

Kind = Literal["front matter", "heading", "lead-in", "item", "step", "paragraph", "tag", "ruler", "other"]
LISTED: tuple[Kind, ...] = ("item", "step")

BULLET = re.compile(r"[ \t]*(?:[-*+]|\d+[.)])(?:[ \t]+|$)")
TAG = re.compile(r" ?<(/?)([A-Za-z][\w:.-]*)(?:\s[^<>]*)?(?<!/)>\s*")

_KINDS: dict[str, Kind] = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "blockquote_open": "paragraph",
    "hr": "ruler",
}
_LINK_TARGET = re.compile(r"\[[^\]]+\]: \S+(?:\s|$)")
_PROBE = "# next"
_LABEL = re.compile(r"\*\*[^*.\n]+\*\*")


class NotProse(Unreadable):
    """A file that could not be an instruction file, however it was edited."""


class Block(NamedTuple):
    kind: Kind
    start: int  # lines, counted from 0
    end: int
    words: str
    level: int = 0  # of a heading
    parent: int | None = None  # the heading or lead-in that it stands under


class Document:
    def __init__(self, text: str) -> None:
        self.text = text
        self.ending = line_ending(text)
        self.lines = split_lines(text)
        # Text copied from a web page may have no-break spaces, which markdown does not allow after a bullet.
        as_read = [line.rstrip("\r\n").replace("\xa0", " ") for line in self.lines]
        self.blocks = _with_parents(_blocks(text, as_read))

    def source(self, first: int, last: int) -> str:
        """These blocks as they are in the file."""
        return "".join(self.lines[self.blocks[first].start : self.blocks[last].end])

    def gap(self, index: int) -> str:
        """The blank lines before a block, or with the index after the last, those that end the file."""
        start = self.blocks[index - 1].end if index else 0
        return "".join(self.lines[start : self.blocks[index].start if index < len(self.blocks) else None])

    def above(self, index: int) -> list[int]:
        """The lead-in and headings over a block, the nearest first."""
        parent = self.blocks[index].parent
        return [] if parent is None else [parent, *self.above(parent)]

    @property
    def title(self) -> int | None:
        """The heading that names the whole file, and is no section of it."""
        first = [index for index, block in enumerate(self.blocks) if block.kind == "heading"][:1]
        top = [index for index, block in enumerate(self.blocks) if block.level == 1]
        return top[0] if top and top == first and not is_stem(self.blocks[top[0]].words) else None


def read_text(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise NotProse(f"it is over {MAX_BYTES >> 20} MB", "Split it.")
    if "\0" in (text := decode(data)):
        raise NotProse("it is not text", "Name a Markdown or plain-text file.")
    return text


def _blocks(text: str, lines: list[str]) -> list[Block]:
    front_matter = FRONT_MATTER.match(text)
    body = len(split_lines(front_matter[0])) if front_matter else 0
    blocks = [Block("front matter", 0, body, "\n".join(lines[:body]))] if body else []
    # To markdown a tag such as <rules> starts HTML, but agents read what it holds as they read the rest.
    shown = ("" if number < body or TAG.fullmatch(line) else line for number, line in enumerate(lines))
    position = body
    for block in (*_parsed("\n".join(shown), lines), Block("other", len(lines), 0, "")):
        between = (n for n in range(position, block.start) if lines[n].strip())
        blocks += (Block("tag", n, n + 1, lines[n].strip()) for n in between)
        blocks += [block] if block.end else []
        position = block.end
    return blocks


def _parsed(text: str, lines: list[str]) -> Iterator[Block]:
    """A section at a time, since each version of a file has few that the one before did not."""
    first, left = 0, len(text)
    for piece in split_at_headings(text, _is_open):
        left -= len(piece)
        for kind, start, end, title, level, _ in _outline(piece + _PROBE)[:-1] if left else _outline(piece):
            own = lines[first + start : first + end]
            if kind in LISTED:
                rest = textwrap.dedent("\n".join(own[1:])) if own[1:] else ""
                own = [BULLET.sub("", own[0], count=1), rest]
            words = title if kind == "heading" else "\n".join(own).strip()
            is_link = kind not in ("heading", *LISTED) and _LINK_TARGET.match(words)
            yield Block("other" if is_link else kind, first + start, first + end, words, level)
        first += piece.count("\n")


def _is_open(piece: str) -> bool:
    return _outline(piece + _PROBE)[-1][:2] != ("heading", piece.count("\n"))


@lru_cache(maxsize=5_000)
def _outline(text: str) -> tuple[Block, ...]:
    """Its blocks, of which only the headings have their words."""
    tokens, lines, blocks = _markdown().parse(text), text.split("\n"), []
    for index, token in enumerate(tokens):
        is_item = token.type == "list_item_open" and token.level == 1
        if not token.map or not (is_item or token.level == 0) or token.type.endswith("list_open"):
            continue
        start, end = token.map
        while end > start + 1 and not lines[end - 1].strip():
            end -= 1
        kind = ("step" if token.info else "item") if is_item else _KINDS.get(token.type, "other")
        heading = (tokens[index + 1].content, int(token.tag[1])) if kind == "heading" else ("", 0)
        blocks.append(Block(kind, start, end, *heading))
    return tuple(blocks)


def _with_parents(blocks: list[Block]) -> list[Block]:
    headings: list[int] = []
    opened: dict[str, int] = {}
    lead_in = None
    for index, block in enumerate(blocks):
        tag = TAG.fullmatch(block.words) if block.kind == "tag" else None
        if block.kind == "heading":
            headings = [above for above in headings if blocks[above].level < block.level]
        elif tag and tag[1]:  # the headings inside a tag end with it
            headings = [above for above in headings if above < opened.get(tag[2], index)]
        elif tag:
            opened[tag[2]] = index
        lead_in = lead_in if block.kind in LISTED else None
        if block.kind != "ruler" and not (tag and tag[1]):
            parent = lead_in if lead_in is not None else headings[-1] if headings else None
            blocks[index] = block._replace(parent=parent)
        if block.kind == "heading":
            headings.append(index)
        elif block.kind == "paragraph" and _introduces(block, blocks[index + 1 : index + 2]):
            lead_in, blocks[index] = index, blocks[index]._replace(kind="lead-in")
    return blocks


def _introduces(paragraph: Block, following: list[Block]) -> bool:
    if not following or following[0].kind not in LISTED:
        return False
    words = paragraph.words
    return plain(words).endswith(":") or is_stem(words) or bool(_LABEL.fullmatch(words))


_SAYS_GENERATED = re.compile(
    r"(?im)^\W*(?:(?:this (?:\w+ )?(?:file|document) (?:is|was|has been) )"
    r"(?:auto(?:matically)?[- ]?)?generated"
    r"|(?:code |auto(?:matically)?[- ]?)?generated (?:by|from|with|file\b(?!s))|auto-?generated\W*$"
    r"|do not (?:edit|modify)(?: this file)?(?: (?:directly|manually|by hand))?\s*(?:[.!:,—-]|$))"
    r"|@generated\b"
)
_TOP_LINES = 8
_MARK = re.compile(
    r"(?im)^[ \t]*(?:<!--(.{1,200}?)-->|#+ *((?:BEGIN|END) (?-i:[A-Z]{2}).*)|<(/?laravel-boost-\w+)>)"
)
_EDGE = re.compile(r"(?<![a-z])(?:(begin|start)|end)(?![a-z])")
_NOT_A_TOOL = re.compile(r"prettier|ignore|lint|manual|custom")


def says_it_is_generated(document: Document, managed: set[int]) -> bool:
    """By a notice at its top. An instruction about other generated files is not one."""
    top = (b for b in document.blocks[:4] if b.kind not in ("item", "step") and b.start not in managed)
    return any(_SAYS_GENERATED.search("".join(document.lines[b.start : b.end][:_TOP_LINES])) for b in top)


def managed_lines(document: Document) -> set[int]:
    """The lines between a pair of marks such as `<!-- BEGIN tool -->` and `<!-- END tool -->`."""
    opened: dict[str, int] = {}
    managed: set[int] = set()
    for number, line in enumerate(document.lines):
        if not (mark := _MARK.match(line)):
            continue
        text = (mark[1] or mark[2] or ("end " if mark[3][0] == "/" else "begin ") + mark[3]).lower()
        edge, name = _EDGE.search(text), "".join(re.findall(r"[a-z0-9]+", _EDGE.sub("", text))[:1])
        if edge and edge[1] and not _NOT_A_TOOL.search(text):
            opened.setdefault(name, number)
        elif edge and not edge[1] and opened and (name in opened or not name):
            managed.update(range(opened.pop(name) if name else opened.popitem()[1], number + 1))
    return managed


@cache
def _markdown() -> MarkdownIt:
    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join", "reference"])
