"""The words that an entry quotes, which may hold pinned values where the instruction holds real ones."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from govbot.instructions.gist import gist
from govbot.policies.load import Pin
from govbot.policies.values import IN_WORDS, fill_words, spell, spelled
from govbot.rules.history import ValueChange

_SLOT = "govbotvalue"
_PART_END = re.compile(r"\n\n+|(?<=[.!?])\n(?=[A-Z(_*][^ ])")  # a paragraph, or a line that ends a sentence
_MOST_PARTS = 8
_NUMBER = r"-?\d+(?:\.\d+)?"


class Values(NamedTuple):
    """The pinned values as they stand, and every change to them."""

    now: Mapping[str, Pin]
    changes: Iterable[ValueChange] = ()

    def spelled(self, name: str) -> str:
        return spelled(name, self.now) or ""

    def shape(self, name: str) -> str:
        """What may stand in a value's place. A looser pattern would take a rewording for a value."""
        now = self.spelled(name)
        past = (
            spell(side) for c in self.changes if c.name == name for side in (c.old, c.new) if side is not None
        )
        known = sorted(
            {gist(f"x {text}")[2:] for text in (now, f"${{{name}}}", *past)}, key=len, reverse=True
        )
        like = _NUMBER if re.fullmatch(_NUMBER, now) else r"\(.*\)" if now[:1] == "(" else r"[^\s`]+"
        return f"((?i:{'|'.join([*map(re.escape, known), like])}))"


class Quote:
    def __init__(self, template: str, values: Values) -> None:
        self.template = template
        self.values = values
        self.names: list[str] = IN_WORDS.findall(template)
        self.words = fill_words(template, values.now).replace("\\${", "${")
        self.gist = gist(self.words)
        self.pattern = None
        if self.names:
            first, *rest = map(re.escape, gist(IN_WORDS.sub(_SLOT, template)).split(_SLOT))
            slots = zip(map(values.shape, self.names), rest, strict=False)
            self.pattern = re.compile(first + "".join(shape + text for shape, text in slots))

    def matches(self, words: str) -> bool:
        """Whether a gist is these words, with any values."""
        return words == self.gist or bool(self.pattern and self.pattern.fullmatch(words))

    def refill(self, source: str, its_gist: str) -> str | None:
        """An instruction's lines with today's values, or None if it is not certain where those stand."""
        found = self.pattern.fullmatch(its_gist) if self.pattern else None
        if not found:
            return source if self.gist.endswith(gist(source)) else None
        edits = []
        for group, name in enumerate(self.names[: len(found.groups())], 1):
            later = len(_occurrences(found[group], its_gist[found.end(group) :]))
            spots = _occurrences(found[group], source)
            if len(spots) > later and gist(found[group]) != gist(self.values.spelled(name)):
                edits.append((*spots[-1 - later].span(), self.values.spelled(name)))
        for start, end, value in sorted(edits, reverse=True):
            source = source[:start] + value + source[end:]
        return source if self.gist.endswith(gist(source)) else None

    def has_values_in(self, words: str) -> bool:
        """Whether a rewording has today's values, and no other number where one of them stood."""
        before = gist(IN_WORDS.sub(_SLOT, self.template)).split(_SLOT)
        for name, text in zip(self.names, before, strict=False):
            value, lead = self.values.spelled(name), re.search(r"\w+\W*$", text)
            in_place = re.findall(rf"\b{re.escape(lead[0])}({_NUMBER})", gist(words)) if lead else []
            if not _occurrences(value, words) or (in_place and not _occurrences(value, " ".join(in_place))):
                return False
        return True

    def template_for(self, words: str) -> str | None:
        """New words with this quote's references in them, if each value's place is certain."""
        words = as_template(words, self.values)
        for value in dict.fromkeys(map(self.values.spelled, self.names)):
            names = [name for name in self.names if self.values.spelled(name) == value]
            spots = _occurrences(value, words)
            if len(spots) != len(names):
                return None
            for spot, name in zip(reversed(spots), reversed(names), strict=True):
                words = f"{words[: spot.start()]}${{{name}}}{words[spot.end() :]}"
        return words


def quotes_in(template: str, values: Values) -> list[Quote]:
    """The parts of a description that may be its quote, since notes may stand around one.

    The longest come first, and the last is its first paragraph.
    """
    gaps = list(_PART_END.finditer(template))[:_MOST_PARTS]
    starts, ends = [0, *(gap.end() for gap in gaps)], [*(gap.start() for gap in gaps), len(template)]
    parts = (template[start:end] for start in starts for end in reversed(ends) if start < end)
    wanted = [part for part in parts if part == template or not part.rstrip("*").endswith(":")] or [template]
    opening = next(part for part in reversed(wanted) if template.startswith(part))
    return [Quote(part, values) for part in wanted + [opening] * (wanted[-1] != opening)]


def as_template(words: str, values: Values) -> str:
    """An instruction's words for an entry. What only looks like a pinned value is marked as text."""
    return IN_WORDS.sub(lambda found: found[0] if values.spelled(found[1]) else f"\\{found[0]}", words)


def _occurrences(value: str, text: str) -> list[re.Match[str]]:
    loose = r"\s+".join(re.sub(r"(?<=\d)(?=\d)", ",?", re.escape(word)) for word in value.split())
    whole = rf"(?<!\d[.,])(?<!\d){loose}(?![.,]?\d)" if value[:1].isdigit() else rf"(?<!\w){loose}(?!\w)"
    return list(re.finditer(whole, text, re.IGNORECASE))
