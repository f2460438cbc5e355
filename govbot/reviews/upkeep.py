"""Keeping one open review true: what stays in it, what people are told, and what must be written."""

from collections.abc import Collection, Iterator
from datetime import date

from msgspec.structs import replace

from govbot.forge.threads import said
from govbot.lifecycle.assess import lacks_evidence
from govbot.lifecycle.decisions import decide, still_applies, verb
from govbot.lifecycle.proposals import is_waiting
from govbot.lifecycle.status import Status, TrackedRule
from govbot.reviews import messages
from govbot.reviews.commands import apply_commands
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.review import Notice, Review, Step, digest
from govbot.rules.history import WEAKENING, RuleDecision


def bring_up_to_date(review: Review, taken: Collection[str], facts: ReviewFacts) -> None:
    """`taken` holds the rules that another open review already has."""
    if review.found and review.found.edited:
        held = _as_described(review, facts)
        review.notices = [Notice(("edited",), messages.EDITED), *apply_commands(review, held, facts)]
        review.decisions = list(held.values())
        return
    renamed = (replace(decision, slug=facts.rules[decision.slug].rule.slug) for decision in review.decisions)
    held = {d.slug: d for d in renamed if still_applies(d, facts.rules[d.slug])}
    review.notices = list(apply_commands(review, held, facts))
    ours = (
        decision for decision in held.values() if decision.by or decision.owner or decision.slug not in taken
    )
    revised = (_with_owner(_revised(decision, review, facts), decision, facts) for decision in ours)
    review.decisions = [decision for decision in revised if decision]


def is_closed_to_more(review: Review) -> str:
    """Why no newly due rule may join this review, if that is so."""
    if review.found and review.found.edited:
        return messages.WAITS_FOR_EDITED
    return messages.WAITS_FOR_APPROVED if review.pull and review.pull.approved else ""


def settle(review: Review, facts: ReviewFacts) -> None:
    """With its decisions final, work out the comments and writes that the review still needs."""
    review.decisions.sort(key=lambda decision: decision.slug)
    told = said(review.pull, facts.forge.bot) if review.pull and facts.forge else set()
    is_empty = not review.decisions and not review.quarter and not (review.found and review.found.edited)
    if review.pull:
        notices = [*review.notices, *_news(review, told, is_empty, facts)]
        review.notices = [notice for notice in notices if not told.issuperset(notice.keys)]
    reminded = sum(key.startswith("reminder") for key in told)
    ignored = 0 < facts.settings.review.reminders <= reminded
    restores = any(decision.action == "restore" for decision in review.decisions)
    review.is_capped = not (is_empty or review.quarter or ignored or restores)
    review.steps = list(_steps(review, is_empty, facts))


def _as_described(review: Review, facts: ReviewFacts) -> dict[str, RuleDecision]:
    """A person may have rewritten the commit, so the body is what shows the rules it is about."""
    held = {decision.slug: decision for decision in review.decisions}
    described = facts.described(review.pull.marker) if review.pull and review.pull.marker else {}
    for slug, action in described.items():
        held.setdefault(
            slug,
            RuleDecision(slug=slug, action=action, day=facts.today, reason="", silent=True, severity="info"),
        )
    return held


def _revised(decision: RuleDecision, review: Review, facts: ReviewFacts) -> RuleDecision | None:
    tracked = facts.rules[decision.slug]
    status, approved = tracked.status, bool(review.pull and review.pull.approved)
    is_old = (facts.today - decision.day).days >= facts.settings.review.refresh_days and not approved
    if decision.by:  # the choice stands, but a term should start near the day it is merged
        if _corrects_otherwise(decision, tracked):
            decision = replace(decision, renames=tracked.corrections[0], copies=tracked.corrections[1])
        return replace(decision, day=facts.today) if is_old else decision
    moved = not review.quarter and (status.owner or "").lower() != (review.owner or "").lower()
    if not status.proposal or moved or (is_waiting(tracked) and decision.action != "keep"):
        return None
    if status.proposal == decision.action:
        has_moved = decision.moves != tracked.moves and decision.action != "delete"
        is_outdated = is_old or (has_moved and not approved) or _corrects_otherwise(decision, tracked)
        return decide(tracked, status.proposal, facts.today) if is_outdated else decision
    if not approved and not review.quarter:
        return decide(tracked, status.proposal, facts.today)
    # A keep that has since gone silent does no harm as it is. Anything else no longer holds.
    return decision if decision.action == "keep" and status.proposal in WEAKENING else None


