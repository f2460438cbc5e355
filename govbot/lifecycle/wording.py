"""The sentences that say where a rule stands. The CLI, the dashboard and pull requests share them."""

import math
from collections.abc import Collection, Iterable
from datetime import date
from typing import Literal

from govbot.lifecycle.provenance import Share
from govbot.lifecycle.status import SETTLED_BY_REVIEW, Evidence, Status, Totals, TrackedRule, Trial
from govbot.rules.history import PastDecision
from govbot.settings.keys import Lifecycle
from govbot.text import plural

Ground = Literal[
    "unmeasured",
    "relapsed",
    "unobserved",
    "broken",
    "held",
    "waits",
    "deterrent",
    "noisy",
    "not silent",
    "restored",
    "on trial",
    "silent",
    "silent and stated",
    "passed its trial",
    "nothing left",
    "pointless",
    "stale",
    "duplicate",
    "ineffective",
]

NO_RUNS = "No runs are stored yet. Make one with `govbot check`, or bring some in with `govbot ingest`."

_GROUNDS: dict[Ground, str] = {
    "unmeasured": "only a person can judge whether it is still needed",
    "relapsed": "it was broken after it was lowered, so it is still needed",
    "unobserved": "there is no evidence until its check runs again",
    "deterrent": "it guards against harm that cannot be undone, so it is expected to have no violations",
    "noisy": "people often override it, which suggests that you make its check narrower, or lower it",
    "ineffective": "it is broken often, so enforce it with `severity: block`, reword it or delete it",
    "pointless": "everything that it names has been removed",
    "stale": "it names something that is no longer there, so its words should be corrected",
    "duplicate": "agents are told it twice, and once is enough",
    "not silent": "it was broken recently, or has not been checked for long enough",
    "restored": "it was restored recently, which shows that it is needed",
    "on trial": "its trial has not had enough days and runs yet",
    "silent and stated": "agents may not need to be told this, and taking its words out will test that",
    "nothing left": "its words were removed and it has no check, so nothing is left to track",
    "silent": "it may not be needed, and a trial at info will show that",
    "passed its trial": "nobody broke it during its whole trial",
}
_DONE = {"keep": "kept", "lower": "lowered", "delete": "deleted", "restore": "restored"}


def because(status: Status, ground: Ground) -> str:
    """Why that is the proposal."""
    return status.held or _GROUNDS[ground]


def explain(tracked: TrackedRule, ground: Ground, as_of: date, limits: Lifecycle) -> str:
    status = tracked.status
    parts = [figures_sentence(status, limits.window_days)]
    parts += [finding.says for finding in tracked.outdated.findings[:1]] if tracked.outdated else []
    if status.withheld_since:
        parts.append(f"Agents have not been told it since {status.withheld_since}.")
    if status.expires_at and ("expired" in status.flags or "expiring" in status.flags):
        parts.append(f"{expiry(status.expires_at, as_of).capitalize()}.")
    if status.held:
        parts.append(f"{'Keep' if status.proposal else 'Held back'}: {status.held}.")
    elif status.proposal:
        parts.append(f"{status.proposal.capitalize()}: {_GROUNDS[ground]}.")
    elif status.reviewed_at and not SETTLED_BY_REVIEW.isdisjoint(status.flags):
        parts.append(f"It was reviewed on {status.reviewed_at}, so it is not due yet.")
    return " ".join(parts)


def figures_sentence(status: Status, window_days: int | None = None) -> str:
    """The evidence in a sentence."""
    if "unmeasured" in status.flags:
        return "No check measures it."
    if not status.last_observed:
        return "It has never been checked."
    if "unobserved" in status.flags:
        return f"It has not been checked since {status.last_observed}."
    quiet = f"{plural(status.quiet_days, 'day')} and {quiet_runs(status)}"
    if "silent" in status.flags or not status.violations_90d:
        fired = f"The last was on {status.last_fired}" if status.last_fired else "None was ever recorded"
        return f"No violation in {quiet}. {fired}."
    waived = f" ({status.waived_90d:,} overridden)" if status.waived_90d else ""
    span = f"runs over {window_days} days" if window_days else "recent runs"
    runs = f"{status.runs_90d:,} {span if status.runs_90d != 1 else span.replace('runs', 'run')}"
    violations = plural(status.violations_90d, "violation")
    return f"{violations}{waived} in {runs}. The last was on {status.last_fired}."


