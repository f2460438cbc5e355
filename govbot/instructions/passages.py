"""Grouping a file's blocks into passages, and telling which of them are instructions."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from govbot.instructions.document import BULLET, LISTED, TAG, Block, Document
from govbot.instructions.gist import forbids, gist
from govbot.instructions.sentences import describes, instructs, is_duty, is_stem, plain, sentences

IMPORT = re.compile(r"(?:^|(?<=[\s(]))@((?:[\w.-]+/)*[\w.-]+\.(?:mdc?|markdown|txt))\b")

_HOLDS_RULES = re.compile(
    r"\b(?:rules|conventions|style|boundaries|constraints|preferences|mandates|practices)$", re.IGNORECASE
)
_SAYS_NOTHING = re.compile(
    r"(?:(?:general|project|important|agent|coding|development|core|key) )?"
    r"(?:rules|guidelines|instructions|conventions|notes|general|boundaries|in particular|for example):?",
    re.IGNORECASE,
)
_POINTS_AHEAD = re.compile(
    r"\b(?:below|(?:the following|these) (?:\w+ )?(?:rules|guide|guidelines|instructions|patterns))\b",
    re.IGNORECASE,
)
_BINDS = re.compile(r"\b(?:before|after|only|prefer)\b", re.IGNORECASE)
_CONDITIONS_FOLLOW = re.compile(
    r"(?i)\b(?:only|never|not|avoid)\b[^.]*\b(?:when|if|unless|except(?: for)?):$"
)
# An entry in a catalogue of tools, folders or features says what one does, in the words of an order.
_NAMES_A_THING = re.compile(r"\*\*`?[\w@.-]*(?:[_/]|[a-z][A-Z])[\w./ -]*`?\*\*(?::| [—–-]) ")
_OFFERS = re.compile(r"\b(?:provides|supports|offers|includes|features|available)\b", re.IGNORECASE)
_TERSE = 200  # characters
_PASTED_TAG = re.compile(r"docs?\b|documentation|reference|examples?\b|\bapi\b|manual|readme|changelog|llms")
_ORDERS_TAG = re.compile(r"rule|instruction|guide|convention|standard|important|constraint|polic")


class Passage(NamedTuple):
    """A list item with what is nested in it, a paragraph, a numbered procedure, or any other block."""

    blocks: range
    line: int  # counted from 1
    words: str
    lead_in: str  # the words above it that it completes, such as "Never:"
    section: str  # the headings above it
    is_prose: bool  # and so can be taken out whole; a table or a block of code is not

    @property
    def quote(self) -> str:
        joint = "\n\n" if re.match(r"\d+[.)] ", self.words) else " "
        return f"{self.lead_in}{joint}{self.words}".strip()

    @property
    def gists(self) -> tuple[str, str]:
        """With its lead-in, and without."""
        return gist(self.quote), gist(self.words)


def passages_of(document: Document) -> list[Passage]:
    blocks, title = document.blocks, document.title
    found = []
    for span in _spans(blocks):
        first = blocks[span.start]
        above = [blocks[index] for index in document.above(span.start) if index != title]
        words = first.words if len(span) == 1 else document.source(span.start, span[-1]).strip()
        is_prose = first.kind in ("paragraph", "lead-in", *LISTED)
        words = re.sub(r"\r\n?", "\n", words)
        found.append(Passage(span, first.start + 1, words, *_setting(above, words), is_prose))
    return found


def orders_among(
    passages: Sequence[Passage], document: Document, every_bullet: bool = False
) -> list[Passage]:
    """The passages that tell an agent what to do."""
    blocks, pasted = document.blocks, _pasted(document.blocks)

    def place(passage: Passage) -> tuple[bool, int | None]:
        first = blocks[passage.blocks.start]
        return first.kind in LISTED and len(passage.blocks) == 1, first.parent

    found: list[Passage] = []
    prose = (p for p in passages if p.is_prose and p.blocks.start not in pasted and gist(p.words))
    for (is_list, parent), group in groupby(prose, place):
        alike = list(group)
        if not is_list:
            found += (p for p in alike if _is_order(p, blocks, every_bullet))
        else:
            above = [] if parent is None else [blocks[index] for index in (parent, *document.above(parent))]
            found += alike if every_bullet else _listed_orders(alike, above)
    # An import works only where it stands, so it is not an instruction to take out.
    return [passage for passage in found if not IMPORT.search(passage.words)]


def stands_alone(lead_in: Block) -> bool:
    """Whether a lead-in gives an order of its own before it introduces its list."""
    return instructs("".join(sentences(lead_in.words)[:-1]))


def _spans(blocks: Sequence[Block]) -> Iterator[range]:
    start = 0
    while start < len(blocks):
        block, end = blocks[start], start + 1
        if block.kind == "step":
            end = _end_of_steps(blocks, start)
            if not _is_procedure(blocks, range(start, end)):
                yield from (range(index, index + 1) for index in range(start, end))
                start = end
                continue
        elif block.kind == "paragraph" and plain(block.words).endswith(":"):
            end += end < len(blocks) and blocks[end].kind == "other" and blocks[end].words[:1] != "<"
        elif block.kind == "lead-in" and _CONDITIONS_FOLLOW.search(plain(block.words)):
            end += sum(one.parent == start for one in blocks[end:])  # no one of them is an instruction
        if block.kind in ("paragraph", "other", *LISTED) or end > start + 1:
            yield range(start, end)
        start = end


def _end_of_steps(blocks: Sequence[Block], start: int) -> int:
    """A block of code that is not indented ends a list for markdown, but not for its reader."""
    end = start
    while end < len(blocks) and (
        blocks[end].kind == "step"
        or (blocks[end].words.startswith("```") and plain(blocks[end - 1].words).endswith(":"))
    ):
        end += 1
    return end


def _is_procedure(blocks: Sequence[Block], span: range) -> bool:
    """Whether a numbered list holds steps, and not rules that happen to be numbered."""
    parent = blocks[span.start].parent
    above = "" if parent is None else plain(blocks[parent].words).rstrip(":")
    if is_stem(above) or _HOLDS_RULES.search(above):
        return False
    if parent is not None and blocks[parent].kind == "lead-in":
        return True
    bans = sum(is_duty(blocks[i].words) and not re.match(r"Before|After", blocks[i].words) for i in span)
    return 2 * bans <= len(span)


def _setting(above: Sequence[Block], words: str) -> tuple[str, str]:
    """The lead-in, without which a ban could read as an order; and the other headings."""
    titles = [_title(block) for block in reversed(above) if block.kind == "heading"]
    stems = [f"{title.rstrip(':')}:" for title in titles if is_stem(title) and not describes(words)][-1:]
    if above and above[0].kind == "lead-in":
        last = " ".join(sentences(above[0].words)[-1].split())
        if not _SAYS_NOTHING.fullmatch(plain(last)):
            stems.append(last if plain(last).endswith(":") else f"{last}:")
    others = (title for title in titles if not is_stem(title) and not _SAYS_NOTHING.fullmatch(title))
    return " ".join(stems), " / ".join(others)


def _title(heading: Block) -> str:
    return re.sub(r"^\d+[.)] ", "", plain(heading.words)).replace("`", "").rstrip(":")


def _is_order(passage: Passage, blocks: Sequence[Block], every_bullet: bool) -> bool:
    parts = [blocks[index] for index in passage.blocks]
    if parts[0].kind == "step":
        is_ordered = _orders_its_list(passage.lead_in) or is_duty(passage.section.rpartition(" / ")[2])
        return every_bullet or is_ordered or 2 * sum(instructs(step.words) for step in parts) >= len(parts)
    words = re.sub(r"(?m)^> ?", "", parts[0].words)
    # "Run an example:" and a block of code is a how-to. "Before you push, run:" is a duty.
    orders = is_duty if len(parts) > 1 and parts[0].kind != "lead-in" else instructs
    return orders(words) and not _POINTS_AHEAD.search(words)


def _orders_its_list(lead_in: str) -> bool:
    """As "Never edit these files:" does. "Run an example:" only says how."""
    is_binding = is_duty(lead_in) or (instructs(lead_in) and _BINDS.search(lead_in))
    return bool(is_binding) and not _POINTS_AHEAD.search(lead_in)


def _listed_orders(items: list[Passage], above: Sequence[Block]) -> list[Passage]:
    def is_order(item: Passage) -> bool:
        nested = (BULLET.sub("", line, count=1) for line in item.words.split("\n") if BULLET.match(line))
        is_ordered = is_stem(item.lead_in) or _orders_its_list(item.lead_in)
        return is_ordered or any(map(instructs, (item.words, *nested)))

    items = [item for item in items if is_duty(item.quote) or not _is_catalogued(item)]
    plainly = list(map(is_order, items))
    heading = next((_title(block) for block in above if block.kind == "heading"), "")
    # Among orders, an item is one however it is worded, unless it is long or plainly a description.
    among_orders = _HOLDS_RULES.search(heading) or 2 * sum(plainly) > len(items)
    pairs = zip(items, plainly, strict=True)
    longest = _TERSE if among_orders else 0
    return [
        item for item, order in pairs if order or (len(item.words) < longest and not describes(item.words))
    ]


def _is_catalogued(item: Passage) -> bool:
    is_listed = _NAMES_A_THING.match(item.words) or (
        _OFFERS.search(item.lead_in) and not instructs(item.lead_in)
    )
    return bool(is_listed) and not forbids(gist(item.words))


def _pasted(blocks: Sequence[Block]) -> set[int]:
    """The blocks inside a tag that holds documentation or examples. Their orders are not for the agent."""
    opened: dict[str, int] = {}
    pasted: set[int] = set()
    for index, block in enumerate(blocks):
        tag = TAG.fullmatch(block.words) if block.kind == "tag" else None
        if tag and not tag[1]:
            opened[tag[2]] = index
        elif tag and tag[2] in opened:
            name, inside = re.sub(r"[_-]", " ", tag[2].lower()), range(opened[tag[2]], index)
            listings = sum(blocks[i].kind == "other" for i in inside)
            if not _ORDERS_TAG.search(name) and (_PASTED_TAG.search(name) or listings > 5):
                pasted.update(inside)
    return pasted