def _with_owner(
    revised: RuleDecision | None, before: RuleDecision, facts: ReviewFacts
) -> RuleDecision | None:
    """A new owner is a person's choice, so it outlasts the proposal that carried it."""
    if not before.owner or revised is before:
        return revised
    is_kept = not revised and before.action == "keep"
    revised = before if is_kept else revised or decide(facts.rules[before.slug], "keep", facts.today)
    return replace(revised, owner=before.owner)


def _corrects_otherwise(decision: RuleDecision, tracked: TrackedRule) -> bool:
    return decision.action == "keep" and (decision.renames, decision.copies) != tracked.corrections


def _news(review: Review, told: set[str], is_empty: bool, facts: ReviewFacts) -> Iterator[Notice]:
    assert review.pull and review.pull.marker
    marker, edited = review.pull.marker, bool(review.found and review.found.edited)
    held = {decision.slug: decision for decision in review.decisions}
    withdrawn = [
        facts.rules[slug].status
        for slug, action in facts.described(marker).items()
        if action in WEAKENING and (slug not in held or not (held[slug].by or held[slug].action in WEAKENING))
    ]
    if is_empty:
        yield Notice((f"closing {marker.seal}",), messages.closing(withdrawn))
        return
    if withdrawn:
        yield Notice((f"withdrawn {marker.seal}",), messages.withdrawn(withdrawn))
    doubts = {
        f"{doubt} {digest(decision.slug)}": facts.rules[decision.slug].status
        for decision in review.decisions
        if (decision.by or edited) and (doubt := _doubt(decision, facts.rules[decision.slug].status))
    }
    if untold := {key: status for key, status in doubts.items() if key not in told}:
        yield Notice(tuple(untold), messages.doubted(list(untold.values())))
    answered = edited or review.pull.approved or any(decision.by for decision in review.decisions)
    if not answered and (reminder := _reminder(review, review.pull.created, told, facts)):
        yield reminder


def _doubt(decision: RuleDecision, status: Status) -> str:
    """What has undercut a lowering or deletion that is not govbot's to withdraw."""
    if decision.action not in WEAKENING or (verb(decision) == "withhold" and not lacks_evidence(status)):
        return ""
    if lacks_evidence(status) and not (status.proposal == "delete" and "stale" in status.flags):
        return "dark"
    fired = status.last_fired and status.last_fired > decision.day
    return "fired" if fired or (decision.silent and "silent" not in status.flags) else ""


def _reminder(review: Review, opened: date, told: set[str], facts: ReviewFacts) -> Notice | None:
    limits = facts.settings.review
    sent = sorted(key.split()[1] for key in told if key.startswith("reminder "))
    last = date.fromisoformat(sent[-1]) if sent else opened
    if len(sent) >= limits.reminders or (facts.today - last).days < limits.reminder_days:
        return None
    text = messages.reminder(review.owner, (facts.today - opened).days, len(sent) + 1 == limits.reminders)
    return Notice((f"reminder {facts.today}",), text)


def _steps(review: Review, is_empty: bool, facts: ReviewFacts) -> Iterator[Step]:
    """In this order each write leaves enough behind for the next cycle to carry on from."""
    found, pull = review.found, review.pull
    edited = bool(found and found.edited)
    if is_empty:
        if pull:
            yield from ("comment", "close") if review.notices else ("close",)
        if found:
            yield "delete branch"
        return
    is_current = (
        found and not found.conflicts and not found.merged and list(found.decisions) == review.decisions
    )
    if pushes := not edited and not is_current:
        yield "push"
    if not pull:
        yield from ("open", "ask", "describe") if facts.forge else ()
        return
    if review.notices:
        yield "comment"
    marker = pull.marker
    assert marker and found
    if not marker.asked:
        yield "ask"
    if pushes or not marker.asked or marker.closed or (not edited and marker.seal != found.seal):
        yield "describe"
