"""A category and a readable slug for an instruction."""

import re
from collections.abc import Container
from itertools import chain, count

from govbot.instructions.sentences import (
    NEGATIVE,
    as_one_order,
    is_instruction,
    main_clause,
    plain,
    sentences,
)

_THIS_NOT_THAT = r"(?:\w+ )?use (?:`[^`]*`|\S+?),? (?:not|never|instead of|rather than) "
_SIGNS = {
    "approval": r"\bask(?:ing)?(?: \w+){0,2} (?:first|before)\b"
    r"|\b(?:requires?|needs?|without|get|obtain|seek|ask for|wait for"
    r"|after) (?:[\w']+ ){0,3}(?:approval|permission|sign-off)\b"
    r"|\bwithout (?:asking|confirm)|\b(?:confirm|check) with\b",
    "uncertainty": r"\b(?:unsure|not sure|unclear|uncertain|in doubt)\b|^(?:if|when)\b[^,]*\bambiguous"
    rf"|^{NEGATIVE} (?:guess|assume|invent|make assumptions)\b|\b(?:state|list) (?:\w+ )?assumptions",
    "startup": r"\bbefore (?:you )?(?:start|begin|making (?:any )?changes)|\bstart by\b"
    r"|\bat the start of (?:\w+ )?(?:session|task)|^(?:always )?read\b.*(?:\.md|readme|\bdocs|before|first)",
    "forbidden": rf"^{NEGATIVE}|\b(?:must|should) (?:not|never)\b|\b(?:forbidden|prohibited|not allowed)\b"
    rf"|^{_THIS_NOT_THAT}",
    "done": r"\b(?:before|after) (?:\w+ ){0,3}(?:finish|commit|push|submit|merg|done|prs?\b|pull request)"
    r"|\bafter (?:\w+ )?(?:chang|alter|edit)|^(?:always |re-?)?run\b.*(?:test|check|lint|format)"
    r"|\b(?:must|should) pass\b|\b(?:changelog|changeset)\b"
    r"|^(?:always )?(?:write|add|update|implement) (?:\w+ ){0,2}(?:tests|snapshots|docs|documentation)\b",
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
_DESTROY = r"(?:delet|drop|truncat|wip|eras|overwrit|destroy|purg|reset)\w*"
_HARMS = {
    "secrets": r"\b(?:secrets?|credentials?|passwords?|(?:api|private|encryption|ssh|signing)[ _-]keys?)\b"
    r"|\b(?:pii|personal data|(?:access|auth|api|github|refresh) tokens?)\b|(?<!\w)\.env\b(?!\.example)"
    r"|\b(?:commit|log|print|expose|leak)\w* (?:any |the |or |\w+, )*tokens\b",
    "history": r"\bforce[- ]push|push\b.{0,20}(?:--force|-f\b)|\brewrit\w+ (?:\w+ ){0,2}history|\bamend"
    r"|reset --hard|\bgit clean|\b(?:push|commit)\w* (?:directly |straight )?to `?(?:main|master)\b",
    "production": r"\b(?:in|on|to|against|from|touch|modify|edit) (?:the )?prod(?:uction)?\b(?! code| build)"
    r"|/prod\b|\bproduction (?:data|config|server|system|environment|cluster)"
    r"|terraform (?:apply|destroy)|kubectl delete",
    "data": rf"\b{_DESTROY} (?:\w+ ){{0,3}}(?:data|databases?|db|tables?|buckets?|backups?|volumes?)\b"
    r"|\brm -\w*r|migrate reset|\b(?:existing|applied|merged) migrations?\b|\bback up\b",
    "releases": r"(?:^|\b(?:never|not|don't|before|to|or|only|run `\w+) )(?:publish|deploy|release)(?:ing)?\b"
    r"|\b(?:cut|tag|create|make)\w* (?:a |the )?releases?\b|\brelease(?:\.sh| script| branch| tag| workflow)",
    "money": r"\b(?:refunds?|payments?|money|invoices?|billing)\b",
}
_USUAL_WORDS = 5
_FEWEST_WORDS = 3
_LONGEST = 40


def category_of(text: str) -> str:
    """As a slug's prefix spells it."""
    sentence = re.sub(r" \([^()`]*\)", "", _telling_sentence(text))
    forms = (sentence, main_clause(sentence))
    fitting = (name for name, sign in _SIGNS.items() if any(re.search(sign, f, re.IGNORECASE) for f in forms))
    return next(fitting, "convention")


def guards_harm(text: str, category: str) -> bool:
    """Whether breaking the instruction could not be undone, so that silence is no reason to lower it."""
    orders = [plain(one) for one in sentences(text) if is_instruction(one)] or [plain(text)]
    harms = (re.search(sign, order, re.IGNORECASE) for sign in _HARMS.values() for order in orders)
    return category == "approval" or any(harms)


def slug_for(text: str, category: str, taken: Container[str], folder: str = "") -> str:
    clause = _NEGATION.sub("no ", main_clause(_LABEL.sub("", _telling_sentence(text))))
    if len(_words(clause)) < 2:  # "do so" says nothing without its condition
        clause = _NEGATION.sub("no ", plain(text).replace(",", ""))
    every = _words(clause)
    ends = (match.start() for match in _CLAUSE_END.finditer(clause) if match[1])
    starts = (_words(clause[:end]) for end in ends)
    short = next((words for words in starts if len(words) >= _FEWEST_WORDS), every)
    first = _name(short[: _USUAL_WORDS + (len(short) == _USUAL_WORDS + 1)])
    longer = (_name(every[:size]) for size in range(first.count("-") + 2, _USUAL_WORDS + 4))
    placed = [f"{first}-{_name(_words(folder.rpartition('/')[2]))}"] if folder else []
    names = chain([first], placed, longer, (f"{first}-{number}" for number in count(2)))
    return next(slug for name in names if (slug := f"{category}/{name}") not in taken)


def _telling_sentence(text: str) -> str:
    pieces = [piece for item in re.split(r"\n\s*[-*+] ", text) for piece in sentences(item)]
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
