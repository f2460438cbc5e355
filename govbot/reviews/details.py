"""One rule in a review: its row of the table, and the section that lets its owner judge it."""

from collections.abc import Callable, Iterator

from govbot.lifecycle.decisions import puts_words_back, takes_words_out, verb
from govbot.lifecycle.facts import NO_VIOLATION, check_facts, evidence_facts
from govbot.lifecycle.status import Flag, TrackedRule
from govbot.lifecycle.wording import figures_sentence, past_decision
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.markdown import bullets, code, code_block, link, row
from govbot.rules.history import WEAKENING, RuleDecision

Examples = Callable[[TrackedRule], list[str]]

_WHY_DUE: dict[Flag, str] = {
    "relapsed": "broken again since it was lowered",
    "silent": "no violation for a long time",
    "noisy": "often overridden",
    "ineffective": "often broken",
    "stale": "names something that is gone",
    "duplicate": "stated twice",
    "broken": "its check does not work",
    "expired": "its term has ended",
    "expiring": "its term ends soon",
}
_SAID_ELSEWHERE = (NO_VIOLATION, "Last violation", "Last checked")  # by the sentence of figures
_ONLY_TO_WEAKEN = ("Clean runs from", "Trial")  # they qualify the silence that a weakening rests on
# Any other may hold a name that a user gave, and so is shown as code.
_OWN_WORDS = (
    "Trial",
    "Not checked",
    "Suppressed",
    "Before and after",
    "Check proven",
    "Check changed",
    "Value changed",
)


def rule_link(tracked: TrackedRule, facts: ReviewFacts) -> str:
    place = facts.records.rules.places.get(tracked.rule.slug)
    return link(code(tracked.rule.slug, 120), facts.address(place.path, place.line) if place else "")


def stated_at(tracked: TrackedRule, facts: ReviewFacts) -> str:
    places = tracked.statement.places if tracked.statement else ()
    return ", ".join(
        link(code(f"{one.path}:{one.line}"), facts.address(one.path, one.line)) for one in places
    )


def summary_row(decision: RuleDecision, tracked: TrackedRule, facts: ReviewFacts) -> str:
    effect = _effect(decision, tracked)
    effect = f"**{effect}**" if decision.action in WEAKENING else effect
    chosen = f", as {code(decision.by, 60)} chose" if decision.by else ""
    why = [words for flag, words in _WHY_DUE.items() if flag in tracked.status.flags]
    other = "its words were removed" if tracked.status.due else "not due"
    return row(
        rule_link(tracked, facts), effect + chosen, "; ".join(why) or other, code(tracked.status.weeks)
    )


def _effect(decision: RuleDecision, tracked: TrackedRule) -> str:
    effects = [verb(decision)]
    if decision.severity not in (None, tracked.rule.severity):
        effects[0] += f" from {tracked.rule.severity} to {decision.severity}"
    if decision.term_days:
        effects[0] += f" for {decision.term_days:,} days"
    more = {
        "follow a rename": decision.moves,
        "correct a path": decision.renames,
        "remove a copy": decision.copies,
        f"give it to {code(decision.owner)}": decision.owner,
        "take its words out": takes_words_out(decision, tracked),
        "put its words back": puts_words_back(decision, tracked),
    }
    return ", and ".join(effects + [effect for effect, applies in more.items() if applies])


def section(decision: RuleDecision, tracked: TrackedRule, facts: ReviewFacts, examples: Examples) -> str:
    parts = [f"### {verb(decision).capitalize()} {code(tracked.rule.slug, 120)}"]
    if tracked.rule.description:
        parts += [_words_lead(decision, tracked, facts), code_block(tracked.rule.description)]
    if decision.by:
        reason = f": {code(decision.reason, 1_000)}" if decision.own_reason else "."
        parts.append(f"**Chosen by {code(decision.by, 60)}**{reason}")
    else:
        parts.append(f"**Why:** {tracked.because}.")
    parts.append(bullets(list(_evidence(decision, tracked, facts, examples))))
    return "\n\n".join([*parts, f"**After you merge:** {' '.join(_afterwards(decision, tracked, facts))}"])


