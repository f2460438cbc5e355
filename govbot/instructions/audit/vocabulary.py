"""The words that audit looks for, and finding them in a sentence."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

Phrases = tuple[Annotated[str, Meta(pattern=r"\w")], ...]
Name = Annotated[str, Meta(pattern=r"^[\w-]+$")]
Form = Literal["plain", "s", "ing", "ed", "noun", "move"]

_WORD = re.compile(r"\w+(?:['’]\w+)?|[,;:()|→—]")


class Judgement(Struct, frozen=True, kw_only=True):
    name: Name
    missing: str = "a pinned value"
    drift: str = "The model decides what “{words}” means, and that changes with what it has just read."
    pin: str = 'value = "…"'
    measured: bool = False
    words: Phrases = ()
    tested: Phrases = ()


class Consequence(Struct, frozen=True, kw_only=True):
    name: Name
    verbs: Phrases = ()
    everyday: Phrases = ()
    nouns: Phrases = ()
    moves: Phrases = ()


class Vocabulary(Struct, frozen=True, kw_only=True):
    ignore: Phrases = ()
    stakes: Phrases = ()
    judgement: tuple[Judgement, ...] = ()
    consequence: tuple[Consequence, ...] = ()


def tokens(text: str) -> list[re.Match[str]]:
    """Words, and the marks that end a clause. A hyphen is a space."""
    return list(_WORD.finditer(text))


def fold(token: re.Match[str]) -> str:
    return token[0].lower().replace("’", "'")


class Vague(NamedTuple):
    kind: str
    only_tested: bool


class Action(NamedTuple):
    consequence: str
    form: Form
    everyday: bool = False


class Phrasebook[T]:
    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._by_first: dict[str, list[tuple[list[str], T]]] = defaultdict(list)
        for phrase, meaning in entries:
            words = [fold(token) for token in tokens(phrase)]
            self._by_first[words[0]].append((words, meaning))
        for alike in self._by_first.values():
            alike.sort(key=lambda entry: -len(entry[0]))

    def find(self, words: Sequence[str]) -> Iterator[tuple[range, T]]:
        """The longest phrase at each place, from left to right."""
        end = 0
        for start, word in enumerate(words):
            for phrase, meaning in self._by_first.get(word, ()):
                if start >= end and words[start : start + len(phrase)] == phrase:
                    end = start + len(phrase)
                    yield range(start, end), meaning


class Lexicon:
    """The vocabularies, ready for looking things up.

    Where both list a phrase, the project's own meaning stands. A built-in kind keeps its wording.
    """

    def __init__(self, built_in: Vocabulary, own: Vocabulary) -> None:
        judgements = own.judgement + built_in.judgement
        self.kinds = {kind.name: kind for kind in judgements}
        self.consequences = {entry.name for entry in own.consequence + built_in.consequence}
        self.ignored = Phrasebook((phrase, None) for phrase in own.ignore + built_in.ignore)
        self.stakes = Phrasebook((word + s, None) for word in own.stakes + built_in.stakes for s in ("", "s"))
        self.vague = Phrasebook(
            (phrase, Vague(kind.name, only_tested))
            for kind in judgements
            for phrases, only_tested in ((kind.words, False), (kind.tested, True))
            for phrase in phrases
        )
        self.actions = Phrasebook(
            action for entry in own.consequence + built_in.consequence for action in _actions(entry)
        )


def _actions(entry: Consequence) -> Iterator[tuple[str, Action]]:
    for verbs, everyday in ((entry.verbs, False), (entry.everyday, True)):
        for verb in verbs:
            yield from ((phrase, Action(entry.name, form, everyday)) for phrase, form in _forms(verb))
    yield from ((noun, Action(entry.name, "noun")) for noun in entry.nouns)
    yield from ((move, Action(entry.name, "move")) for move in entry.moves)


def _forms(phrase: str) -> Iterator[tuple[str, Form]]:
    """Every way its first word might be spelt. The wrong guesses ("mergging") match nothing."""
    verb, space, rest = phrase.strip().lower().partition(" ")
    yield phrase, "plain"
    endings: dict[Form, tuple[str, ...]] = {"s": ("s", "es"), "ing": ("ing",), "ed": ("ed",)}
    for form, spellings in endings.items():
        for stem in (verb, verb.removesuffix("e"), verb + verb[-1], re.sub("y$", "i", verb)):
            yield from ((stem + ending + space + rest, form) for ending in spellings)
