"""Working out the quarterly report."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from msgspec import Struct

from govbot.instructions.loads import Load
from govbot.lifecycle.assess import lacks_evidence
from govbot.lifecycle.decisions import takes_words_out
from govbot.lifecycle.measure import WEEKS
from govbot.lifecycle.proposals import notice_days
from govbot.lifecycle.status import Flag, Pool, Status, TrackedRule
from govbot.reviews.prune import overview
from govbot.reviews.prune.candidates import Candidate, candidates
from govbot.reviews.prune.overview import Change, OwnerLine, Period, PolicyChange
from govbot.reviews.review import Review
from govbot.rules.findings import OutdatedFinding
from govbot.rules.history import WEAKENING, Action, Life, PastDecision, RuleDecision
from govbot.rules.lock import definition_digest
from govbot.rules.records import Records
from govbot.rules.rule import Severity
from govbot.settings.keys import Lifecycle, Settings


class RuleLine(Struct, kw_only=True):
    slug: str
    owner: str | None
    severity: Severity
    expires_at: date | None
    runs: int  # in the report's days, as are the next four
    indirect_runs: int
    violations: int
    waived: int
    errors: int
    quiet_days: int
    weeks: str
    flags: list[Flag]
    proposal: Action | None
    change: Action | None  # what the prune does to it
    spared: str  # why the prune leaves it alone, if something is in the way
    reason: str
    words: int
    pool: Pool | None = None


class Lowered(Struct):
    slug: str
    day: date
    outcome: str


class Upcoming(Struct):
    week: date  # its Monday
    owner: str | None
    slugs: list[str]


class PruneHistory(Struct):
    loads: dict[date, dict[str, Load]] = {}  # by agent, on each of `days_shown`
    untouched: list[str] = []  # the rules in whose scope nothing has changed for long


class AgentLine(Struct, kw_only=True):
    """The words that one agent reads at the start of a session."""

    agent: str
    words: int
    size: int  # in bytes
    words_before: int  # when the report's days began
    by_month: list[int]  # for a year, oldest first


class PruneReport(Struct, kw_only=True):
    repo: str
    quarter: str  # in which the prune is made. Its figures are of the days from `since` to `as_of`
    since: date
    as_of: date
    budget: int
    size: int
    size_after: int
    added: int
    removed: int
    sizes: list[tuple[date, int]]  # month by month, for a year
    words: int
    words_removed: int
    candidates: list[Candidate]
    agents: list[AgentLine]
    this_period: Period
    last_period: Period
    changes: list[Change]
    owners: list[OwnerLine]
    policy_changes: list[PolicyChange]
    rules: list[RuleLine]
    duplicates: list[list[str]]
    findings: list[OutdatedFinding]  # outside any rule
    kept_without_firing: list[str]
    unowned: list[str]
    lowered: list[Lowered]
    upcoming: list[Upcoming]


QUARTER = relativedelta(months=3)


def quarter_start(day: date, first_month: int) -> date:
    return day + relativedelta(day=1, months=-((day.month - first_month) % 3))


def quarter_name(day: date, first_month: int) -> str:
    """The year is the one in which that year's first quarter began."""
    return f"{day.year - (day.month < first_month)}-Q{(day.month - first_month) % 12 // 3 + 1}"


_KEPT_TOO_OFTEN = 3


def prune_report(
    repo: str,
    records: Records,
    tracked_rules: Sequence[TrackedRule],
    review: Review,
    spared: Mapping[str, str],
    words: Mapping[str, int],
    pools: Mapping[str, Pool],
    as_of: date,
    history: PruneHistory,
) -> PruneReport:
    settings, window = records.settings, timedelta(records.settings.lifecycle.window_days)
    since, *months = days_shown(as_of, settings)
    changes = {decision.slug: decision.action for decision in review.decisions}
    deleted = [slug for slug, action in changes.items() if action == "delete"]
    spans, changed = (
        overview.lifetimes(tracked_rules, records.history),
        overview.changes(tracked_rules, records.history),
    )
    this, last = (
        overview.period(tracked_rules, records.history, changed, end - window + timedelta(1), end)
        for end in (as_of, since)
    )
    by_slug = {tracked.rule.slug: tracked for tracked in tracked_rules}
    others = [one for one in tracked_rules if changes.get(one.rule.slug) not in WEAKENING]
    excess = len(tracked_rules) - len(deleted) - settings.prune.budget
    last_quarter = quarter_start(as_of, settings.prune.first_month) - QUARTER
    return PruneReport(
        repo=repo,
        quarter=review.quarter,
        since=since + timedelta(1),
        as_of=as_of,
        budget=settings.prune.budget,
        size=len(tracked_rules),
        size_after=len(tracked_rules) - len(deleted),
        added=this.added,
        removed=this.deleted,
        sizes=[(day, overview.size_on(day, spans)) for day in months],
        words=sum(words[s.rule.slug] for s in tracked_rules if not s.status.withheld_since),
        words_removed=sum(
            words[d.slug] for d in review.decisions if _is_unread_after(d, by_slug.get(d.slug))
        ),
        candidates=candidates(others, records, words, history.untouched, excess),
        agents=_agents(history, since, months),
        this_period=this,
        last_period=last,
        changes=[one for one in changed if since < one.day <= as_of],
        owners=overview.by_owner(tracked_rules, words),
        policy_changes=overview.policy_changes(records.history, this.since, as_of),
        rules=[_line(tracked, since, changes, spared, words, pools) for tracked in tracked_rules],
        duplicates=_duplicates(tracked_rules),
        findings=records.loose_findings,
        kept_without_firing=sorted(s.rule.slug for s in tracked_rules if _is_kept_on_faith(s)),
        unowned=sorted(s.rule.slug for s in tracked_rules if not s.status.owner),
        lowered=list(_lowered(tracked_rules, records.history.deleted, last_quarter)),
        upcoming=upcoming(
            (s.status for s in tracked_rules if s.rule.slug not in changes), as_of, settings.lifecycle
        ),
    )


