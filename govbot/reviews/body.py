"""A review's title and body: enough for its owner to decide in a minute."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from govbot.forge.threads import Asked
from govbot.lifecycle.decisions import puts_words_back, takes_words_out, tally, verb
from govbot.lifecycle.facts import SOURCE, check_facts, evidence_facts, statement_facts
from govbot.lifecycle.measure import LEGEND
from govbot.lifecycle.status import TrackedRule
from govbot.lifecycle.wording import figures_sentence, past_decision
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.markdown import bullets, code, code_block, fitting, row, size, table_head
from govbot.reviews.review import Review
from govbot.rules.history import ACTIONS, WEAKENING, RuleDecision
from govbot.text import plural

# GitHub refuses 65,536 characters, and the marker needs up to 12,000 of them.
ROOM = 52_000
_DUE_FLAGS = (
    "relapsed",
    "expired",
    "expiring",
    "silent",
    "noisy",
    "ineffective",
    "stale",
    "duplicate",
    "withheld",
    "broken",
)
_USERS_FACTS = ("Pinned value", SOURCE, "Bound")

_INEFFECTIVE = (
    "This instruction is often not followed. Please choose: enforce it with `severity: block` or a linter, "
    "reword it, or delete it."
)
_HOW_TO_ANSWER = """\
## How to answer

Merge to accept, or comment with one command a line{slug_note}:

| Comment | Effect |
|---|---|
| `/keep SLUG reason` | Keeps the rule for another {term} days. The reason is required |
| `/lower SLUG [reason]` | Lowers it to info and takes its words out; `/lower SLUG to warn` stops at warn |
| `/withhold SLUG [reason]` | Takes its words out and leaves its severity |
| `/delete SLUG [reason]` | Removes it, its words and its test cases |
| `/restore SLUG` | Gives it its words and severity back, even if it was deleted |

Close this to be asked again in {snooze} days. If you push to the branch, govbot leaves it to you."""
_BY_HAND = """\
## How to answer

