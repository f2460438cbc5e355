"""Telling an instruction from a description, by the way English words an order."""

import re
from functools import lru_cache


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_VERBS = _any_of(
    """accept add adhere adopt aim always analyse analyze annotate apply ask assess assume avoid be break bump
    catch choose cite clean co-locate colocate confirm conform consider consult create declare define
    delete describe disable discuss do don't enable ensure escalate exclude explain expose extend extract
    favor favour fix focus follow fulfil fulfill give handle identify implement include inspect install
    invoke keep leave let locate maintain make mention mimic minimise minimize modify move never no obtain
    omit organise organize place prefer prefix preserve prioritise prioritize provide put raise re-run
    reach rebuild refactor regenerate remember remove rename repeat replace rerun respect respond restart
    reuse rely run send separate skip specify split squash start stay stick stop strive submit take tell
    think throw treat try understand update use validate verify wait wrap write"""
)
# "Test every change" is an order, but "Test files live in tests/" is not.
_ALSO_NOUNS = _any_of(
    """branch build call change check comment commit document edit export format group import limit lint log
    mark match merge mock name note open pass pin push read rebase record report return review search set sign
    sort store tag test"""
)
_DESCRIBES = _any_of(
    "is are was has have lives? runs? uses? of goes mirrors? contains? can will output outputs"
)
_ORDER = re.compile(
    rf"(?:(?:please|also|only|then|first|just|instead|\w+ly),? )*"
    rf"(?:{_VERBS}|{_ALSO_NOUNS}(?!(?: \S+)? {_DESCRIBES}\b| that\b| \w+:?$|(?: \w+){{1,2}}: "
    rf"|(?: \w+)? \w+ed as\b))(?: |[.!]?$)(?!of )",
    re.IGNORECASE,
)
_DUTY = re.compile(
    r"\b(?:must|should|shall|do not|don't(?! need| have)|(?<!when you )(?<!if you )needs? to"
    r"|make sure|forbidden|prohibited|mandatory|"
    rf"not (?:allowed|permitted)|required (?:for|on|in|before)|(?:never"
    rf"|always) (?:{_VERBS}\b|re-\w+)|remember to|"
    r"(?:requires?|needs?) (?:\w+ ){0,2}(?:approval|permission|sign-off))\b",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"(?:(?:when|whenever|if|before|after|for|in|while|unless|once|where|on|to)\b[^,]*,|[^:`]{1,40}:) ",
    re.IGNORECASE,
)
_LONG = 400  # characters
_LOOK_UP = re.compile(r"[^:`]{1,60}: `[^`]+`\.?")  # "Run the tests: `make test`"
_END = re.compile(r"`[^`]*`|(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)([.!?][*_)]{0,3}\s+)")
_MARKUP = re.compile(r"(`+[^`]*`+)|\[([^\]]*)\]\([^)]*\)|\*+|(?<!\w)_+|_+(?!\w)")
_DECORATION = re.compile(r"^(?:\[[ xX]\]|[^\w`\"'\[(@.]|(?:IMPORTANT|CRITICAL|Important|Critical)[:!])+")

NEGATIVE = (
    r"(?:(?:you |agents? )?(?:must|should|may|shall) (?:not|never)|never(?: ever)?|do not|don't|avoid|"
    r"forbidden|prohibited|no)\b"
)


# A heading or lead-in that turns each item below it into a ban.
BAN = (
    rf"(?:{NEGATIVE}(?: do)?|don'ts|(?:forbidden|prohibited) \w+|anti-?patterns|"
    r"(?:what|things) (?:not to do|to avoid))"
)


# Words that each item below them completes: "Never:", "All changes need to:".
_STEM = re.compile(
    rf"(?:{BAN}|always(?: do)?|do|ask (?:first|before)|.*\b(?:must|should)(?: not| never| always)?|"
    r".*\b(?:needs?|remember|sure) to):?",
    re.IGNORECASE,
)
_STATEMENT = re.compile(
    r"`[^`]+`(?::| [—–-]| \w+s) |(?:[^\s,;:]+ ){1,4}(?:is|are|lives?|uses?|has|have|contains?|excluded) "
    r"|(?:Ex|In)cludes |(?:Run|Use|Doe|Contain)s "
)
_AFTERTHOUGHT = re.compile(rf"(?: [—–]|;|, (?:so|please)) (?!no |place |split |stop |stay |clean ){_VERBS} ")


@lru_cache(maxsize=50_000)
def plain(text: str) -> str:
    """On one line, without emphasis, link targets or a leading emoji. Code keeps its backticks."""
    words = " ".join(text.replace("’", "'").replace("❌", "Never: " * text.startswith("❌")).split())
    return _DECORATION.sub("", _MARKUP.sub(lambda match: match[1] or match[2] or "", words)).strip()


def sentences(text: str) -> list[str]:
    """Pieces that join up to `text` again."""
    ends = [match.end() for match in _END.finditer(text) if match[1]]
    pieces = (text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece for piece in pieces if piece]


def as_one_order(sentence: str) -> str:
    """Plain words, with "Don'ts: use x" and "Never: don't use x" both as "Never use x"."""
    return re.sub(rf"^{BAN}: (?:{NEGATIVE} )?", "Never ", plain(sentence), flags=re.IGNORECASE)


def main_clause(sentence: str) -> str:
    """The order itself, past a label or a condition that opens the sentence."""
    opening = None if _ORDER.match(sentence) else _OPENING.match(sentence)
    rest = sentence[opening.end() :] if opening else ""
    return rest if _ORDER.match(rest) else sentence


def is_duty(sentence: str) -> bool:
    words = re.sub(r"`[^`]*`", "code", plain(sentence))
    return bool(
        _DUTY.search(words) or re.match(rf"{NEGATIVE}|always\b|before\b|after\b", words, re.IGNORECASE)
    )


def is_instruction(sentence: str) -> bool:
    words = plain(sentence)
    if is_duty(words) or sentence.lstrip("*").startswith(("IMPORTANT", "CRITICAL")):
        return True
    return not _LOOK_UP.fullmatch(words) and bool(
        _ORDER.match(main_clause(words)) or _AFTERTHOUGHT.search(words)
    )


def instructs(text: str) -> bool:
    """A long description often says what a thing must or does not do, and that orders nothing."""
    pieces = sentences(text)
    if len(text) > _LONG and not is_instruction(pieces[0]):
        return any(_ORDER.match(main_clause(plain(one))) and not one.startswith("No ") for one in pieces)
    return any(map(is_instruction, pieces))


def is_stem(text: str) -> bool:
    return bool(_STEM.fullmatch(plain(text)))


def describes(text: str) -> bool:
    """Whether it plainly says what something is or does, and orders nothing."""
    words = plain(text)
    return bool(_STATEMENT.match(words) or _LOOK_UP.fullmatch(words)) and not instructs(text)
