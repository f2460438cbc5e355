"""Carrying out comment commands, and answering each comment once."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from govbot.errors import BadInput, Unreadable
from govbot.forge.threads import Comment, Thread, said
from govbot.lifecycle.decisions import decide
from govbot.reviews import messages
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.markdown import code
from govbot.reviews.requests import CommentCommand, Request, read_commands, read_request
from govbot.reviews.review import Notice, Review
from govbot.rules.history import RuleDecision
from govbot.settings.file import read_owner


def unanswered(pull: Thread, bot: str) -> Iterator[tuple[Comment, list[CommentCommand]]]:
    """What another bot writes, such as its own list of commands, is not meant for govbot."""
    answered = said(pull, bot)
    for comment in (one for one in pull.comments if not one.author.endswith("[bot]")):
        if answer_key(comment) not in answered and (commands := read_commands(comment.body)):
            yield comment, commands


def answer_key(comment: Comment) -> str:
    return f"answer {comment.id}"


def apply_commands(review: Review, held: dict[str, RuleDecision], facts: ReviewFacts) -> Iterator[Notice]:
    """Put people's choices into `held`, and yield the one answer that each comment gets."""
    if not review.pull or not facts.forge:
        return
    for comment, commands in unanswered(review.pull, facts.forge.bot):
        if (allowed := facts.may_write.get(comment.author)) is None:
            continue
        orders, reply = [one for one in commands if one.name != "help"], _Reply(comment, review, held, facts)
        if refusal := _refusal(comment, review, allowed) if orders else "":
            reply.lines.append(refusal)
        for command in () if refusal else orders:
            reply.obey(command)
        text = messages.answer(comment.author, reply.lines)
        if len(orders) < len(commands):
            example = min(held, default="SLUG")
            text = f"{text.rstrip()}\n\n{messages.help_text(example, facts.settings.lifecycle.term_days)}"
        yield Notice((answer_key(comment),), text, tuple(dict.fromkeys(reply.asks)))


def _refusal(comment: Comment, review: Review, is_allowed: bool) -> str:
    if not is_allowed:
        return messages.NO_ACCESS
    if comment.edited:  # anyone with write access can edit another's
        return messages.COMMENT_EDITED
    return messages.NOT_ON_EDITED if review.found and review.found.edited else ""


@dataclass
class _Reply:
    comment: Comment
    review: Review
    held: dict[str, RuleDecision]
    facts: ReviewFacts
    lines: list[str] = field(default_factory=list)
    asks: list[str] = field(default_factory=list)

    def obey(self, command: CommentCommand) -> None:
        try:
            request = self._read(command)
        except BadInput as refusal:
            self.lines.append(messages.refused(command.name, str(refusal)))
            return
        for slug in request.slugs:
            try:
                act = self._hand_over if command.name == "owner" else self._decide
                self.lines.append(act(command, request, self.facts.rules[slug].rule.slug))
            except BadInput as refusal:
                whose = f"{code(slug)}: " * (len(request.slugs) > 1)
                self.lines.append(messages.refused(command.name, f"{whose}{refusal}"))

    def _read(self, command: CommentCommand) -> Request:
        facts, held, pull = self.facts, self.held, self.review.pull
        # A slug may be left out only where the author saw one rule, and it is still the only one.
        shown = facts.described(pull.marker) if pull and pull.marker else {}
        only = next(iter(held)) if len(held) == 1 and shown.keys() == held.keys() else None
        here = facts.rules if self.review.quarter else {*held, *(one.rule.slug for one in facts.deleted)}
        request = read_request(command, here, facts.rules, only)
        if not 0 <= request.term_days <= (longest := facts.settings.lifecycle.farthest_days):
            raise BadInput(f"A term must be from 1 to {longest:,} days.")
        return request

    def _decide(self, command: CommentCommand, request: Request, slug: str) -> str:
        tracked, earlier, comment = self.facts.rules[slug], self.held.get(slug), self.comment
        choice = decide(
            tracked, command.action, self.facts.today, request.reason, f"@{comment.author}", request.to
        )
        order = [one.id for one in self.review.pull.comments] if self.review.pull else []
        if earlier and earlier.comment in order[order.index(comment.id) + 1 :]:
            raise BadInput("A later comment has decided this rule.")
        owner = earlier.owner if earlier else ""
        self.held[slug] = replace(choice, comment=comment.id, term_days=request.term_days, owner=owner)
        self.asks += [tracked.status.owner] if self.review.quarter and tracked.status.owner else []
        return messages.applied(self.held[slug], tracked.status)

    def _hand_over(self, command: CommentCommand, request: Request, slug: str) -> str:
        try:
            owner = read_owner(request.reason.removeprefix("to "))
        except Unreadable:
            raise BadInput(f"Name the new owner, as in {code(f'/owner {slug} @user')}.") from None
        decision = self.held.get(slug) or decide(self.facts.rules[slug], "keep", self.facts.today)
        self.held[slug] = replace(decision, owner=owner)
        self.asks.append(owner)
        return messages.handed_over(slug, owner)
