"""The lifecycle: a rule's flags, whether it is due, and what to propose."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from functools import lru_cache

from govbot.core.lifecycle.measure import Figures, measure, since_written
from govbot.core.lifecycle.tally import tally
from govbot.core.lifecycle.wording import Ground, explain, figures_sentence
from govbot.model.evidence import Evidence, RunGroup
from govbot.model.history import Action, History, Life, Name
from govbot.model.ledger import Ledger
from govbot.model.rule import Rule, RuleSet
from govbot.model.settings import Lifecycle, Settings
from govbot.model.status import Flag, Standing, Status, Totals

_URGENCY: dict[Action | None, int] = {"restore": 0, "delete": 1, "lower": 2, "keep": 3, None: 4}
_UNREAD = Ledger(settings=Settings(), rules=RuleSet(), history=History())


def assess(repo: str, ledger: Ledger, groups: Iterable[RunGroup], as_of: date) -> list[Standing]:
    """The standing of every rule that could be read, most urgent first."""
    rules = ledger.rules
    lives = [ledger.history.lives[rule.slug] for rule in rules.rules if rule.slug not in rules.faulty]
    evidence = tally(lives, groups, ledger.history.versions, as_of)
    standings = (_standing(repo, ledger, life, evidence[life.rule.slug], as_of) for life in lives)
    return sorted(standings, key=lambda standing: urgency(standing.status))


def assess_life(repo: str, ledger: Ledger, life: Life, groups: Iterable[RunGroup], as_of: date) -> Standing:
    """One rule alone, which may since have been deleted."""
    evidence = tally([life], groups, ledger.history.versions, as_of)
    return _standing(repo, ledger, life, evidence[life.rule.slug], as_of)


def assess_unread(repo: str, groups: Sequence[RunGroup], as_of: date) -> list[Standing]:
    """The rules that a repository's reports name. With its rule file unread, nothing is proposed."""
    checklists = {group.checklist for group in groups if not group.checklist.tool}
    lives = [_unread_life(slug) for slug in sorted({slug for c in checklists for slug in c.ids})]
    evidence = tally(lives, groups, {}, as_of)
    standings = [_standing(repo, _UNREAD, life, evidence[life.rule.slug], as_of) for life in lives]
    for standing in standings:
        status = standing.status
        status.severity = status.expires_at = status.proposal = None
        status.flags = [flag for flag in status.flags if flag not in ("expired", "expiring", "unowned")]
        status.due = False
        status.reason = f"{figures_sentence(status)} Its rule file has not been read."
    return sorted(standings, key=lambda standing: urgency(standing.status))


@lru_cache(maxsize=10_000)
def _unread_life(slug: str) -> Life:
    rule = Rule(slug=slug, category=None, severity="warn", check=None)
    return Life(rule=rule, born=None, names=[Name(slug)], definitions=[], severities=[])


def totals(statuses: Sequence[Status]) -> Totals:
    flags = Counter(flag for status in statuses for flag in status.flags)
    due = sum(status.due for status in statuses)
    return Totals(len(statuses), due, flags["silent"], flags["unobserved"], flags["broken"])


def urgency(status: Status) -> tuple[int, bool, date, str, str]:
    """Sorts what is due first, then what has no working check, then by expiry."""
    ends = status.expires_at or date.max
    return _URGENCY[status.proposal], not is_dark(status), ends, status.repo, status.slug


def is_dark(status: Status) -> bool:
    return "broken" in status.flags or "unobserved" in status.flags


