"""A review's title and body: enough for its owner to judge in a minute."""

from collections.abc import Sequence

from govbot.forge.threads import Asked
from govbot.lifecycle.decisions import tally
from govbot.lifecycle.measure import LEGEND, WEEKS
from govbot.lifecycle.status import TrackedRule
from govbot.reviews import messages
from govbot.reviews.details import Examples, rule_link, section, stated_at, summary_row
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.markdown import code, fitting, row, size, table_head
from govbot.reviews.review import DECISION_BRANCHES, Review
from govbot.rules.history import ACTIONS, WEAKENING, RuleDecision
from govbot.text import plural

ROOM = 52_000  # GitHub refuses 65,536 characters, and the marker needs up to 12,000 of them
_MOST_IN_DETAIL = 10
_ROUTINE = frozenset({"expired", "expiring", "unmeasured", "unobserved", "unowned", "partial"})
_TO_CORRECT = frozenset({"broken", "stale", "duplicate", "ineffective", "noisy"})

_Pair = tuple[RuleDecision, TrackedRule]


def title(review: Review) -> str:
    counts = tally(review.decisions) or "the report alone"
    if review.quarter:
        return f"Prune the agent rules for {review.quarter}: {counts}"
    whose = f" of {review.owner[1:][:80]}" if review.owner else ""
    return f"Review {plural(len(review.decisions), 'agent rule')}{whose}: {counts}"


def body(
    review: Review, facts: ReviewFacts, examples: Examples, asked: Asked | None = None, about_prune: str = ""
) -> str:
    pairs = sorted(((decision, facts.rules[decision.slug]) for decision in review.decisions), key=_urgency)
    renewed = [pair for pair in pairs if _is_routine(*pair)]
    judged = [pair for pair in pairs if not _is_routine(*pair)]
    top = [_opening(review), _warning(review.decisions), _reviewer_note(review, asked)]
    answering = _how_to_answer(review, facts, [*judged, *renewed])
    room = ROOM - sum(map(size, (*top, about_prune, answering))) - 2_000
    rows = fitting((summary_row(*pair, facts) for pair in judged), room // 2)
    room -= _size(rows)
    sections = fitting((section(*pair, facts, examples) for pair in judged[:_MOST_IN_DETAIL]), room * 3 // 4)
    renewals = fitting((_renewal_row(tracked, facts) for _, tracked in renewed), room - _size(sections))
    table = [_summary(rows)] if rows else []
    details = ["## The evidence", *sections] if sections else []
    renewing = [_renewals(renewed, renewals, facts)] if renewed else []
    left_out = _left_out(len(pairs), len(rows) + len(renewals), len(judged) - len(sections))
    first, last = (table, renewing) if table else (renewing, [])
    return "\n\n".join(filter(None, [*top, *first, about_prune, answering, *details, left_out, *last]))


def _urgency(pair: _Pair) -> tuple[int, bool, str]:
    decision, status = pair[0], pair[1].status
    is_sound = _TO_CORRECT.isdisjoint(status.flags) and not status.held
    return ACTIONS.index(decision.action), is_sound, decision.slug


def _is_routine(decision: RuleDecision, tracked: TrackedRule) -> bool:
    """Whether its term has ended with no evidence for it or against it, so that there is nothing to weigh."""
    status = tracked.status
    is_plain = decision.action == "keep" and not (decision.by or decision.owner or decision.moves)
    return is_plain and _ROUTINE.issuperset(status.flags) and not status.runs_90d


def _size(parts: Sequence[str]) -> int:
    return sum(size(part) + 2 for part in parts)


def _opening(review: Review) -> str:
    count = len(review.decisions)
    if review.branch.startswith(DECISION_BRANCHES):
        why = f"a person has used it to decide on {'the rule' if count == 1 else 'the rules'} below"
    elif review.quarter:
        why = "once a quarter it asks the rules' owners to look at the whole set"
    else:
        whose = f"{code(review.owner)} owns" if review.owner else "nobody owns"
        rules = "a rule that is" if count == 1 else f"{count:,} rules that are"
        why = f"it asks you because {whose} {rules} due for review"
    return f"govbot is a bot that keeps track of the rules that coding agents are given here, and {why}."


def _warning(decisions: Sequence[RuleDecision]) -> str:
    deleted, lowered = (sum(d.action == action for d in decisions) for action in WEAKENING)
    if not deleted and not lowered:
        return "Merging this weakens no rule."
    effects = [f"deletes {plural(deleted, 'rule')}"] * bool(deleted)
    effects += [f"lowers {plural(lowered, 'rule')}"] * bool(lowered)
    warning = f"> **Merging this weakens enforcement: it {' and '.join(effects)}.**"
    doubt = (
        " A rule with no violations may be unneeded, or it may simply be obeyed. Counts cannot tell which."
    )
    return warning + doubt * any(one.silent for one in decisions if one.action == "lower")


def _reviewer_note(review: Review, asked: Asked | None) -> str:
    if asked in (None, "owner", "mentioned") or (review.quarter and not review.owner):
        return ""
    cause = f"{code(review.owner)} could not be asked to review" if review.owner else "Nobody owns them"
    instead = ", so the default owner was asked instead" if asked == "fallback" else ""
    return f"**These rules need an owner who can review them.** {cause}{instead}."


def _summary(rows: Sequence[str]) -> str:
    table = "\n".join([table_head("Rule", "Merging will", "Why it is due", f"Last {WEEKS} weeks"), *rows])
    return f"{table}\n\n<sub>One mark for each week, oldest first: {code(LEGEND)}</sub>"


def _renewal_row(tracked: TrackedRule, facts: ReviewFacts) -> str:
    return row(rule_link(tracked, facts), code(tracked.rule.description, 90), stated_at(tracked, facts))


def _renewals(renewed: Sequence[_Pair], rows: Sequence[str], facts: ReviewFacts) -> str:
    until = min(decision.term_ends(facts.settings.lifecycle.term_days) for decision, _ in renewed)
    lead = (
        f"## {plural(len(renewed), 'rule')} to renew\n\nEach is at the end of its term, and there is no "
        f"evidence for or against it. Merging keeps each as it is, until {until}. No reason is needed."
    )
    return "\n".join([f"{lead}\n", table_head("Rule", "It says", "Where"), *rows])


def _left_out(rules: int, listed: int, without_detail: int) -> str:
    parts = [f"There is room to list {listed:,} of the {rules:,} rules. The diff has them all."] * (
        listed < rules
    )
    if without_detail:
        parts.append(
            f"For the evidence on the other {without_detail:,} in the table, run `govbot show SLUG`."
        )
    return " ".join(parts)


def _how_to_answer(review: Review, facts: ReviewFacts, pairs: Sequence[_Pair]) -> str:
    slug, action = (pairs[0][0].slug, pairs[0][0].action) if pairs else ("SLUG", "keep")
    if facts.forge:
        text = messages.how_to_answer(slug, action, facts.settings)
    elif review.branch.startswith(DECISION_BRANCHES):
        text = "Merge this pull request to accept it, or close it to refuse it."
    else:
        text = messages.how_to_answer_by_hand(slug, action)
    return f"## How to answer\n\n{text}"
