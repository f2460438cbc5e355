"""Carrying out the commands in a pull request's comments."""

from collections.abc import Iterator

from msgspec.structs import replace

from govbot.core.decisions import decide
from govbot.core.reviews import messages
from govbot.core.reviews.commands import Command, answer_key, read_request, unanswered
from govbot.core.reviews.situation import Situation
from govbot.model.errors import BadInput
from govbot.model.history import Decision
from govbot.model.review import Comment, Notice, Review


def apply_commands(review: Review, held: dict[str, Decision], now: Situation) -> Iterator[Notice]:
    """Put people's choices into `held`, and yield the one answer that each comment gets."""
    if not review.pull or not now.forge:
        return
    for comment, commands in unanswered(review.pull, now.forge.bot):
        allowed = now.may_write.get(comment.author)
        if allowed is None:
            continue
        if not allowed:
            lines = [messages.NO_ACCESS]
        elif review.found and review.found.edited:
            lines = [messages.NOT_ON_EDITED]
        else:
            lines = [_apply(command, comment, review, held, now) for command in commands]
        yield Notice((answer_key(comment),), messages.answer(comment.author, lines))


def _apply(
    command: Command, comment: Comment, review: Review, held: dict[str, Decision], now: Situation
) -> str:
    # A slug may be left out only where the author saw one rule, and it is still the only one.
    shown = now.described(review.pull.marker) if review.pull and review.pull.marker else {}
    only = next(iter(held)) if len(held) == 1 and shown.keys() == held.keys() else None
    try:
        here = now.rules if review.quarter else {*held, *(one.rule.slug for one in now.deleted)}
        slug, reason, to = read_request(command, here, now.rules, only)
        standing = now.rules[slug]
        choice = decide(standing, command.action, now.today, reason, f"@{comment.author}", to)
    except BadInput as refusal:
        return messages.refused(command.name, str(refusal))
    earlier = held.get(choice.slug)
    if earlier and earlier.comment > comment.id:
        return messages.refused(command.name, "A later comment has decided this rule.")
    held[choice.slug] = replace(choice, comment=comment.id)
    return messages.applied(choice, standing.status)
