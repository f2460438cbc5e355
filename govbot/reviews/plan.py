"""Comparing the reviews that should be open with those that are.

The plan depends only on what git and the forge show, so a cycle can stop anywhere and be run again.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from govbot.lifecycle.decisions import decide
from govbot.lifecycle.proposals import is_resting, is_spent, is_waiting
from govbot.lifecycle.status import TrackedRule
from govbot.reviews import messages
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.review import (
    DECISION_BRANCHES,
    PRUNE_BRANCHES,
    REVIEW_BRANCHES,
    Plan,
    Review,
    branch_names,
)
from govbot.reviews.upkeep import bring_up_to_date, is_closed_to_more, settle
from govbot.rules.history import WEAKENING, RuleDecision

MAX_RULES = 1_000  # in one pull request, whose body has to name them all


def plan_reviews(facts: ReviewFacts) -> Plan:
    plan = Plan(snoozed={slug: day for slug, day in facts.snoozed.items() if facts.rules[slug].status.due})
    existing = list(_existing(facts))
    taken = set(facts.sent)
    plan.waiting |= dict.fromkeys(facts.sent, messages.WAITS_FOR_SENT)
    for review in existing:
        bring_up_to_date(review, taken, facts)
        taken.update(decision.slug for decision in review.decisions)
    rolling = sorted(
        (review for review in existing if not review.quarter), key=lambda r: not is_closed_to_more(r)
    )
    by_owner = {_key(review.owner): review for review in rolling}
    new: list[Review] = []
    for owner, tracked_rules in _newly_due(facts, taken, plan).items():
        restores = any(tracked.status.proposal == "restore" for tracked in tracked_rules)
        if owner not in by_owner or (restores and is_closed_to_more(by_owner[owner])):
            by_owner[owner] = _start(tracked_rules[0].status.owner, existing + new, facts)
            new.append(by_owner[owner])
        _add(by_owner[owner], tracked_rules, facts, plan)
    for review in existing + new:
        settle(review, facts)
    plan.reviews = _within_cap(existing + new, facts, plan) + list(_leftovers(facts, existing + new))
    return plan


def plan_prune(facts: ReviewFacts, quarter: str) -> tuple[Review, dict[str, str]]:
    """The quarter's pull request, and why each other rule with a proposal is left as it is."""
    others = [review for review in _existing(facts) if review.quarter != quarter]
    elsewhere = {decision.slug for review in others for decision in review.decisions} | facts.sent.keys()
    decisions, spared = [], {}
    for tracked in facts.tracked_rules:
        slug, status = tracked.rule.slug, tracked.status
        resting = is_resting(tracked, status.proposal, facts.today, facts.settings.lifecycle)
        if slug in elsewhere:
            spared[slug] = "in another open pull request"
        elif slug in facts.snoozed:
            spared[slug] = f"snoozed until {facts.snoozed[slug]}"
        elif resting and status.proposal != "restore" and not is_spent(tracked):
            spared[slug] = f"reviewed on {status.reviewed_at}"
        elif status.due and status.held and is_waiting(tracked):
            spared[slug] = status.held
        # With no rolling reviews, this is also the only place where a term is renewed.
        elif status.proposal in WEAKENING or (status.proposal and not facts.settings.review.rolling):
            decisions.append(_proposal(tracked, facts))
    spared |= {decision.slug: messages.WAITS_FOR_ROOM for decision in decisions[MAX_RULES:]}
    branch = PRUNE_BRANCHES + quarter
    review = Review(
        branch=branch,
        owner=facts.settings.default_owner or None,
        decisions=decisions[:MAX_RULES],
        quarter=quarter,
        found=facts.branches.get(branch),
    )
    settle(review, facts)
    return review, spared