def _words_lead(decision: RuleDecision, tracked: TrackedRule, facts: ReviewFacts) -> str:
    where, files = stated_at(tracked, facts), ", ".join(map(code, tracked.rule.stated_in))
    if takes_words_out(decision, tracked):
        return f"Agents will stop reading these words, which are at {where}:"
    if puts_words_back(decision, tracked):
        return f"Agents will read these words again, in {files}:"
    if since := tracked.status.withheld_since:
        return f"Agents have not been told this since {since}:"
    return f"Agents read this at {where}:" if where else "The rule says:"


def _evidence(
    decision: RuleDecision, tracked: TrackedRule, facts: ReviewFacts, examples: Examples
) -> Iterator[str]:
    rule, status, statement = tracked.rule, tracked.status, tracked.statement
    yield figures_sentence(status, facts.settings.lifecycle.window_days)
    if shown := examples(tracked) if status.last_fired else []:
        yield f"Latest violations: {', '.join(shown)}"
    for finding in tracked.outdated.findings if tracked.outdated else ():
        yield finding.says
    if statement and statement.words:
        yield f"Its instruction now says: {code(statement.words)}"
    if statement and statement.obstacle:
        yield f"Its words cannot be taken out: {code(str(statement.obstacle))}"
    if rule.has_check:
        arguments = "; ".join(f"{name.strip()}: {value}" for name, value in list(check_facts(rule))[1:])
        yield f"Its check is {code(rule.check or '')}" + f", with {code(arguments)}" * bool(arguments)
    left_out = _SAID_ELSEWHERE + _ONLY_TO_WEAKEN * (decision.action not in WEAKENING)
    for label, value in evidence_facts(tracked, facts.today, facts.settings.lifecycle):
        if label not in left_out and not label.startswith("Last "):
            yield f"{label}: {value if label in _OWN_WORDS else code(value, 400)}"
    for past in tracked.life.decisions[::-1][:3]:
        reason = f". The reason then: {code(past.decision.reason)}" * bool(past.decision.reason)
        yield f"Earlier: {code(past_decision(past))}{reason}"


def _afterwards(decision: RuleDecision, tracked: TrackedRule, facts: ReviewFacts) -> Iterator[str]:
    rule, statement = tracked.rule, tracked.statement
    if decision.action == "delete":
        yield "The rule and its test cases are gone."
        if rule.has_check:
            yield "Nothing checks it, so nobody will see it if an agent breaks it."
    else:
        if tracked.life.deleted:
            yield "The rule is back, with its test cases and history."
        elif decision.action == "keep" and not (decision.moves or decision.renames or decision.copies):
            yield "The rule works as it does today, for a new term."
        yield from (
            f"In its check, {code(old)} becomes {code(', '.join(new))}." for old, *new in decision.moves
        )
        yield from (f"In its words, {code(old)} becomes {code(new)}." for old, new in decision.renames)
        yield from (f"The later copy in {code(path)} is gone." for path in decision.copies)
        if decision.action == "lower":
            yield from _if_broken(decision, tracked, facts)
        yield f"Its next review is due by {decision.term_ends(facts.settings.lifecycle.term_days)}."
    if not statement and decision.action in WEAKENING:
        yield "Agents may still read it, because it has no `stated_in` that tells govbot where it is written."
    if statement and statement.generated and (decision.action != "keep" or decision.renames):
        yield f"Run the tool that writes {', '.join(map(code, statement.generated))}."


def _if_broken(decision: RuleDecision, tracked: TrackedRule, facts: ReviewFacts) -> Iterator[str]:
    told = ", its hooks tell it at once" * facts.records.has_hooks
    stops = (decision.severity or tracked.rule.severity) == "block"
    outcome = "its change is stopped" if stops else "the violation is counted, but nothing stops the change"
    yield f"The check still runs. If an agent breaks the rule{told}{' and' if told else ','} {outcome}."
    if decision.silent and decision.severity:
        yield "govbot then opens a pull request to restore the rule."
