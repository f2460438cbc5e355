"""A rule's flags, whether it is due, and what to propose. These read as the manual's tables do."""

from datetime import date

from govbot.lifecycle.measure import Figures
from govbot.lifecycle.status import Flag, TrackedRule
from govbot.lifecycle.wording import Ground
from govbot.rules.history import Action
from govbot.rules.records import Records
from govbot.rules.rule import Rule
from govbot.settings.keys import Lifecycle


def flags_of(tracked: TrackedRule, figures: Figures, as_of: date, limits: Lifecycle) -> list[Flag]:
    rule, status, seen = tracked.rule, tracked.status, figures.last_observed
    measured = rule.check != "judgement"
    dark = not seen or (as_of - seen).days > limits.unobserved_days
    flags: list[Flag] = []
    if figures.only_errors or tracked.evidence.selftest is False:
        flags.append("broken")
    if status.expires_at and as_of > status.expires_at:
        flags.append("expired")
    elif status.expires_at and (status.expires_at - as_of).days <= limits.expiring_days:
        flags.append("expiring")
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
    if not measured:
        flags.append("unmeasured")
    elif dark:
        flags.append("unobserved")
    if not status.owner:
        flags.append("unowned")
    if status.withheld_since:
        flags.append("withheld")
    return flags


def _fired_since_lowering(tracked: TrackedRule) -> bool:
    life, fired = tracked.life, tracked.status.last_fired
    reviewed = tracked.rule.reviewed_at or life.severities[-1][0]
    return fired is not None and fired >= reviewed and tracked.evidence.last_fired_at >= life.lowered_at


def is_due(tracked: TrackedRule, as_of: date, limits: Lifecycle) -> bool:
    rule, flags, withheld = tracked.rule, tracked.status.flags, tracked.status.withheld_since
    if "expiring" in flags or "expired" in flags or "relapsed" in flags:
        return True
    if withheld and is_spent(tracked):
        return rule.reviewed_at is None or rule.reviewed_at <= withheld
    return ("silent" in flags or "noisy" in flags) and not is_resting(rule, as_of, limits)


def is_resting(rule: Rule, as_of: date, limits: Lifecycle) -> bool:
    return rule.reviewed_at is not None and (as_of - rule.reviewed_at).days < limits.rest_days


def is_spent(tracked: TrackedRule) -> bool:
    """Whether its words are gone and it has no check, so that nothing is left to track."""
    return tracked.status.withheld_since is not None and not tracked.rule.has_check


def propose(tracked: TrackedRule, figures: Figures, records: Records, as_of: date) -> tuple[Action, Ground]:
    """The first that fits. Every doubt comes before the answers that weaken a rule."""
    rule, status, limits = tracked.rule, tracked.status, records.settings.lifecycle
    flags, trial = status.flags, tracked.trial
    if is_spent(tracked):
        return "delete", "nothing left"
    if "unmeasured" in flags:
        return "keep", "unmeasured"
    if "relapsed" in flags:
        return "restore", "relapsed"
    if "unobserved" in flags or "broken" in flags:
        return "keep", "no evidence"
    if rule.deterrent:
        return "keep", "deterrent"
    if "silent" not in flags:
        return "keep", "noisy" if "noisy" in flags else "not silent"
    if doubt := _doubt(tracked, figures, records, as_of):
        return "keep", doubt
    if not trial:
        if _was_restored(tracked, as_of, limits):
            return "keep", "restored"
        return "lower", "silent and stated" if rule.stated_in and "withheld" not in flags else "silent"
    if rule.stated_in and records.statements.sends_to_rule_file:
        return "keep", "rule file is read"
    if trial.days < limits.info_days or trial.runs < limits.info_runs:
        return "keep", "on trial"
    return "delete", "passed its trial"


def _doubt(tracked: TrackedRule, figures: Figures, records: Records, as_of: date) -> Ground | None:
    """Why a silence that the figures show is not enough to weaken the rule."""
    status, evidence, limits = tracked.status, tracked.evidence, records.settings.lifecycle
    if "partial" in status.flags:
        return "partial"
    if "reworded" in status.flags:
        return "reworded"
    if tracked.statement and tracked.statement.obstacle:
        return "cannot be withheld"
    if status.quiet_runs < limits.min_runs:
        return "few runs"
    if figures.live < limits.min_runs and not status.can_fire:
        return "unproven"
    if figures.live < limits.min_runs and tracked.rule.severity == "block":
        return "blocks"
    if figures.only_errors_in_scope:
        return "errors in scope"
    if evidence.last_unread and (as_of - evidence.last_unread).days < limits.silent_days:
        return "unread commit"
    if evidence.tools_seen and (as_of - min(evidence.tools_seen.values())).days > limits.unobserved_days:
        return "a tool is dark"
    return "history cut off" if records.history.cut_off else None


def _was_restored(tracked: TrackedRule, as_of: date, limits: Lifecycle) -> bool:
    restores = (p for p in tracked.life.decisions if p.decision.action == "restore" and not p.reverted)
    return any((as_of - past.landed).days < limits.restored_days for past in restores)
