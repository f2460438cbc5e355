"""Reading `/keep`, `/lower`, `/withhold`, `/delete` and `/restore` from comments."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple, cast

from markdown_it import MarkdownIt

from govbot.core.reviews.markdown import code
from govbot.core.reviews.markers import said
from govbot.core.text import did_you_mean, slugify
from govbot.model.errors import BadInput
from govbot.model.history import Action
from govbot.model.review import Comment, Thread
from govbot.model.rule import Severity

_MARKDOWN = MarkdownIt("commonmark").disable(["inline", "text_join", "lheading"])
_COMMAND = re.compile(r" {0,3}/(keep|lower|withhold|delete|restore)(?:[ \t\xa0]+(.*))?", re.IGNORECASE)
_QUOTING = re.compile(r"<!--.*?(?:-->|\Z)|<(pre|code|blockquote)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", re.DOTALL)
_SEVERITY = re.compile(r"(?:--to[ =]|to )(warn|info)\b[\s,:]*|(warn|info)$", re.IGNORECASE)


class Command(NamedTuple):
    name: str
    words: str

    @property
    def action(self) -> Action:
        return cast(Action, "lower" if self.name == "withhold" else self.name)

    @property
    def slug(self) -> str:
        """Its first word, which may name a rule."""
        return slugify("".join(self.words.split()[:1]).rstrip(":,."))


class Request(NamedTuple):
    slug: str
    reason: str
    to: Severity | None


def read_commands(body: str) -> list[Command]:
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
                    commands.append(Command(match[1].lower(), match[2] or ""))
    return commands


def _lines_inside(text: str, match: re.Match[str]) -> range:
    first = text.count("\n", 0, match.start())
    return range(first + 1, first + 1 + match[0].count("\n"))


def unanswered(pull: Thread, bot: str) -> Iterator[tuple[Comment, list[Command]]]:
    """An edited comment is no authority, since anyone with write access can edit another's."""
    answered = said(pull, bot)
    for comment in pull.comments:
        is_new = not comment.edited and answer_key(comment) not in answered
        if is_new and (commands := read_commands(comment.body)):
            yield comment, commands


def answer_key(comment: Comment) -> str:
    return f"answer {comment.id}"


def read_request(
    command: Command, here: Collection[str], known: Collection[str], only: str | None
) -> Request:
    """`here` holds the rules that may be decided, and `only` the one that needs no naming."""
    named, rest = command.slug, "".join(command.words.split(maxsplit=1)[1:])
    if named in here:
        slug, reason = named, rest
    elif named in known:
        raise BadInput(f"{code(named)} is not in this pull request.")
    elif only and "/" not in named and not did_you_mean(named, known):
        slug, reason = only, command.words
    elif not named:
        raise BadInput(f"Name the rule, as in `/{command.name} SLUG reason`.")
    else:
        raise BadInput(f"There is no rule {code(named, 80)} here. Copy its slug from the table above.")
    to: Severity | None = None if command.name == "withhold" else "info"
    if command.name == "lower" and (match := _SEVERITY.match(reason)):
        to, reason = cast(Severity, (match[1] or match[2]).lower()), reason[match.end() :]
    return Request(slug, reason.lstrip("—–:, "), to)
