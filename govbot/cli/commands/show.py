"""`govbot show`."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from typing import Annotated

import typer
from msgspec.structs import asdict

from govbot.cli.options import AsJson, AsOf, slugs_for
from govbot.cli.output import exit_if_faults, note, paint, print_json, say_painted
from govbot.cli.statuses import wrapped
from govbot.dates import today
from govbot.lifecycle.facts import evidence_facts, rule_facts
from govbot.lifecycle.measure import LEGEND
from govbot.lifecycle.status import PastViolation, TrackedRule
from govbot.lifecycle.tracking import track_work_tree
from govbot.lifecycle.violations import recent_violations
from govbot.lifecycle.wording import figures_sentence, past_decision
from govbot.rules.records import Records
from govbot.store.opening import open_store
from govbot.text import plural
from govbot.work_tree import WorkTree


def command(
    slug: Annotated[
        str, typer.Argument(help="The rule, which may since have been deleted.", autocompletion=slugs_for)
    ],
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Show one rule: its text, its evidence, its latest violations and its past decisions.

    Example: `govbot show forbidden/no-release-edits`
    """

    work_tree, day = WorkTree(), as_of or today()
    files = work_tree.files_with_rules()
    with open_store(work_tree) as store:
        tracking = track_work_tree(store, work_tree, day, files)
        tracked = tracking.find(slug, deleted_too=True)
        day = min(day, tracked.life.deleted or day)
        violations = recent_violations(store, tracked, tracking.records, day)
    if as_json:
        print_json(_as_data(tracked, violations, day))
    else:
        say_painted(_lines(tracked, violations, tracking.records, day))
    for doubt in tracking.doubts:
        note(doubt)
    exit_if_faults(tracking.records.rules.faults)


def _as_data(tracked: TrackedRule, violations: Sequence[PastViolation], as_of: date) -> dict[str, object]:
    life = tracked.life
    return {
        "as_of": as_of,
        **asdict(tracked.rule),
        **asdict(tracked.status),
        "deleted": life.deleted,
        "definition_changes": [definition.day for definition in life.definitions[1:]],
        "selftest_passed": tracked.evidence.selftest,
        "comparison": tracked.comparison,
        "findings": tracked.outdated.findings if tracked.outdated else [],
        "decisions": [
            asdict(past.decision)
            | {
                "commit": past.commit,
                "landed": past.landed,
                "landed_by": past.author,
                "reverted": past.reverted,
            }
            for past in life.decisions
        ],
        "violations": [asdict(v) | {"at": datetime.fromtimestamp(v.at, UTC)} for v in violations],
        "days": [
            {k: v for k, v in asdict(day).items() if k != "clean_runs"} for day in tracked.evidence.days
        ],
    }


def _lines(
    tracked: TrackedRule, violations: Sequence[PastViolation], records: Records, as_of: date
) -> Iterator[str]:
    rule, life, status = tracked.rule, tracked.life, tracked.status
    place = records.rules.places.get(rule.slug)
    where = f"deleted on {life.deleted}" if life.deleted or not place else f"{place.path}:{place.line}"
    yield paint(rule.slug, bold=True) + paint(f"  {where}\n", dim=True)
    yield from (paint(wrapped(line, 2)) for line in rule.description.splitlines())
    gone = f"Nothing measures it now. When it was deleted: {figures_sentence(status)}"
    yield paint(f"\n{wrapped(gone if life.deleted else status.reason, 2)}\n", bold=status.due)
    facts = [*rule_facts(tracked, as_of), *evidence_facts(tracked, as_of, records.settings.lifecycle)]
    for label, value in facts:
        yield paint(f"  {label:<16} ", "cyan") + paint(value)
    yield paint(f"  {'':<16} {LEGEND}", dim=True)
    if violations:
        yield paint("\nLatest violations", bold=True)
    for v in violations:
        marks = (f"{v.waived:,} waived" if v.waived else "", "replayed" if v.origin == "replayed" else "")
        parts = (plural(v.violations, "violation"), *marks, v.subject[:16], v.detail, f"run {v.run}")
        yield paint(f"  {datetime.fromtimestamp(v.at, UTC):%Y-%m-%d %H:%M}  {'  '.join(filter(None, parts))}")
    if life.decisions:
        yield paint("\nDecisions", bold=True)
    for past in reversed(life.decisions):
        yield paint(f"  {past_decision(past)}  ") + paint(past.commit[:10] or "not committed", dim=True)
        if past.decision.reason:
            yield paint(wrapped(past.decision.reason, 4))
        if past.decision.evidence and past.decision.evidence not in past.decision.reason:
            yield paint(wrapped(f"Evidence then: {past.decision.evidence}", 4), dim=True)
