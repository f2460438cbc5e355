"""A category and a readable slug for an instruction."""

import re
from collections.abc import Container
from itertools import chain, count

from govbot.core.adoption.sentences import NEGATIVE, as_one_order, is_instruction, main_clause, sentences

_THIS_NOT_THAT = r"(?:\w+ )?use (?:`[^`]*`|\S+?),? (?:not|never|instead of|rather than) "
_SIGNS = {
    "approval": r"\bask(?:ing)?(?: \w+){0,2} (?:first|before)\b|\b(?:approval|permission|sign-off)\b"
    r"|\bwithout (?:asking|confirm)|\b(?:confirm|check) with\b",
    "uncertainty": r"\b(?:unsure|not sure|unclear|uncertain|ambiguous|in doubt|guess|assume|assumptions?)\b",
    "startup": r"\bbefore (?:you )?(?:start|begin|making (?:any )?changes)|\b(?:at the start|start by)\b"
    r"|^(?:always )?read\b",
    "forbidden": rf"^{NEGATIVE}|\b(?:must|should) (?:not|never)\b|\b(?:forbidden|prohibited|not allowed)\b"
    rf"|^{_THIS_NOT_THAT}",
}
_FILLER = re.compile(
    "a|all|also|always|an|and|any|anything|are|as|at|be|been|by|can|each|ensure|ever|every|for|from|has|have|"
    "in|into|is|it|its|like|make|must|need|needs|of|on|only|or|our|please|shall|should|so|such|sure|that|the|"
    "their|them|there|these|they|this|those|to|using|via|we|whether|which|will|with|you|your"
)
_LINKING = re.compile("about|after|against|before|between|how|if|no|not|over|than|under|unless|when|without")
_CLAUSE_END = re.compile(
    r"`[^`]*`|([;:(—–]| - |, (?!not |never |`)| (?:unless|because|so|since|when|while|if|for|following|that|"
    r"which|to|and|but|as|by|from|in|inside|where|before|with)\b)",
    re.IGNORECASE,
)
_NEGATION = re.compile(rf"^(?:{NEGATIVE}:? (?:use |using |perform )?|{_THIS_NOT_THAT})", re.IGNORECASE)
_LABEL = re.compile(r"^(?:always|ask first): ", re.IGNORECASE)
_USUAL_WORDS = 5
_FEWEST_WORDS = 3
_LONGEST = 40


def category_of(text: str) -> str:
    """As a slug's prefix spells it. What fits nowhere else says how finished work should look."""
    sentence = _telling_sentence(text)
    forms = (sentence, main_clause(sentence))
    fitting = (name for name, sign in _SIGNS.items() if any(re.search(sign, f, re.IGNORECASE) for f in forms))
    return next(fitting, "done")


def slug_for(text: str, category: str, taken: Container[str]) -> str:
    clause = _NEGATION.sub("no ", main_clause(_LABEL.sub("", _telling_sentence(text))))
    every = _words(clause)
    ends = (match.start() for match in _CLAUSE_END.finditer(clause) if match[1])
    starts = (_words(clause[:end]) for end in ends)
    short = next((words for words in starts if len(words) >= _FEWEST_WORDS), every)
    first = _name(short[: _USUAL_WORDS + (len(short) == _USUAL_WORDS + 1)])
    longer = (_name(every[:size]) for size in range(first.count("-") + 2, _USUAL_WORDS + 4))
    names = chain([first], longer, (f"{first}-{number}" for number in count(2)))
    return next(slug for name in names if (slug := f"{category}/{name}") not in taken)


def _telling_sentence(text: str) -> str:
    pieces = sentences(text)
    return as_one_order(next(filter(is_instruction, pieces), pieces[0]))


def _words(clause: str) -> list[str]:
    # A piece of code is one word, and of a file's path the name says most.
    clause = re.sub(r"(?:[\w.*-]+/)+(?=[\w-]+\.\w)|\.(?:md|json|ya?ml|toml|sh)\b|'s?\b", "", clause.lower())
    clause = re.sub(r"\b(?:e\.g|i\.e|etc)\b|instead of|rather than", lambda m: "not" * (" " in m[0]), clause)
    pieces = re.finditer(r"`([^`]*)`|[^\s`]+", clause)
    words = ((piece[1] is not None, re.findall(r"[^\W_]+", piece[0])) for piece in pieces)
    joined = ((is_code, "-".join(parts[:4])) for is_code, parts in words if parts)
    return [word for is_code, word in joined if is_code or not _FILLER.fullmatch(word)]


def _name(words: list[str]) -> str:
    while len(words) > 1 and (_LINKING.fullmatch(words[-1]) or len("-".join(words)) > _LONGEST):
        words = words[:-1]
    return "-".join(words)[:_LONGEST].strip("-") or "rule"
