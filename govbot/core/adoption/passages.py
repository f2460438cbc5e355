"""Finding the passages of an instruction file that are instructions, with what gives each its sense."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from govbot.core.adoption.sentences import BAN, instructs, is_duty, is_instruction, plain, sentences

_MARKDOWN = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
_BULLET = re.compile(r"[ \t]*(?:[-*+]|\d+[.)])[ \t]*")
# Words that each item below them completes: "Never:", "All changes need to:".
_STEM = re.compile(
    rf"(?:{BAN}|always(?: do)?|do|ask (?:first|before)|.*\b(?:must|should)(?: not| never| always)?|"
    r".*\b(?:needs?|remember|sure) to):?",
    re.IGNORECASE,
)
_HOLDS_RULES = re.compile(r"\b(?:rules|conventions|style|boundaries|constraints|preferences)$", re.IGNORECASE)
_SAYS_NOTHING = re.compile(
    r"(?:(?:general|project|important|agent|coding|development|core|key) )?"
    r"(?:rules|guidelines|instructions|conventions|notes|general|boundaries):?",
    re.IGNORECASE,
)
_GLOSSARY_ENTRY = re.compile(r"`[^`]+`(?::| [—–-]) ")
_POINTS_BACK = re.compile(
    r"\b(?:it|its|them|they|this|these|that|those|there|here|so|such|instead|otherwise|one|both|then)\b",
    re.IGNORECASE,
)
_POINTS_AHEAD = re.compile(
    r"\b(?:below|(?:the following|these) (?:rules|guidelines|instructions))\b", re.IGNORECASE
)
_IMPORT = re.compile(r"(?:^|\s)@[\w~./-]+\.mdc?\b")  # it works only in the file that the agent loads


class Passage(NamedTuple):
    lines: range  # counted from 0
    words: str
    lead_in: str = ""  # the line that introduces its list
    section: str = ""  # the headings above it
    remainder: str = ""  # the description with which its paragraph opens, and which stays


class Found(NamedTuple):
    passages: list[Passage]
    frames: list[tuple[range, range]]  # a heading or lead-in, and the lines that it introduces
    top: int  # the line after the title


def find_instructions(lines: Sequence[str], every_bullet: bool = False) -> Found:
    """`lines` have no endings."""
    blocks = SyntaxTreeNode(_MARKDOWN.parse("\n".join(lines))).children
    titled = bool(blocks) and blocks[0].tag == "h1" and not _STEM.fullmatch(_title(blocks[0]))
    found = Found([], [], _span(blocks[0]).stop if titled else 0)
    headings: list[SyntaxTreeNode] = []
    for index, block in enumerate(blocks[titled:], titled):
        before, after = blocks[index - 1] if index else None, blocks[index + 1 :]
        if block.type == "heading":
            headings = [*(heading for heading in headings if heading.tag < block.tag), block]
            ends = (_span(b).start for b in after if b.type == "heading" and b.tag <= block.tag)
            found.frames.append((_span(block), range(_span(block).stop, next(ends, len(lines)))))
            continue
        if found.passages and _span(block).start < found.passages[-1].lines.stop:
            continue  # it went with the paragraph that introduces it
        stem, section = _setting([_title(heading) for heading in headings])
        if block.type == "paragraph":
            new = [p._replace(lead_in=stem) for p in _paragraph(block, after[0] if after else None, lines)]
        elif block.type.endswith("_list"):
            if before and (lead_in := _lead_in(before, lines)):
                found.frames.append((_span(before), _span(block)))
                stem = f"{stem} {lead_in}".strip()
            of_rules = bool(headings) and bool(_HOLDS_RULES.search(_title(headings[-1])))
            new = list(_items(block, lines, stem, of_rules, every_bullet))
        else:
            continue
        found.passages.extend(p._replace(section=section) for p in new if not _IMPORT.search(p.words))
    return found


def _setting(titles: list[str]) -> tuple[str, str]:
    """The heading that the words below complete, without which a ban would read as an order; and the rest."""
    stems = [title for title in titles if _STEM.fullmatch(title)]
    others = (title for title in titles if title not in stems and not _SAYS_NOTHING.fullmatch(title))
    return f"{stems[-1].rstrip(':')}:" if stems else "", " / ".join(others)


def _paragraph(
    block: SyntaxTreeNode, following: SyntaxTreeNode | None, lines: Sequence[str]
) -> Iterator[Passage]:
    text = _text(_span(block), lines)
    if following and _lead_in(block, lines) and following.type not in ("paragraph", "heading"):
        if following.type == "bullet_list" and _STEM.fullmatch(plain(text)):
            return
        # "Run an example:" and a block of code is a how-to. "Before you push, run:" is a duty.
        orders = instructs if following.type.endswith("_list") else is_duty
        if orders(text) and not _POINTS_AHEAD.search(text):
            whole = range(_span(block).start, _span(following).stop)
            yield Passage(whole, _text(whole, lines))
        return
    pieces = sentences(text)
    first = next((index for index, piece in enumerate(pieces) if is_instruction(piece)), None)
    if first is not None and not _POINTS_AHEAD.search(text):
        cut = 0 if _POINTS_BACK.search(pieces[first]) else first
        yield Passage(_span(block), "".join(pieces[cut:]), remainder="".join(pieces[:cut]).rstrip())


def _items(
    block: SyntaxTreeNode, lines: Sequence[str], lead_in: str, of_rules: bool, every_bullet: bool
) -> Iterator[Passage]:
    completes = bool(_STEM.fullmatch(plain(lead_in)))
    if (
        block.type == "ordered_list"
        and not (of_rules or completes)
        and (lead_in or _is_procedure(block, lines))
    ):
        # Steps make sense only together and in order.
        if every_bullet or any(is_duty(_item_text(item, lines)) for item in block.children):
            yield Passage(_span(block), _text(_span(block), lines), lead_in)
        return
    for item in block.children:
        text = _item_text(item, lines)
        listed_as_rule = of_rules and not _GLOSSARY_ENTRY.match(plain(text))
        nested = (_BULLET.sub("", part, count=1) for part in re.findall(r"(?m)^[ \t]*[-*+] .*", text))
        if text and (every_bullet or completes or listed_as_rule or any(map(instructs, (text, *nested)))):
            yield Passage(_span(item), text, "" if _SAYS_NOTHING.fullmatch(plain(lead_in)) else lead_in)


def _is_procedure(block: SyntaxTreeNode, lines: Sequence[str]) -> bool:
    """Whether a numbered list holds steps, and not rules that happen to be numbered."""
    return 2 * sum(is_duty(_item_text(item, lines)) for item in block.children) < len(block.children)


def _lead_in(block: SyntaxTreeNode, lines: Sequence[str]) -> str:
    text = _text(_span(block), lines) if block.type == "paragraph" else ""
    if plain(text).endswith(":"):
        return text
    return f"{text}:" if _STEM.fullmatch(plain(text)) else ""


def _item_text(item: SyntaxTreeNode, lines: Sequence[str]) -> str:
    first, *rest = (lines[number] for number in _span(item))
    return "\n".join([_BULLET.sub("", first, count=1), textwrap.dedent("\n".join(rest))]).strip()


def _title(heading: SyntaxTreeNode) -> str:
    return re.sub(r"^\d+[.)] ", "", plain(heading.children[0].content)).replace("`", "")


def _text(span: range, lines: Sequence[str]) -> str:
    return "\n".join(lines[span.start : span.stop]).strip()


def _span(block: SyntaxTreeNode) -> range:
    return range(*block.map or (0, 0))
