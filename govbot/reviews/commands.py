"""Comment commands such as `/keep`: reading them, and carrying them out."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple, cast

from markdown_it import MarkdownIt
from msgspec.structs import replace

from govbot.errors import BadInput
from govbot.forge.threads import Comment, Thread, said
from govbot.lifecycle.decisions import decide
from govbot.reviews import messages
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.markdown import code
from govbot.reviews.review import Notice, Review
from govbot.rules.history import Action, RuleDecision
from govbot.rules.rule import Severity
from govbot.text import did_you_mean, slugify

_MARKDOWN = MarkdownIt("commonmark").disable(["inline", "text_join", "lheading"])
_COMMAND = re.compile(r" {0,3}/(keep|lower|withhold|delete|restore)(?:[ \t\xa0]+(.*))?", re.IGNORECASE)
_QUOTING = re.compile(r"<!--.*?(?:-->|\Z)|<(pre|code|blockquote)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", re.DOTALL)
_SEVERITY = re.compile(r"(?:--to[ =]|to )(warn|info)\b[\s,:]*|(warn|info)$", re.IGNORECASE)


class CommentCommand(NamedTuple):
    name: str
    words: str

    @property
    def action(self) -> Action:
        return cast(Action, "lower" if self.name == "withhold" else self.name)

    @property
    def slug(self) -> str:
        """Its first word, which may name a rule."""
        return slugify("".join(self.words.split()[:1]).rstrip(":,."))


class CommandRequest(NamedTuple):
    slug: str
    reason: str
    to: Severity | None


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


def unanswered(pull: Thread, bot: str) -> Iterator[tuple[Comment, list[CommentCommand]]]:
    answered = said(pull, bot)
    for comment in pull.comments:
        if answer_key(comment) not in answered and (commands := read_commands(comment.body)):
            yield comment, commands


def answer_key(comment: Comment) -> str:
    return f"answer {comment.id}"


def read_request(
    command: CommentCommand, here: Collection[str], known: Collection[str], only: str | None
) -> CommandRequest:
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
    return CommandRequest(slug, reason.lstrip("—–:, "), to)


def apply_commands(review: Review, held: dict[str, RuleDecision], facts: ReviewFacts) -> Iterator[Notice]:
    """Put people's choices into `held`, and yield the one answer that each comment gets."""
    if not review.pull or not facts.forge:
        return
    for comment, commands in unanswered(review.pull, facts.forge.bot):
        allowed = facts.may_write.get(comment.author)
        if allowed is None:
            continue
        if not allowed:
            lines = [messages.NO_ACCESS]
        elif comment.edited:  # anyone with write access can edit another's
            lines = [messages.COMMENT_EDITED]
        elif review.found and review.found.edited:
            lines = [messages.NOT_ON_EDITED]
        else:
            lines = [_apply(command, comment, review, held, facts) for command in commands]
        yield Notice((answer_key(comment),), messages.answer(comment.author, lines))


def _apply(
    command: CommentCommand,
    comment: Comment,
    review: Review,
    held: dict[str, RuleDecision],
    facts: ReviewFacts,
) -> str:
    # A slug may be left out only where the author saw one rule, and it is still the only one.
    shown = facts.described(review.pull.marker) if review.pull and review.pull.marker else {}
    only = next(iter(held)) if len(held) == 1 and shown.keys() == held.keys() else None
    try:
        here = facts.rules if review.quarter else {*held, *(one.rule.slug for one in facts.deleted)}
        slug, reason, to = read_request(command, here, facts.rules, only)
        tracked = facts.rules[slug]
        choice = decide(tracked, command.action, facts.today, reason, f"@{comment.author}", to)
    except BadInput as refusal:
        return messages.refused(command.name, str(refusal))
    earlier = held.get(choice.slug)
    order = [one.id for one in review.pull.comments] if review.pull else []
    if earlier and earlier.comment in order[order.index(comment.id) + 1 :]:
        return messages.refused(command.name, "A later comment has decided this rule.")
    held[choice.slug] = replace(choice, comment=comment.id)
    return messages.applied(choice, tracked.status)