def _standing(repo: str, ledger: Ledger, life: Life, evidence: Evidence, as_of: date) -> Standing:
    rule, limits, place = life.rule, ledger.settings.lifecycle, ledger.rules.places.get(life.rule.slug)
    owner = rule.owner or ledger.owners.get(place.path if place else ledger.settings.rule_file)
    written = [day for day in (life.born, evidence.first_live) if day]
    created_at = rule.created_at or min(written, default=ledger.first_seen.get(rule.slug))
    evidence.days = since_written(evidence.days, created_at)
    term_start = rule.reviewed_at or created_at
    expires_at = rule.expires_at or (term_start + timedelta(limits.term_days) if term_start else None)
    changes = [definition.day for definition in life.definitions[1:] if definition.day <= as_of]
    figures = measure(evidence.days, max(changes, default=None), as_of, limits)
    flags = _flags(life, figures, evidence, expires_at, owner, as_of, limits)
    due = _is_due(rule, flags, as_of, limits)
    can_fire = figures.has_fired or evidence.selftest is True
    doubt = _doubt(figures, evidence, ledger.history, as_of, limits)
    proposal, ground = _propose(life, flags, figures, can_fire, doubt, as_of, limits)
    status = Status(
        repo=repo,
        slug=rule.slug,
        category=rule.category,
        severity=rule.severity,
        owner=owner,
        created_at=created_at,
        expires_at=expires_at,
        reviewed_at=rule.reviewed_at,
        last_fired=figures.last_fired,
        last_observed=figures.last_observed,
        quiet_since=figures.quiet_since,
        quiet_days=figures.quiet_days,
        quiet_runs=figures.live + figures.inferred + figures.replayed,
        quiet_inferred=figures.inferred,
        quiet_replayed=figures.replayed,
        violations_90d=figures.violations,
        waived_90d=figures.waived,
        runs_90d=figures.runs,
        can_fire=can_fire,
        weeks=figures.weeks,
        flags=flags,
        due=due,
        proposal=proposal if due else None,
        reason="",
    )
    status.reason = explain(status, ground, evidence.selftest, as_of, limits)
    return Standing(rule, life, evidence, status)


def _flags(
    life: Life,
    figures: Figures,
    evidence: Evidence,
    expires_at: date | None,
    owner: str | None,
    as_of: date,
    limits: Lifecycle,
) -> list[Flag]:
    rule, seen, fired = life.rule, figures.last_observed, figures.last_fired
    measured = rule.check != "judgement"
    dark = not seen or (as_of - seen).days > limits.unobserved_days
    flags: list[Flag] = []
    if figures.only_errors or evidence.selftest is False:
        flags.append("broken")
    if expires_at and as_of > expires_at:
        flags.append("expired")
    elif expires_at and (expires_at - as_of).days <= limits.expiring_days:
        flags.append("expiring")
    if figures.violations >= limits.noisy_violations and (
        figures.waived >= figures.violations * limits.noisy_waived
    ):
        flags.append("noisy")
    if rule.lowered_from and fired and fired > (rule.reviewed_at or life.severities[-1][0]):
        flags.append("relapsed")
    if measured and not dark and figures.quiet_days >= limits.silent_days:
        flags.append("silent")
    if not measured:
        flags.append("unmeasured")
    elif dark:
        flags.append("unobserved")
    if not owner:
        flags.append("unowned")
    return flags


def _is_due(rule: Rule, flags: list[Flag], as_of: date, limits: Lifecycle) -> bool:
    if "expiring" in flags or "expired" in flags or "relapsed" in flags:
        return True
    return ("silent" in flags or "noisy" in flags) and not is_resting(rule, as_of, limits)


def is_resting(rule: Rule, as_of: date, limits: Lifecycle) -> bool:
    return rule.reviewed_at is not None and (as_of - rule.reviewed_at).days < limits.rest_days


def _doubt(
    figures: Figures, evidence: Evidence, history: History, as_of: date, limits: Lifecycle
) -> Ground | None:
    """Why a silence that the figures show may be false all the same."""
    if figures.only_errors_in_scope:
        return "errors in scope"
    if evidence.tools_seen and (as_of - min(evidence.tools_seen.values())).days > limits.unobserved_days:
        return "a tool is dark"
    return "history cut off" if history.cut_off else None


def _propose(
    life: Life,
    flags: list[Flag],
    figures: Figures,
    can_fire: bool,
    doubt: Ground | None,
    as_of: date,
    limits: Lifecycle,
) -> tuple[Action, Ground]:
    """The first that fits. Every doubt comes before the two answers that weaken a rule."""
    rule = life.rule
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
    if figures.live + figures.inferred + figures.replayed < limits.min_runs:
        return "keep", "few runs"
    if figures.live < limits.min_runs and not can_fire:
        return "keep", "unproven"
    if doubt:
        return "keep", doubt
    if rule.severity != "info":
        return "lower", "silent"
    if _days_at_info(life, as_of) < limits.info_days:
        return "keep", "newly info"
    return "delete", "silent at info"


def _days_at_info(life: Life, as_of: date) -> int:
    known = [(day, severity) for day, severity in life.severities if day <= as_of]
    return (as_of - known[-1][0]).days if known and known[-1][1] == "info" else 0
