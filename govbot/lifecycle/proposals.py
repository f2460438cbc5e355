"""A rule's flags, whether it is due, and what to propose. These read as the manual's tables do."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from govbot.evidence.doubts import Doubt
from govbot.lifecycle.holds import lasting_holds, passing_hold
from govbot.lifecycle.measure import Figures
from govbot.lifecycle.status import SETTLED_BY_REVIEW, Flag, Status, TrackedRule
from govbot.lifecycle.wording import Ground
from govbot.rules.history import WEAKENING, Action
from govbot.rules.records import Records
from govbot.settings.keys import Lifecycle


class Proposal(NamedTuple):
    action: Action
    ground: Ground
    hold: str = ""


def flags_of(tracked: TrackedRule, figures: Figures, as_of: date, limits: Lifecycle) -> list[Flag]:
    rule, status, seen = tracked.rule, tracked.status, figures.last_observed
    measured = rule.check != "judgement"
    dark = not seen or (as_of - seen).days > limits.unobserved_days
    flags: list[Flag] = []
    if tracked.breakage:
        flags.append("broken")
    if tracked.outdated and tracked.outdated.is_duplicate:
        flags.append("duplicate")
    if status.expires_at and as_of > status.expires_at:
        flags.append("expired")
    elif status.expires_at and (status.expires_at - as_of).days <= notice_days(status, limits):
        flags.append("expiring")
    if (
        rule.severity == "warn"
        and limits.ineffective_runs <= figures.runs <= figures.fails / limits.ineffective_share
    ):
        flags.append("ineffective")
    if figures.violations >= limits.noisy_violations and (
        figures.waived >= figures.violations * limits.noisy_waived
    ):
        flags.append("noisy")
    if rule.covers == "part":
        flags.append("partial")
    if rule.lowered_from and _fired_since_lowering(tracked):
        flags.append("relapsed")
    if tracked.statement and tracked.statement.reworded:
        flags.append("reworded")
    if measured and not dark and figures.quiet_days >= limits.silent_days:
        flags.append("silent")
    if tracked.outdated and tracked.outdated.is_stale:
        flags.append("stale")
    if not measured:
        flags.append("unmeasured")
    elif dark:
        flags.append("unobserved")
    if not status.owner:
        flags.append("unowned")
    if status.withheld_since:
        flags.append("withheld")
    return flags


def notice_days(status: Status, limits: Lifecycle) -> int:
    """How long before its end a term is up for review. A rule kept for two weeks must not be due at once."""
    term = (status.expires_at - status.reviewed_at).days if status.expires_at and status.reviewed_at else 0
    return min(limits.expiring_days, term // 2) if term > 0 else limits.expiring_days


def _fired_since_lowering(tracked: TrackedRule) -> bool:
    life, fired = tracked.life, tracked.status.last_fired
    reviewed = tracked.rule.reviewed_at or life.severities[-1][0]
    return fired is not None and fired >= reviewed and tracked.evidence.last_fired_at >= life.lowered_at


def is_due(tracked: TrackedRule, proposal: Action, as_of: date, limits: Lifecycle) -> bool:
    rule, flags, withheld = tracked.rule, tracked.status.flags, tracked.status.withheld_since
    if "expiring" in flags or "expired" in flags or "relapsed" in flags or tracked.moves:
        return True
    if withheld and is_spent(tracked):
        return rule.reviewed_at is None or rule.reviewed_at <= withheld
    return not SETTLED_BY_REVIEW.isdisjoint(flags) and not is_resting(tracked, proposal, as_of, limits)


def is_resting(tracked: TrackedRule, proposal: Action | None, as_of: date, limits: Lifecycle) -> bool:
    reviewed = tracked.rule.reviewed_at
    if not reviewed or (proposal in WEAKENING and _was_put_off(tracked)):
        return False
    return (as_of - reviewed).days < limits.rest_days


def _was_put_off(tracked: TrackedRule) -> bool:
    """Whether it was last kept, though silent, only because govbot could propose nothing else then."""
    if not tracked.life.decisions:
        return False
    last = tracked.life.decisions[-1].decision
    had_no_choice = last.action == last.proposed == "keep" and not last.own_reason
    return had_no_choice and last.silent and last.day == tracked.rule.reviewed_at


def is_waiting(tracked: TrackedRule) -> bool:
    """Whether only a doubt makes it a keep. Merging that would put the real question off for a term."""
    return tracked.waits and not {"expiring", "expired"} & set(tracked.status.flags)


def is_spent(tracked: TrackedRule) -> bool:
    """Whether its words are gone and it has no check, so that nothing is left to track."""
    return tracked.status.withheld_since is not None and not tracked.rule.has_check


def propose(
    tracked: TrackedRule, figures: Figures, records: Records, doubts: Sequence[Doubt], as_of: date
) -> Proposal:
    """The first that fits. Everything that holds a rule back comes before the answers that weaken it."""
    rule, flags = tracked.rule, tracked.status.flags
    if is_spent(tracked):
        weakening = Proposal("delete", "nothing left")
    elif "relapsed" in flags and "unmeasured" not in flags:
        return Proposal("restore", "relapsed")
    elif _is_pointless(tracked, as_of, records.settings.lifecycle):
        weakening, doubts = Proposal("delete", "pointless"), ()  # it rests on git, and not on any run
    elif "unmeasured" in flags:
        return Proposal("keep", _complaint(tracked) or "unmeasured")
    elif "broken" in flags:
        return Proposal("keep", "broken", tracked.breakage)
    elif "unobserved" in flags:
        return Proposal("keep", _complaint(tracked) or "unobserved")
    elif rule.deterrent:
        return Proposal("keep", _complaint(tracked) or "deterrent")
    elif "silent" not in flags or "stale" in flags:  # what is gone cannot be broken, so silence says nothing
        return Proposal("keep", _complaint(tracked) or "not silent")
    elif "duplicate" in flags:  # agents would go on reading the other copy
        return Proposal("keep", "duplicate")
    elif hold := next(lasting_holds(tracked, figures, records, as_of), ""):
        return Proposal("keep", "held", hold)
    else:
        weakening = _on_silence(tracked, records, as_of)
    hold = passing_hold(tracked, records, doubts) if weakening.action != "keep" else ""
    return Proposal("keep", "waits", hold) if hold else weakening


def _is_pointless(tracked: TrackedRule, as_of: date, limits: Lifecycle) -> bool:
    """Whether it only speaks of things that are gone, and nothing shows that it is needed all the same."""
    is_needed = (
        tracked.rule.deterrent or tracked.status.violations_90d or _was_restored(tracked, as_of, limits)
    )
    return bool(tracked.outdated and tracked.outdated.is_pointless) and not is_needed


def _complaint(tracked: TrackedRule) -> Ground | None:
    """What its owner should look at, though it is kept."""
    grounds: tuple[Ground, ...] = ("stale", "duplicate", "noisy", "ineffective")
    return next((ground for ground in grounds if ground in tracked.status.flags), None)


def _on_silence(tracked: TrackedRule, records: Records, as_of: date) -> Proposal:
    rule, trial, limits = tracked.rule, tracked.trial, records.settings.lifecycle
    if not trial:
        if _was_restored(tracked, as_of, limits):
            return Proposal("keep", "restored")
        return Proposal(
            "lower", "silent and stated" if rule.stated_in and not tracked.status.withheld_since else "silent"
        )
    if rule.stated_in and records.statements.sends_to_rule_file:
        return Proposal(
            "keep",
            "held",
            "an instruction file sends agents to the rule file, where they still "
            "read it, so remove that line",
        )
    if trial.days < limits.info_days or trial.runs < limits.info_runs:
        return Proposal("keep", "on trial")
    return Proposal("delete", "passed its trial")


def _was_restored(tracked: TrackedRule, as_of: date, limits: Lifecycle) -> bool:
    restores = (p for p in tracked.life.decisions if p.decision.action == "restore" and not p.reverted)
    return any((as_of - past.landed).days < limits.restored_days for past in restores)
