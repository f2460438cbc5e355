"""Comparing the reviews that should be open with those that are.

The plan depends only on what git and the forge show, so a cycle can stop anywhere and be run again.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from govbot.lifecycle.decisions import decide
from govbot.lifecycle.proposals import is_resting, is_spent
from govbot.lifecycle.status import Standing
from govbot.reviews import messages
from govbot.reviews.facts import Situation
from govbot.reviews.review import PRUNE_BRANCHES, REVIEW_BRANCHES, Plan, Review, branch_names
from govbot.reviews.upkeep import bring_up_to_date, is_closed_to_more, settle
from govbot.rules.history import WEAKENING, Decision

MAX_RULES = 1_000  # in one pull request, whose body has to name them all


def plan_reviews(now: Situation) -> Plan:
    plan = Plan(snoozed={slug: day for slug, day in now.snoozed.items() if now.rules[slug].status.due})
    existing = list(_existing(now))
    taken: set[str] = set()
    for review in existing:
        bring_up_to_date(review, taken, now)
        taken.update(decision.slug for decision in review.decisions)
    by_owner = {_key(review.owner): review for review in existing if not review.quarter}
    new: list[Review] = []
    for owner, standings in _newly_due(now, taken, plan).items():
        if owner not in by_owner:
            new.append(by_owner.setdefault(owner, _start(standings[0].status.owner, existing + new, now)))
        _add(by_owner[owner], standings, now, plan)
    for review in existing + new:
        settle(review, now)
    plan.reviews = _within_cap(existing + new, now, plan) + list(_leftovers(now, existing + new))
    return plan


def plan_prune(now: Situation, quarter: str) -> tuple[Review, dict[str, str]]:
    """The quarter's pull request, and why each other rule with a proposal is left as it is."""
    others = [review for review in _existing(now) if review.quarter != quarter]
    elsewhere = {decision.slug for review in others for decision in review.decisions}
    decisions, spared = [], {}
    for standing in now.standings:
        slug, status = standing.rule.slug, standing.status
        resting = is_resting(standing.rule, now.today, now.settings.lifecycle)
        if slug in elsewhere:
            spared[slug] = "in another open pull request"
        elif slug in now.snoozed:
            spared[slug] = f"snoozed until {now.snoozed[slug]}"
        elif resting and status.proposal != "restore" and not is_spent(standing):
            spared[slug] = f"reviewed on {status.reviewed_at}"
        elif status.proposal in WEAKENING and now.unread_sources:
            spared[slug] = messages.WAITS_FOR_SOURCES
        # With no rolling reviews, this is also the only place where a term is renewed.
        elif status.proposal in WEAKENING or (status.proposal and not now.settings.review.rolling):
            decisions.append(_proposal(standing, now))
    spared |= {decision.slug: messages.WAITS_FOR_ROOM for decision in decisions[MAX_RULES:]}
    branch = PRUNE_BRANCHES + quarter
    review = Review(
        branch=branch,
        owner=now.settings.default_owner or None,
        decisions=decisions[:MAX_RULES],
        quarter=quarter,
        found=now.branches.get(branch),
    )
    settle(review, now)
    return review, spared


def _existing(now: Situation) -> Iterator[Review]:
    """The open pull requests, or with no forge the branches, with the decisions they hold. Prunes first."""
    pulls = {marker.branch: pull for pull, marker in now.pulls() if not pull.closed}
    for name, branch in sorted(now.branches.items()):
        pull = pulls.get(name)
        if branch.merged or (now.forge and not pull):
            continue
        held = [decision for decision in branch.decisions if decision.slug in now.rules]
        owners = (now.rules[decision.slug].status.owner for decision in held)
        yield Review(
            branch=name,
            owner=pull.marker.owner if pull and pull.marker else next(owners, None),
            decisions=held,
            quarter=name.removeprefix(PRUNE_BRANCHES) if name.startswith(PRUNE_BRANCHES) else "",
            found=branch,
            pull=pull,
        )


def _newly_due(now: Situation, taken: set[str], plan: Plan) -> dict[str, list[Standing]]:
    by_owner = defaultdict(list)
    for standing in now.standings:
        slug, status = standing.rule.slug, standing.status
        if not status.due or slug in taken or slug in now.snoozed:
            continue
        if status.proposal in WEAKENING and now.unread_sources:
            plan.waiting[slug] = messages.WAITS_FOR_SOURCES
        elif not now.settings.review.rolling and status.proposal != "restore":
            plan.waiting[slug] = messages.WAITS_FOR_PRUNE
        else:
            by_owner[_key(status.owner)].append(standing)
    return by_owner


def _start(owner: str | None, others: list[Review], now: Situation) -> Review:
    used = {review.branch for review in others} | {name for name, b in now.branches.items() if b.edited}
    used |= {marker.branch for pull, marker in now.pulls() if not pull.closed}
    branch = next(name for name in branch_names(owner) if name not in used)
    return Review(branch=branch, owner=owner, decisions=[], found=now.branches.get(branch))


def _add(review: Review, standings: list[Standing], now: Situation, plan: Plan) -> None:
    why = is_closed_to_more(review)
    for standing in standings:
        if why or len(review.decisions) >= MAX_RULES:
            plan.waiting[standing.rule.slug] = why or messages.WAITS_FOR_ROOM
        else:
            review.decisions.append(_proposal(standing, now))


def _proposal(standing: Standing, now: Situation) -> Decision:
    return decide(standing, standing.status.proposal or "keep", now.today)


def _within_cap(reviews: list[Review], now: Situation, plan: Plan) -> list[Review]:
    kept = [review for review in reviews if "open" not in review.steps]
    room = now.settings.review.max_open - sum(review.is_capped for review in kept)
    for review in sorted((r for r in reviews if "open" in r.steps), key=lambda r: _due_since(r, now)):
        if review.is_capped and room <= 0:
            plan.waiting |= {decision.slug: messages.WAITS_FOR_CAP for decision in review.decisions}
        else:
            room -= review.is_capped
            kept.append(review)
    return kept


def _due_since(review: Review, now: Situation) -> tuple[bool, date, str]:
    ends = (now.rules[decision.slug].status.expires_at or date.max for decision in review.decisions)
    return review.is_capped, min(ends, default=date.max), review.branch


def _leftovers(now: Situation, reviews: list[Review]) -> Iterator[Review]:
    """Branches that outlived a pull request govbot closed. Any other is a person's to delete."""
    in_use = {review.branch for review in reviews}
    latest = {marker.branch: marker for _, marker in sorted(now.pulls(), key=lambda pair: pair[0].number)}
    for name, branch in now.branches.items():
        closed = name in latest and latest[name].closed and latest[name].seal == branch.seal
        if closed and name.startswith(REVIEW_BRANCHES) and name not in in_use and not branch.edited:
            yield Review(branch=name, owner=None, decisions=[], found=branch, steps=["delete branch"])


def _key(owner: str | None) -> str:
    return (owner or "").lower()
