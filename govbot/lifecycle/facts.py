"""A rule and its evidence as labelled facts, for `show`, the dashboard and pull requests."""

from collections.abc import Iterator
from datetime import date, timedelta

from govbot.lifecycle.breakdown import rates_by_author
from govbot.lifecycle.measure import WEEKS, gaps
from govbot.lifecycle.provenance import provenance
from govbot.lifecycle.status import Day, TrackedRule
from govbot.lifecycle.wording import bound, expiry, proof, quiet_runs, share_sentence, trial_progress
from govbot.policies.values import spell
from govbot.rules.comparison import CAVEAT
from govbot.rules.rule import Rule
from govbot.settings.keys import Lifecycle
from govbot.text import one_line, plural

Fact = tuple[str, str]

_LAYERS = {
    **dict.fromkeys(("run", "feedback", "manifest", "policy", "external"), "validator"),
    "approved": "human acceptance",
}
_MOST_GAPS, _MOST_AUTHORS = 3, 8
NO_VIOLATION = "No violation in"


def layer(rule: Rule) -> str:
    """Who or what has the last word on the rule."""
    if rule.check == "judgement":
        return "model judgement" if "judge" in rule.arguments else "human acceptance"
    return _LAYERS.get(rule.check or "", "deterministic rule") if rule.check else "none, until it has a check"


def check_facts(rule: Rule) -> Iterator[Fact]:
    yield "Check", rule.check or "none"
    for name, value in rule.arguments.items():
        yield f"  {name}", value if isinstance(value, str) else ", ".join(value)
    if rule.reported_as:
        yield "  reported_as", ", ".join(rule.reported_as)
    if rule.depends_on:
        yield "  depends_on", ", ".join(rule.depends_on)


def statement_facts(tracked: TrackedRule) -> Iterator[Fact]:
    rule, statement = tracked.rule, tracked.statement
    if not statement:
        return
    places = ", ".join(f"{place.path}:{place.line}" for place in statement.places)
    if statement.withheld_since:
        yield "Withheld from", f"{', '.join(rule.stated_in)}, since {statement.withheld_since}"
    else:
        yield "Stated in", places or ", ".join(rule.stated_in)
    if statement.words:
        yield "Reworded to", one_line(statement.words)
    if statement.generated:
        yield "Generated in", ", ".join(statement.generated)
    for finding in tracked.outdated.findings if tracked.outdated else ():
        yield "Outdated", f"{finding.path}:{finding.line}: {finding.says}"
    if statement.obstacle:
        yield "Cannot withhold", str(statement.obstacle)


def rule_facts(tracked: TrackedRule, as_of: date) -> Iterator[Fact]:
    rule, status = tracked.rule, tracked.status
    lowered = f", lowered from {rule.lowered_from}" if rule.lowered_from else ""
    yield "Severity", rule.severity + lowered + (", a deterrent" if rule.deterrent else "")
    yield "Owner", status.owner or "nobody"
    yield from statement_facts(tracked)
    yield from check_facts(rule)
    yield "Layer", layer(rule)
    yield from ((name.capitalize(), value) for name, value in rule.notes.items())
    yield "Created", str(status.created_at or "unknown")
    if status.expires_at:
        yield "Term ends", f"{status.expires_at} ({expiry(status.expires_at, as_of)})"
    if status.flags:
        yield "Flags", ", ".join(status.flags)


def evidence_facts(tracked: TrackedRule, as_of: date, limits: Lifecycle) -> Iterator[Fact]:
    status, days = tracked.status, tracked.evidence.days
    for name, pin in tracked.rule.pinned.items():
        yield "Pinned value", f"{name} = {spell(pin.value)} (version {pin.version or 'missing'})"
    if "unmeasured" in status.flags and not days:
        return
    if status.quiet_days:
        yield (
            NO_VIOLATION,
            f"{plural(status.quiet_days, 'day')} and {quiet_runs(status)}, since {status.quiet_since}",
        )
    for via, share in provenance(tracked.evidence, status.quiet_since or as_of).items():
        yield "Clean runs from", f"{via}: {share_sentence(share)}"
    if tracked.trial:
        yield "Trial", trial_progress(tracked.trial, limits)
    if tracked.trial and status.proposal == "delete":
        shares = provenance(tracked.evidence, tracked.trial.since + timedelta(1)).values()
        yield (
            "Highest rate",
            bound(tracked.trial, bool(tracked.rule.stated_in), {m for one in shares for m in one.models}),
        )
    waived = f", {status.waived_90d:,} overridden" if status.waived_90d else ""
    recent = f"{plural(status.runs_90d, 'run')}, {plural(status.violations_90d, 'violation')}{waived}"
    errors = sum(day.errors for day in days if (as_of - day.day).days < limits.window_days)
    yield f"Last {limits.window_days} days", recent + f", and {plural(errors, 'error')}" * bool(errors)
    yield from _rates_by_author(tracked, as_of - timedelta(limits.window_days - 1))
    yield "Last violation", str(status.last_fired or "none on record")
    yield "Last checked", str(status.last_observed or "never")
    start = min(status.quiet_since or as_of, as_of - timedelta(limits.window_days))
    if holes := [f"{first} to {last}" for first, last in gaps(days, start, as_of, limits)]:
        earlier = f", and {len(holes) - _MOST_GAPS} before" if len(holes) > _MOST_GAPS else ""
        yield "Not checked", "; ".join(holes[-_MOST_GAPS:]) + earlier
    if suppressed := sum(day.suppressed for day in days if day.day >= start):
        yield (
            "Suppressed",
            f"{plural(suppressed, 'finding')} marked as allowed in the source, and not counted as violations",
        )
    if tracked.comparison:
        yield "Before and after", f"{'; '.join(tracked.comparison.sentences())}. {CAVEAT}"
    yield from _last_change(tracked, as_of, limits)
    yield "Check proven", proof(status, tracked.evidence)
    yield f"Last {WEEKS} weeks", status.weeks


def _rates_by_author(tracked: TrackedRule, since: date) -> Iterator[Fact]:
    rates = list(rates_by_author(tracked, since).items())
    for (agent, model), rate in rates[:_MOST_AUTHORS]:
        runs = f"{rate.hit:,} of {plural(rate.in_scope, 'run')} ({rate.hit / rate.in_scope:.1%})"
        yield "By agent", f"{agent}{f' with {model}' * bool(model)} broke it in {runs}"
    if rest := rates[_MOST_AUTHORS:]:
        yield "By agent", f"and {len(rest):,} more, with fewer runs"


def _last_change(tracked: TrackedRule, as_of: date, limits: Lifecycle) -> Iterator[Fact]:
    """The firing rate on each side of the last change to the check, and to a value it reads."""
    changes = {d.policy: d.day for d in tracked.life.definitions[1:] if d.day <= as_of}
    for by_policy, changed in sorted(changes.items()):
        days, window = tracked.evidence.days, timedelta(limits.window_days)
        before = _rate([day for day in days if changed - window <= day.day < changed])
        after = _rate([day for day in days if changed < day.day <= changed + window])
        yield "Value changed" if by_policy else "Check changed", f"{changed}; {before} before, {after} after"


def _rate(days: list[Day]) -> str:
    runs, violations = sum(day.clean + day.fails for day in days), sum(day.violations for day in days)
    return f"{plural(violations, 'violation')} in {plural(runs, 'run')}" if runs else "no runs"