def upcoming(statuses: Iterable[Status], as_of: date, limits: Lifecycle) -> list[Upcoming]:
    """What comes due in the next 13 weeks if each rule goes on as it is."""
    by_week: defaultdict[tuple[date, str], list[str]] = defaultdict(list)
    for status in statuses:
        day = None if status.due else _next_due(status, as_of, limits)
        if day and (day - as_of).days <= WEEKS * 7:
            by_week[day - timedelta(day.weekday()), status.owner or ""].append(status.slug)
    return [Upcoming(week, owner or None, sorted(slugs)) for (week, owner), slugs in sorted(by_week.items())]


def _next_due(status: Status, as_of: date, limits: Lifecycle) -> date | None:
    days = [status.expires_at - timedelta(notice_days(status, limits))] if status.expires_at else []
    is_quiet = "silent" in status.flags or (status.quiet_days and not status.violations_90d)
    if status.severity and is_quiet and not lacks_evidence(status) and "unmeasured" not in status.flags:
        silent = as_of + timedelta(max(limits.silent_days - status.quiet_days, 0))
        days.append(
            max(silent, status.reviewed_at + timedelta(limits.rest_days) if status.reviewed_at else silent)
        )
    return min(days, default=None)


def days_shown(as_of: date, settings: Settings) -> list[date]:
    """The day before the report's days, which are those of a rule's recent figures; then a year's months."""
    months = (as_of - relativedelta(months=back) for back in range(12, -1, -1))
    return [as_of - timedelta(settings.lifecycle.window_days), *months]


def _agents(history: PruneHistory, before: date, months: Sequence[date]) -> list[AgentLine]:
    def words(agent: str, day: date) -> int:
        return history.loads[day].get(agent, Load(0, 0)).words

    return [
        AgentLine(
            agent=agent,
            words=load.words,
            size=load.size,
            words_before=words(agent, before),
            by_month=[words(agent, day) for day in months],
        )
        for agent, load in history.loads.get(months[-1], {}).items()
    ]


def _is_unread_after(decision: RuleDecision, tracked: TrackedRule | None) -> bool:
    if tracked and tracked.rule.stated_in:
        return takes_words_out(decision, tracked)
    return decision.action == "delete"


def _line(
    tracked: TrackedRule,
    since: date,
    changes: Mapping[str, Action],
    spared: Mapping[str, str],
    words: Mapping[str, int],
    pools: Mapping[str, Pool],
) -> RuleLine:
    slug, status = tracked.rule.slug, tracked.status
    days = [day for day in tracked.evidence.days if day.day > since]
    return RuleLine(
        slug=slug,
        owner=status.owner,
        severity=tracked.rule.severity,
        expires_at=status.expires_at,
        runs=sum(day.clean + day.fails for day in days),
        indirect_runs=sum(day.inferred + day.replayed for day in days),
        violations=sum(day.violations for day in days),
        waived=sum(day.waived for day in days),
        errors=sum(day.errors for day in days),
        quiet_days=status.quiet_days,
        weeks=status.weeks,
        flags=status.flags,
        proposal=status.proposal,
        change=changes.get(slug),
        spared="" if slug in changes else spared.get(slug, ""),
        reason=status.reason,
        words=words[slug],
        pool=pools.get(slug),
    )


def _duplicates(tracked_rules: Iterable[TrackedRule]) -> list[list[str]]:
    alike = defaultdict(list)
    for tracked in tracked_rules:
        if tracked.rule.check not in (None, "judgement"):
            alike[definition_digest(tracked.rule)].append(tracked.rule.slug)
    return sorted(sorted(slugs) for slugs in alike.values() if len(slugs) > 1)


def _standing_decisions(life: Life, action: Action) -> list[PastDecision]:
    return [past for past in life.decisions if past.decision.action == action and not past.reverted]


def _is_kept_on_faith(tracked: TrackedRule) -> bool:
    return not tracked.status.last_fired and len(_standing_decisions(tracked.life, "keep")) >= _KEPT_TOO_OFTEN


def _lowered(tracked_rules: Sequence[TrackedRule], deleted: Sequence[Life], since: date) -> Iterator[Lowered]:
    statuses = {id(tracked.life): tracked.status for tracked in tracked_rules}
    for life in sorted(
        (*(tracked.life for tracked in tracked_rules), *deleted), key=lambda life: life.rule.slug
    ):
        lowerings = [
            past for past in life.decisions if past.decision.action == "lower" and past.landed >= since
        ]
        for past in lowerings[-1:]:
            yield Lowered(life.rule.slug, past.landed, _outcome(life, past, statuses.get(id(life))))


def _outcome(life: Life, lowering: PastDecision, status: Status | None) -> str:
    restored = [
        past.landed for past in _standing_decisions(life, "restore") if past.landed >= lowering.landed
    ]
    if lowering.reverted:
        return f"reverted on {lowering.reverted}"
    if restored:
        return f"restored on {restored[0]}"
    if not status:
        return f"deleted on {life.deleted}"
    if status.last_fired and status.last_fired > lowering.decision.day:
        return f"broken again, last on {status.last_fired}"
    return "unknown, since its check gives no evidence" if lacks_evidence(status) else "not broken since"
