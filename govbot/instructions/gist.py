"""Telling whether two texts are the same words, or one a rewording of the other."""

import re
from functools import lru_cache

from govbot.instructions.sentences import plain

COMMENT = re.compile(r"(?<!`)<!--(?:(?!<!--).)*?-->", re.DOTALL)
SIMILAR, SIMILAR_IN_PLACE = 0.6, 0.34  # words that take others' place need less in common with them

_LINE_START = re.compile(r"(?m)^[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?")
_CODE_OR_PROSE = re.compile(r"`[^`]*`|([^`]+)")
_TERM = re.compile(r"[a-z0-9]+|[^\W_]")
_NOT = re.compile(
    r"\b(?:never|not?|avoid|forbidden|prohibited|instead of|rather than|without|only)\b|n'ts?\b"
)
_EDITING = re.compile(r"\b(?:modify|change|touch|alter)\b")
_CODE_WEIGHT = 3
_COMMON = frozenset(
    re.findall(
        r"\w+",
        """a all always an and any anything are as at avoid be by can do don every for from if in instead is
        it its must never no not of on only or please prefer should so t than that the this to under use when
        with you your""",
    )
)


@lru_cache(maxsize=50_000)
def gist(text: str) -> str:
    """The words without their bullets, wrapping, emphasis, link targets, capitals or last full stop."""
    words = plain(_LINE_START.sub("", COMMENT.sub("", text)).replace("\\", ""))
    words = re.sub(r"(?<=\d),(?=\d{3})", "", words)
    return _CODE_OR_PROSE.sub(lambda part: part[0].lower() if part[1] else part[0], words).rstrip(".!;:, ")


def holds(text: str, part: str) -> bool:
    """Whether one gist has the other as whole sentences, or as a cell of a table."""
    whole = rf"(?m)(?:^|[.!?;:|] ){re.escape(part)}(?:$|[.!?;](?: |$)| \|)"
    return bool(part) and part in text and re.search(whole, text) is not None


def similarity(one: str, other: str) -> float:
    """From 0 to 1, by the terms that two gists share. Names in backticks count most."""
    (ours, our_code), (theirs, their_code) = _terms(one), _terms(other)
    if ours.isdisjoint(theirs):
        return 0
    code = our_code | their_code

    def weight(terms: frozenset[str]) -> int:
        return len(terms) + (_CODE_WEIGHT - 1) * len(terms & code)

    return 2 * weight(ours & theirs) / (weight(ours) + weight(theirs))


@lru_cache(maxsize=50_000)
def _terms(text: str) -> tuple[frozenset[str], frozenset[str]]:
    def stems(words: str) -> frozenset[str]:
        return frozenset(w[:6].removesuffix("s") for w in _TERM.findall(words.lower()) if w not in _COMMON)

    return stems(_EDITING.sub("edit", text)), stems(" ".join(re.findall(r"`[^`]*`", text)))


def forbids(text: str) -> bool:
    """Whether a gist says not to do something."""
    return _NOT.search(re.sub(r"`[^`]*`", "", text)) is not None


def reverses(new: str, old: str) -> bool:
    """Whether a rewording turns a ban into an order, or the other way round, or bans what it asked for."""
    banned, was_banned = (terms("".join(_NOT.split(text, 1)[1:])) for text in (new, old))
    is_swapped = bool(was_banned) and was_banned.isdisjoint(banned) and was_banned <= terms(new)
    return is_swapped or forbids(new) != forbids(old)


def terms(text: str) -> frozenset[str]:
    return _terms(text)[0]


def echoes(text: str, part: str) -> bool:
    """Whether one gist says what the other does, word for word or very nearly."""
    if part in text and re.search(rf"(?<![\w`]){re.escape(part)}(?![\w`])", text) and " " in part:
        return True
    return terms(part) <= terms(text) and forbids(text) == forbids(part) and similarity(text, part) >= SIMILAR