def quiet_runs(status: Status) -> str:
    runs = plural(status.quiet_runs, "run")
    if not status.quiet_inferred and not status.quiet_replayed:
        return runs
    kinds = {"inferred": status.quiet_inferred, "replayed": status.quiet_replayed}
    return f"{runs} ({', '.join(f'{count:,} {kind}' for kind, count in kinds.items() if count)})"


def expiry(expires_at: date, as_of: date) -> str:
    left = (expires_at - as_of).days
    if left < 0:
        return f"expired {plural(-left, 'day')} ago"
    return f"expires in {plural(left, 'day')}" if left else "expires today"


def proof(status: Status, evidence: Evidence) -> str:
    """Whether anything shows that the rule's check, as it now stands, is able to fire."""
    if evidence.selftest is not None:
        return "yes, its latest self-test passed" if evidence.selftest else "no, its latest self-test failed"
    if day := evidence.fired_as_it_is:
        return f"yes, it found {'a violation' if day == status.last_fired else 'something'} on {day}"
    since = " since it was changed" * bool(status.last_fired)
    return f"not yet, because it has no self-test and has found no violation{since}"


def trial_progress(trial: Trial, limits: Lifecycle) -> str:
    days, runs = plural(trial.days, "checked day"), plural(trial.runs, "clean run")
    return (
        f"since {trial.since}, {days} ({limits.info_days:,} needed) and {runs} ({limits.info_runs:,} needed)"
    )


def bound(trial: Trial, is_stated: bool, models: Collection[str]) -> str:
    """How often agents could still break the rule, given that the trial never saw it happen."""
    if not is_stated:
        return "not known, because govbot does not know where its words are, and agents may have read them"
    if not trial.agent_runs:
        return "not known, because no run of the trial is known to be an agent's"
    rate = math.ceil(round(1_000 * (1 - 0.05 ** (1 / trial.agent_runs)), 6)) / 10
    return (
        f"agents that were not told it made {plural(trial.agent_runs, 'run')} with no violation. "
        f"So they break it in under {rate:g}% of runs, with 95% confidence. "
        f"Models: {_some(models) or 'not known'}"
    )


def share_sentence(share: Share) -> str:
    """How many runs came one way, who published them, and which came late."""
    by = f", published by {_some(share.publishers)}" if share.publishers else ""
    late = (
        f"; {sum(share.late.values()):,} of them were reported late, on {_some(map(str, share.late))}"
        if share.late
        else ""
    )
    return plural(share.runs, "run") + by + late


def _some(names: Iterable[str], most: int = 5) -> str:
    ordered = sorted(names)
    return ", ".join(ordered[-most:]) + f" and {len(ordered) - most:,} more" * (len(ordered) > most)


def past_decision(past: PastDecision) -> str:
    """Who decided what and when. The reason is left to the caller, since it is a user's text."""
    decision = past.decision
    done = _DONE[decision.action] + (f" to {decision.severity}" if decision.severity else "")
    done = "withheld" if decision.action == "lower" and not decision.severity else done
    # After a squash, git names the account that opened the pull request, and not who merged it.
    landed = "" if past.author.endswith("[bot]") else f", landed by {past.author}"
    who = f"by {decision.by}" if decision.by else f"as govbot proposed{landed}"
    whose = "" if decision.own_reason or not decision.reason else ", with no reason of their own"
    reverted = f" (reverted {past.reverted})" if past.reverted else ""
    return f"{decision.day}: {done} {who}{whose}{reverted}"


def totals_sentence(totals: Totals) -> str:
    counts = f"{totals.silent:,} silent, {totals.unobserved:,} unobserved, {totals.broken:,} broken"
    return f"{plural(totals.rules, 'rule')}, {totals.due:,} due, {counts}"