Merge the branch to accept. To answer differently, run `govbot keep SLUG --reason TEXT`, `govbot lower`, \
`govbot delete` or `govbot restore` on the default branch and commit the result."""


def title(review: Review) -> str:
    counts = tally(review.decisions) or "no changes"
    if review.quarter:
        return f"Prune the agent rules for {review.quarter}: {counts}"
    whose = f" of {review.owner[1:][:80]}" if review.owner else ""
    return f"Review {plural(len(review.decisions), 'agent rule')}{whose}: {counts}"


def body(review: Review, facts: ReviewFacts, asked: Asked | None = None, opening: str = "") -> str:
    decisions = sorted(review.decisions, key=lambda decision: (ACTIONS.index(decision.action), decision.slug))
    pairs = [(decision, facts.rules[decision.slug]) for decision in decisions]
    top = [part for part in (opening, *_warnings(decisions), _reviewer_note(review, asked)) if part]
    bottom = _how_to_answer(review, facts)
    room = ROOM - sum(map(size, (*top, bottom))) - 1_000
    rows = fitting((_summary_row(*pair) for pair in pairs), room * 3 // 4)
    sections = fitting(
        (_section(*pair, facts) for pair in pairs), room - sum(size(line) + 2 for line in rows)
    )
    parts = [*top]
    if rows:
        parts.append("\n".join([table_head("Rule", "Merging will", "Why it is due", "Last 13 weeks"), *rows]))
        parts.append(f"<sub>Weeks, oldest first: {code(LEGEND)}</sub>")
    if len(sections) < len(pairs):
        parts.append(
            f"There is room here to list {len(rows):,} of the {len(pairs):,} rules and to give the evidence "
            f"for {len(sections):,}. The diff has them all, and `govbot show SLUG` has the evidence."
        )
    return "\n\n".join([*parts, *sections, bottom])


def _warnings(decisions: Sequence[RuleDecision]) -> Iterator[str]:
    deleted, lowered = (sum(d.action == action for d in decisions) for action in WEAKENING)
    if not deleted and not lowered:
        yield "Merging this weakens no rule."
        return
    effects = [f"deletes {plural(deleted, 'rule')}"] * bool(deleted)
    effects += [f"lowers {plural(lowered, 'rule')}"] * bool(lowered)
    warning = f"> **Merging this weakens enforcement: it {' and '.join(effects)}.**"
    on_silence = (
        " A rule with no violations may be unneeded, or it may simply be obeyed. Counts cannot tell which."
    )
    yield warning + on_silence * any(one.silent for one in decisions if one.action in WEAKENING)


def _reviewer_note(review: Review, asked: Asked | None) -> str:
    if asked in (None, "owner", "mentioned") or (review.quarter and not review.owner):
        return ""
    cause = f"{code(review.owner)} could not be asked to review" if review.owner else "Nobody owns them"
    instead = ", so the fallback owner was asked instead" if asked == "fallback" else ""
    return f"**These rules need an owner who can review them.** {cause}{instead}."


def _effect(decision: RuleDecision, tracked: TrackedRule) -> str:
    effect = verb(decision)
    if decision.severity not in (None, tracked.rule.severity):
        effect += f" from {tracked.rule.severity} to {decision.severity}"
    if decision.moves:
        effect += ", and follow a rename"
    effect += ", and correct a path" * bool(decision.renames) + ", and remove a copy" * bool(decision.copies)
    if takes_words_out(decision, tracked):
        return f"{effect}, and take its words out"
    return effect + ", and put its words back" * puts_words_back(decision, tracked)


def _summary_row(decision: RuleDecision, tracked: TrackedRule) -> str:
    effect = _effect(decision, tracked)
    effect = f"**{effect}**" if decision.action in WEAKENING else effect
    why = ", ".join(flag for flag in _DUE_FLAGS if flag in tracked.status.flags) or "not due"
    chosen = f", as {code(decision.by, 60)} chose" if decision.by else ""
    return row(code(decision.slug, 120), effect + chosen, why, code(tracked.status.weeks))


def _section(decision: RuleDecision, tracked: TrackedRule, facts: ReviewFacts) -> str:
    rule, status = tracked.rule, tracked.status
    parts = [f"### {verb(decision).capitalize()} {code(rule.slug, 120)}"]
    if rule.description:
        parts.append(code_block(rule.description))
    if decision.by:
        reason = f": {code(decision.reason, 1_000)}" if decision.own_reason else "."
        parts.append(f"**Chosen by {code(decision.by, 60)}**{reason} {figures_sentence(status)}")
    else:
        parts.append(f"**Why:** {status.reason}")
    check = "; ".join(f"{label.strip().lower()}: {value}" for label, value in check_facts(rule))
    lines = [
        *(f"{label}: {code(value)}" for label, value in statement_facts(tracked)),
        f"Measured by {code(check)}",
    ]
    for label, value in evidence_facts(tracked, facts.today, facts.settings.lifecycle):
        is_code = label in _USERS_FACTS or value == status.weeks
        lines.append(f"{label if label.endswith('?') else label + ':'} {code(value) if is_code else value}")
    for past in tracked.life.decisions[::-1][:3]:
        earlier = f"{past_decision(past)}. {past.decision.reason}"
        lines.append(f"Earlier: {code(earlier)}")
    parts += [bullets(lines), f"**Merging** {_consequence(decision, tracked, facts)}"]
    if decision.action == "keep" and not decision.by and "ineffective" in status.flags:
        parts.append(_INEFFECTIVE)
    elif decision.action == "keep" and not (decision.own_reason or status.violations_90d or tracked.outdated):
        ask = "`/keep SLUG reason`" if facts.forge else "`govbot keep SLUG --reason TEXT`"
        parts.append(f"No recent violation speaks for this rule. Please give your own reason: {ask}.")
    return "\n\n".join(parts)


def _consequence(decision: RuleDecision, tracked: TrackedRule, facts: ReviewFacts) -> str:
    rule, words = tracked.rule, _words_consequence(decision, tracked)
    term = f"until {decision.day + timedelta(facts.settings.lifecycle.term_days)}"
    if decision.action == "delete":
        unseen = " Nothing will measure it afterwards, so a relapse will go unseen." * rule.has_check
        return f"removes the rule and its test cases.{words}{unseen}"
    if tracked.life.deleted:
        return f"brings the rule back, with its test cases and history, {term}.{words}"
    if decision.severity in (None, rule.severity):
        how = "as it is" if decision.action == "keep" else f"at {rule.severity}"
        text = f"keeps the rule {how} {term}.{words}"
    else:
        text = f"sets its severity to {decision.severity} {term}.{words}"
    text += "".join(f" It changes {code(old)} to {code(', '.join(new))}." for old, *new in decision.moves)
    text += "".join(f" In its words, {code(old)} becomes {code(new)}." for old, new in decision.renames)
    text += "".join(f" It removes the later copy from {code(path)}." for path in decision.copies)
    if decision.action == "lower" and decision.severity:
        text += " It will no longer block anything." * (rule.severity == "block")
        text += " It is still measured, and govbot will propose restoring it if it fires." * decision.silent
    return text


def _words_consequence(decision: RuleDecision, tracked: TrackedRule) -> str:
    statement, files = tracked.statement, ", ".join(map(code, tracked.rule.stated_in))
    if not statement:
        unknown = (
            " It has no `stated_in`, so govbot does not know where it is written, and "
            "agents may still read it."
        )
        return unknown * (decision.action in WEAKENING)
    again = f" Run the tool that writes {', '.join(map(code, statement.generated))}." * bool(
        statement.generated
    )
    if takes_words_out(decision, tracked):
        files = ", ".join(map(code, dict.fromkeys(place.path for place in statement.places)))
        return f" It takes the words above out of {files}, so agents stop reading them.{again}"
    return f" It puts the words above back into {files}.{again}" * puts_words_back(decision, tracked)


def _how_to_answer(review: Review, facts: ReviewFacts) -> str:
    if not facts.forge:
        return _BY_HAND
    note = " (here they work for any rule)" if review.quarter else ""
    note = note or " (with one rule here, SLUG may be left out)" * (len(review.decisions) == 1)
    limits = facts.settings
    return _HOW_TO_ANSWER.format(
        slug_note=note, term=limits.lifecycle.term_days, snooze=limits.review.snooze_days
    )
