"""Carrying out a review's steps."""

from collections.abc import Callable
from functools import cached_property, partial

from msgspec.structs import replace

from govbot.forge.threads import Asked, Marker, Thread, hide, said, visible
from govbot.git.refusals import Refused
from govbot.lifecycle.editing import edits_for
from govbot.repository import Repository
from govbot.reviews import messages
from govbot.reviews.body import body, title
from govbot.reviews.commits import build, with_prefix
from govbot.reviews.details import Examples
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.review import Review, ReviewResult, Step, digest
from govbot.rules.changes import Edits, diff
from govbot.rules.history import WEAKENING
from govbot.settings.layout import Files
lazy from govbot.forge.api import Forge

Addition = Callable[
    [Review], tuple[Files, str]
]  # a prune's report and new entries, and the opening of its body


def ask(forge: Forge, pull: Thread, owner: str) -> Asked | None:
    """How the owner was asked to review, if that could be done."""
    if forge.ask_for_review(pull, owner):
        return "owner"
    if not forge.can_only_mention(owner):
        return None
    if (key := f"mention {digest(owner)}") not in said(pull, forge.client.login):
        forge.comment(pull, hide(messages.mention(owner), [key]))
    return "mentioned"


def ask_owners(forge: Forge, pull: Thread, review: Review, facts: ReviewFacts) -> None:
    """Each other person or team whose rules the pull request changes."""
    owners = {facts.rules[decision.slug].status.owner for decision in review.decisions} - {review.owner}
    for owner in sorted(filter(None, owners)):
        ask(forge, pull, owner)


class ReviewWriter:
    def __init__(
        self,
        repo: Repository,
        facts: ReviewFacts,
        files: Callable[[], Files],
        review: Review,
        addition: Addition,
        examples: Examples,
    ) -> None:
        self._repo, self._facts, self._files = repo, facts, files
        self._review, self._addition, self._examples = review, addition, examples
        marker = review.pull.marker if review.pull else None
        self._asked: Asked | None = marker.asked if marker else None
        self._seal = review.found.seal if review.found else ""
        self.left = list(review.steps)

    def write(self) -> Refused | None:
        """Gives the refusal of a push, which must not keep other reviews from being written."""
        steps: dict[Step, Callable[[], None]] = {
            "push": self._push,
            "open": self._open,
            "comment": self._comment,
            "ask": self._ask,
            "describe": self._describe,
            "close": self._close,
            "delete branch": self._delete,
        }
        while self.left:
            self._repo.before_writing()
            try:
                steps[self.left[0]]()
            except Refused as refusal:
                self._tell_of(refusal)
                return refusal
            del self.left[0]
        return None

    def _tell_of(self, refusal: Refused) -> None:
        review, view = self._review, self._facts.forge
        if not review.pull or not view or not review.found:
            return
        wanted = {decision.slug for decision in review.decisions if decision.action in WEAKENING}
        is_withdrawing = any(
            one.action in WEAKENING and one.slug not in wanted for one in review.found.decisions
        )
        text = messages.stopped(refusal.fix, is_withdrawing)
        if (key := f"stopped {digest(text + review.found.head)}") not in said(review.pull, view.bot):
            self._forge.comment(review.pull, hide(text, [key]))

    def shown(self, in_full: bool) -> ReviewResult:
        review = self._review
        shown = ReviewResult(
            branch=review.branch, owner=review.owner, decisions=review.decisions, steps=review.steps
        )
        shown.url, shown.title = review.pull.url if review.pull else "", self._title
        if in_full and (review.decisions or review.quarter) and not self._is_edited:
            shown.body, shown.diff = self._text(), diff(*self._change)
        return shown

    @property
    def _title(self) -> str:
        return with_prefix(title(self._review), self._facts.settings.review)

    @property
    def _is_edited(self) -> bool:
        return bool(self._review.found and self._review.found.edited)

    @property
    def _forge(self) -> Forge:
        assert self._repo.forge
        return self._repo.forge

    @property
    def _pull(self) -> Thread:
        assert self._review.pull
        return self._review.pull

    @cached_property
    def _extra(self) -> tuple[Files, str]:
        return self._addition(self._review) if self._review.quarter else ({}, "")

    @cached_property
    def _change(self) -> tuple[Files, Edits]:
        """The decisions are made on top of a prune's own edits, since both change the rule files."""
        facts, added = self._facts, self._extra[0]
        decisions, records = self._review.decisions, facts.records
        git, files = self._repo.git, {**self._files(), **added}
        before, edits = edits_for(decisions, facts.rules, records, files, partial(git.file, facts.base), git)
        before = {path: data for path, data in before.items() if path not in added}
        return {**before, **self._files()}, {**added, **edits}

    def _text(self) -> str:
        return body(self._review, self._facts, self._examples, self._asked, self._extra[1])

    def _marker(self) -> Marker:
        review = self._review
        return Marker(
            kind="prune" if review.quarter else "review",
            branch=review.branch,
            owner=review.owner,
            seal=self._seal,
            rules={digest(decision.slug): decision.action for decision in review.decisions},
            asked=self._asked,
        )

    def _push(self) -> None:
        review = self._review
        facts, edits = self._facts, self._change[1]
        commit, self._seal = build(
            self._repo, facts.base, edits, review.decisions, self._title, review.branch, facts.settings
        )
        self._move(commit)

    def _delete(self) -> None:
        try:
            self._move(None)
        except Refused as refusal:  # it does no harm where it is
            self._repo.note(f"{self._review.branch} could not be deleted. {refusal.fix}")

    def _move(self, commit: str | None) -> None:
        found = self._review.found
        self._repo.move_branch(self._review.branch, commit, found.head if found else None)

    def _open(self) -> None:
        view, review = self._facts.forge, self._review
        assert view
        text = hide(self._text(), self._marker())
        review.pull = self._forge.open_pull(review.branch, view.default_branch, self._title, text)

    def _comment(self) -> None:
        for notice in self._review.notices:
            for owner in notice.asks:
                ask(self._forge, self._pull, owner)
            self._forge.comment(self._pull, hide(notice.text, notice.keys))

    def _ask(self) -> None:
        owner, records = self._review.owner, self._facts.records
        fallbacks = dict.fromkeys(
            (records.owners.get(records.settings.rule_file), records.settings.default_owner)
        )
        if labels := records.settings.review.labels:
            self._forge.label(self._pull, labels)
        if self._review.quarter:
            ask_owners(self._forge, self._pull, self._review, self._facts)
        if owner and (asked := ask(self._forge, self._pull, owner)):
            self._asked = asked
        elif any(ask(self._forge, self._pull, other) for other in fallbacks if other and other != owner):
            self._asked = "fallback"
        else:
            self._asked = "nobody"

    def _describe(self) -> None:
        pull = self._pull
        if (
            self._is_edited and pull.marker
        ):  # the text may no longer describe the branch, so it is not renewed
            pull.marker = replace(pull.marker, asked=self._asked, closed=False)
            self._forge.edit(pull, body=hide(visible(pull.body), pull.marker))
        else:
            pull.marker = self._marker()
            self._forge.edit(pull, title=self._title, body=hide(self._text(), pull.marker))

    def _close(self) -> None:
        """In one request, so that no later cycle can take it for a person's closing."""
        pull = self._pull
        assert pull.marker
        marker = replace(pull.marker, closed=True, seal=self._seal)
        self._forge.edit(pull, state="closed", body=hide(visible(pull.body), marker))