def _existing(facts: ReviewFacts) -> Iterator[Review]:
    """The open pull requests, or with no forge the branches, with the decisions they hold. Prunes first."""
    pulls = {marker.branch: pull for pull, marker in facts.pulls() if not pull.closed}
    for name, branch in sorted(facts.branches.items()):
        pull = pulls.get(name)
        if branch.merged or (facts.forge and not pull) or name.startswith(DECISION_BRANCHES):
            continue
        held = [decision for decision in branch.decisions if decision.slug in facts.rules]
        owners = (facts.rules[decision.slug].status.owner for decision in held)
        yield Review(
            branch=name,
            owner=pull.marker.owner if pull and pull.marker else next(owners, None),
            decisions=held,
            quarter=name.removeprefix(PRUNE_BRANCHES) if name.startswith(PRUNE_BRANCHES) else "",
            found=branch,
            pull=pull,
        )


def _newly_due(facts: ReviewFacts, taken: set[str], plan: Plan) -> dict[str, list[TrackedRule]]:
    by_owner = defaultdict(list)
    for tracked in facts.tracked_rules:
        slug, status = tracked.rule.slug, tracked.status
        if not status.due or slug in taken or slug in facts.snoozed or slug in facts.records.rules.faulty:
            continue
        if status.held and is_waiting(tracked):
            plan.waiting[slug] = status.held
        elif not facts.settings.review.rolling and status.proposal != "restore":
            plan.waiting[slug] = messages.WAITS_FOR_PRUNE
        else:
            by_owner[_key(status.owner)].append(tracked)
    return by_owner


def _start(owner: str | None, others: list[Review], facts: ReviewFacts) -> Review:
    used = {review.branch for review in others} | {name for name, b in facts.branches.items() if b.edited}
    used |= {marker.branch for pull, marker in facts.pulls() if not pull.closed}
    branch = next(name for name in branch_names(owner) if name not in used)
    return Review(branch=branch, owner=owner, decisions=[], found=facts.branches.get(branch))


def _add(review: Review, tracked_rules: list[TrackedRule], facts: ReviewFacts, plan: Plan) -> None:
    why = is_closed_to_more(review)
    for tracked in tracked_rules:
        if why or len(review.decisions) >= MAX_RULES:
            plan.waiting[tracked.rule.slug] = why or messages.WAITS_FOR_ROOM
        else:
            review.decisions.append(_proposal(tracked, facts))


def _proposal(tracked: TrackedRule, facts: ReviewFacts) -> RuleDecision:
    return decide(tracked, tracked.status.proposal or "keep", facts.today)


def _within_cap(reviews: list[Review], facts: ReviewFacts, plan: Plan) -> list[Review]:
    kept = [review for review in reviews if "open" not in review.steps]
    room = facts.settings.review.max_open - sum(review.is_capped for review in kept)
    for review in sorted((r for r in reviews if "open" in r.steps), key=lambda r: _due_since(r, facts)):
        if review.is_capped and room <= 0:
            plan.waiting |= {decision.slug: messages.WAITS_FOR_CAP for decision in review.decisions}
        else:
            room -= review.is_capped
            kept.append(review)
    return kept


def _due_since(review: Review, facts: ReviewFacts) -> tuple[bool, date, str]:
    ends = (facts.rules[decision.slug].status.expires_at or date.max for decision in review.decisions)
    return review.is_capped, min(ends, default=date.max), review.branch


def _leftovers(facts: ReviewFacts, reviews: list[Review]) -> Iterator[Review]:
    """Branches whose pull request was merged, or closed by govbot. Any other is a person's to delete."""
    in_use = {review.branch for review in reviews}
    latest = {
        marker.branch: (pull, marker) for pull, marker in sorted(facts.pulls(), key=lambda p: p[0].number)
    }
    for name, branch in facts.branches.items():
        if name not in latest or name in in_use or branch.edited:
            continue
        pull, marker = latest[name]
        is_done = pull.merged or (marker.closed and name.startswith(REVIEW_BRANCHES))
        if is_done and (branch.merged or marker.seal == branch.seal):
            yield Review(branch=name, owner=None, decisions=[], found=branch, steps=["delete branch"])


def _key(owner: str | None) -> str:
    return (owner or "").lower()
