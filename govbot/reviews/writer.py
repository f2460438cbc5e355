"""Carrying out a review's steps."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from govbot.forge.threads import Asked, Marker, Thread, hide, visible
from govbot.lifecycle.editing import edits_for
from govbot.repository import Repository
from govbot.reviews.body import body, title
from govbot.reviews.branches import build
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.review import Review, ReviewResult, Step, digest
from govbot.rules.changes import Edits, diff
from govbot.settings.layout import Files

if TYPE_CHECKING:  # with no forge, PyGithub is never imported
    from govbot.forge.api import Forge

Addition = Callable[
    [Review], tuple[Files, str]
]  # a prune's report and new entries, and the opening of its body


class ReviewWriter:
    def __init__(
        self,
        repo: Repository,
        facts: ReviewFacts,
        files: Callable[[], Files],
        review: Review,
        addition: Addition,
    ) -> None:
        self._repo, self._facts, self._files = repo, facts, files
        self._review, self._addition = review, addition
        marker = review.pull.marker if review.pull else None
        self._asked: Asked | None = marker.asked if marker else None
        self._seal = review.found.seal if review.found else ""
        self.left = list(review.steps)

    def write(self) -> None:
        steps: dict[Step, Callable[[], None]] = {
            "push": self._push,
            "open": self._open,
            "comment": self._comment,
            "ask": self._ask,
            "describe": self._describe,
            "close": self._close,
            "delete branch": lambda: self._move(None),
        }
        while self.left:
            self._repo.before_writing()
            steps[self.left[0]]()
            del self.left[0]

    def shown(self, in_full: bool) -> ReviewResult:
        review = self._review
        shown = ReviewResult(
            branch=review.branch, owner=review.owner, decisions=review.decisions, steps=review.steps
        )
        shown.url, shown.title = review.pull.url if review.pull else "", title(review)
        if in_full and (review.decisions or review.quarter) and not self._is_edited:
            shown.body, shown.diff = self._text(), diff(*self._change)
        return shown

    @property
    def _is_edited(self) -> bool:
        return bool(self._review.found and self._review.found.edited)

    @property
    def _forge(self) -> "Forge":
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
        return body(self._review, self._facts, self._asked, self._extra[1])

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
        commit, self._seal = build(
            self._repo.git, self._facts.base, self._change[1], review.decisions, title(review)
        )
        self._move(commit)

    def _move(self, commit: str | None) -> None:
        found = self._review.found
        self._repo.move_branch(self._review.branch, commit, found.head if found else None)

    def _open(self) -> None:
        view, review = self._facts.forge, self._review
        assert view
        text = hide(self._text(), self._marker())
        review.pull = self._forge.open_pull(review.branch, view.default_branch, title(review), text)

    def _comment(self) -> None:
        for notice in self._review.notices:
            self._forge.comment(self._pull, hide(notice.text, notice.keys))

    def _ask(self) -> None:
        owner, records = self._review.owner, self._facts.records
        fallbacks = dict.fromkeys(
            (records.owners.get(records.settings.rule_file), records.settings.default_owner)
        )
        if owner and self._forge.ask_for_review(self._pull, owner):
            self._asked = "owner"
        elif any(
            self._forge.ask_for_review(self._pull, other) for other in fallbacks if other and other != owner
        ):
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
            self._forge.edit(pull, title=title(self._review), body=hide(self._text(), pull.marker))

    def _close(self) -> None:
        """In one request, so that no later cycle can take it for a person's closing."""
        pull = self._pull
        assert pull.marker
        marker = replace(pull.marker, closed=True, seal=self._seal)
        self._forge.edit(pull, state="closed", body=hide(visible(pull.body), marker))
