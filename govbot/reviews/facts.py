"""Everything that planning a repository's reviews goes by."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property

from govbot.evidence.doubts import Doubt
from govbot.forge.pages import Pages
from govbot.forge.threads import ForgeView, Marker, Thread
from govbot.lifecycle.decisions import still_applies
from govbot.lifecycle.status import TrackedRule
from govbot.reviews.review import DECISION_BRANCHES, Branch, digest
from govbot.rules.findings import Finding
from govbot.rules.history import Action, RuleDecision
from govbot.rules.records import Records
from govbot.settings.keys import Settings


@dataclass(frozen=True)
class ReviewFacts:
    repo: str
    records: Records
    tracked_rules: Sequence[TrackedRule]
    today: date
    base: str = ""  # the commit that reviews branch from
    branches: Mapping[str, Branch] = field(default_factory=dict)
    forge: ForgeView | None = None
    may_write: Mapping[str, bool] = field(default_factory=dict)  # by login; absent if not known yet
    doubts: Sequence[Doubt] = ()
    deleted: Sequence[TrackedRule] = ()  # the deleted rules that someone has asked to restore
    unanswered: Sequence[str] = ()  # those whose access could not be looked up
    pages: Pages | None = None
    vague: Sequence[Finding] = ()  # the audit's, for the standing issue
    accounts: Sequence[str] = ()  # that git knows govbot to have written as

    @property
    def settings(self) -> Settings:
        return self.records.settings

    @cached_property
    def rules(self) -> dict[str, TrackedRule]:
        """By slug, and by any slug that a rule had before."""
        former = {name.slug: tracked for tracked in self.tracked_rules for name in tracked.life.names}
        return former | {tracked.rule.slug: tracked for tracked in (*self.deleted, *self.tracked_rules)}

    def pulls(self) -> Iterator[tuple[Thread, Marker]]:
        for thread in self.forge.threads if self.forge else ():
            if thread.is_pull and thread.marker:
                yield thread, thread.marker

    def address(self, path: str, line: int = 0) -> str:
        """Of a line as it stands before any review, or nothing where there is no forge."""
        return self.pages.line(self.base, path, line) if self.pages else ""

    @cached_property
    def sent(self) -> dict[str, str]:
        """The rules that a person has sent a decision on, with its branch, until that is merged or old."""
        return {
            self.rules[decision.slug].rule.slug: name
            for name, branch in self.branches.items()
            if name.startswith(DECISION_BRANCHES) and not self._was_closed(name)
            for decision in branch.decisions
            if decision.slug in self.rules
            and still_applies(decision, self.rules[decision.slug])
            and (self.today - decision.day).days < self.settings.review.refresh_days
            and not self._has_relapsed_since(decision)
        }

    def _was_closed(self, branch: str) -> bool:
        return any(marker.branch == branch and pull.closed for pull, marker in self.pulls())

    def _has_relapsed_since(self, decision: RuleDecision) -> bool:
        is_known = decision.relapsed or decision.action == "restore"
        return not is_known and "relapsed" in self.rules[decision.slug].status.flags

    def described(self, marker: Marker) -> dict[str, Action]:
        """What a pull request's body proposes, by each rule's slug of today."""
        found = ((self._by_digest.get(key), action) for key, action in marker.rules.items())
        return {tracked.rule.slug: action for tracked, action in found if tracked}

    @cached_property
    def snoozed(self) -> dict[str, date]:
        """The rules left alone after a person closed or reverted their review, and the day that ends."""
        until: dict[str, date] = {}
        for slug, action, day in self._refusals():
            end = day + timedelta(self.settings.review.snooze_days)
            is_new_relapse = "relapsed" in self.rules[slug].status.flags and action != "restore"
            if self.today < end and not is_new_relapse:
                until[slug] = max(end, until.get(slug, end))
        return until

    def _refusals(self) -> Iterator[tuple[str, Action, date]]:
        for pull, marker in self.pulls():
            if pull.closed and not pull.merged and not marker.closed and marker.kind != "decision":
                yield from ((slug, action, pull.closed) for slug, action in self.described(marker).items())
        for tracked in self.tracked_rules:
            for past in tracked.life.decisions:
                if past.reverted:
                    yield tracked.rule.slug, past.decision.action, past.reverted

    @cached_property
    def _by_digest(self) -> dict[str, TrackedRule]:
        return {digest(slug): tracked for slug, tracked in self.rules.items()}
