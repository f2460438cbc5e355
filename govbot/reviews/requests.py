"""Reading comment commands such as `/keep`: which lines are commands, and what each asks for."""

import re
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple, cast

from markdown_it import MarkdownIt

from govbot.errors import BadInput
from govbot.reviews.markdown import code
from govbot.rules.history import Action
from govbot.rules.rule import Severity
from govbot.text import did_you_mean, slugify

_MARKDOWN = MarkdownIt("commonmark").disable(["inline", "text_join", "lheading"])
_COMMAND = re.compile(
    r" {0,3}/(keep|lower|withhold|delete|restore|owner|help)(?:[ \t\xa0]+(.*))?", re.IGNORECASE
)
_QUOTING = re.compile(r"<!--.*?(?:-->|\Z)|<(pre|code|blockquote)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", re.DOTALL)
_SEVERITY = re.compile(r"(?:--to[ =]|to )(warn|info)\b[\s,:]*|(warn|info)$", re.IGNORECASE)
_TERM = re.compile(
    r"for (?:(\d{1,6}|an?|one|two|three|six) ?)(d(?:ays?)?|w(?:eeks?)?|months?|years?)\b[\s,:.]*", re.I
)
_NUMBERS = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "six": 6}
_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}
_WORD = re.compile(r"\s*([^\s,]+)\s*(,|and\b|$)?", re.IGNORECASE)


class CommentCommand(NamedTuple):
    name: str
    words: str

    @property
    def action(self) -> Action:
        return cast(Action, "lower" if self.name == "withhold" else self.name)


class Request(NamedTuple):
    slugs: list[str]
    reason: str  # or for `/owner`, the new owner
    to: Severity | None
    term_days: int


def read_commands(body: str) -> list[CommentCommand]:
    """Commands start a line of a plain paragraph: not of a quote, a list, code or an HTML comment."""
    if "/" not in body:
        return []
    body = re.sub(r"\r\n?", "\n", body)
    quoted = {number for match in _QUOTING.finditer(body) for number in _lines_inside(body, match)}
    commands = []
    for opening, token in pairwise(_MARKDOWN.parse(body)):
        if opening.type == "paragraph_open" and opening.level == 0 and opening.map:
            spans = _CODE_SPAN.finditer(token.content)
            in_code = {number for match in spans for number in _lines_inside(token.content, match)}
            for number, line in enumerate(token.content.split("\n")):
                match = _COMMAND.fullmatch(line.rstrip())
                if match and number not in in_code and opening.map[0] + number not in quoted:
                    commands.append(CommentCommand(match[1].lower(), match[2] or ""))
    return commands


def _lines_inside(text: str, match: re.Match[str]) -> range:
    first = text.count("\n", 0, match.start())
    return range(first + 1, first + 1 + match[0].count("\n"))


def read_request(
    command: CommentCommand, here: Collection[str], known: Collection[str], only: str | None
) -> Request:
    """`here` holds the rules that may be decided, and `only` the one that needs no naming."""
    slugs, rest = _named(command, here, known, only)
    to: Severity | None = None if command.name == "withhold" else "info"
    term_days = 0
    for _ in range(2):  # they may come in either order
        if command.name == "lower" and (match := _SEVERITY.match(rest)):
            to, rest = cast(Severity, (match[1] or match[2]).lower()), rest[match.end() :]
        if command.name != "delete" and not term_days and (match := _TERM.match(rest)):
            count = _NUMBERS.get(match[1].lower()) or int(match[1])
            term_days, rest = count * _DAYS[match[2][0].lower()] or -1, rest[match.end() :]
    return Request(slugs, rest.lstrip("—–:, "), to, term_days)


def _named(
    command: CommentCommand, here: Collection[str], known: Collection[str], only: str | None
) -> tuple[list[str], str]:
    """The rules at the start, and the words after them."""
    slugs: list[str] = []
    rest, is_expected = command.words, not only
    while match := _WORD.match(rest):
        name = slugify(match[1].rstrip(":."))
        # A reason may start with a word that ends some rule's name, so a plain word must be meant as one.
        is_plain = name.isalpha() and "`" not in match[1] and match.end(1) < len(rest.rstrip())
        if not (slug := _rule_named(name, here, known, may_be_ending=is_expected or not is_plain)):
            break
        slugs.append(slug)
        rest, is_expected = rest[match.end() :].lstrip(), match[2] == ","
    if slugs or only:
        return list(dict.fromkeys(slugs)) or [only or ""], rest
    if not match:
        raise BadInput(f"Name the rule, as in {code(f'/{command.name} {min(here, default=str())}')}.")
    raise BadInput(f"There is no rule {code(match[1], 80)} here. Copy its name from the table above.")


def _rule_named(name: str, here: Collection[str], known: Collection[str], may_be_ending: bool) -> str | None:
    if name in here:
        return name
    endings = (f"/{name}", f"-{name}") if may_be_ending else ()
    fitting = [slug for slug in here if slug.endswith(endings[:1])] or [
        s for s in here if s.endswith(endings)
    ]
    if len(fitting) > 1:
        raise BadInput(
            f"{code(name, 80)} could mean {' or '.join(map(code, sorted(fitting)[:5]))}. Write more of it."
        )
    if fitting:
        return fitting[0]
    if name in known or (may_be_ending and any(slug.endswith(endings[:1]) for slug in known)):
        raise BadInput(f"{code(name)} is not in this pull request.")
    categories = {slug.partition("/")[0] for slug in known}
    names = [*known, *(slug.partition("/")[2] for slug in known if "-" in name)]
    if ("/" in name and name.partition("/")[0] in categories) or (
        not name.isalpha() and did_you_mean(name, names)
    ):
        raise BadInput(f"There is no rule {code(name, 80)} here. Copy its name from the table above.")
    return None
