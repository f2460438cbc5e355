"""Making one receipt of several that tell of the same run. A rule fails in it if it failed in any."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from govbot.builtin_checks.events import BY_WEIGHT
from govbot.dates import SECONDS_A_DAY
from govbot.evidence.runs import Checklist, Result, Run

_MOST_OPEN = 50_000  # sessions held in memory. One that is cut in two still counts once


def fold_sessions[T](items: Iterable[Run | T]) -> Iterator[Run | T]:
    """The items, with each session's receipts of a day made one. It keeps the id of the first."""
    sessions: dict[tuple[object, ...], Run] = {}
    for item in items:
        if not isinstance(item, Run) or not item.session:
            yield item
            continue
        key = item.repo, item.session, item.at // SECONDS_A_DAY, item.version
        so_far = sessions.get(key)
        if so_far and _joined(so_far.checklist, item.checklist):
            sessions[key] = merge(so_far, item)
            continue
        if so_far:
            yield so_far
        if len(sessions) == _MOST_OPEN:
            yield from (run for run in sessions.values() if run is not so_far)
            sessions.clear()
        sessions[key] = item
    yield from sessions.values()


def merge(one: Run, other: Run) -> Run:
    """The outcome is the same in either order. A violation keeps its own time."""
    checklist, session = _joined(one.checklist, other.checklist), one.session or other.session
    assert checklist
    latest = max(one, other, key=lambda run: (any(result.violations for result in run.results), run.at))
    return Run(
        one.repo,
        one.run_id,
        latest.at,
        checklist,
        _merged_results(one.results, one.checklist, other.results, other.checklist, bool(session)),
        one.version or other.version,
        one.subject or other.subject,
        session,
        one.agent or other.agent,
        one.model or other.model,
        one.published or other.published,
    )


@lru_cache(maxsize=4_096)
def _joined(one: Checklist, other: Checklist) -> Checklist | None:
    """None if they are of different kinds, or a rule's check changed between them."""
    if one == other:
        return one
    definitions = tuple(sorted({*one.definitions, *other.definitions}))
    all_named = {bool(side.definitions) for side in (one, other) if side.ids}
    if (
        (one.origin, one.tool) != (other.origin, other.tool)
        or len(all_named) > 1
        or len(dict(definitions)) < len(definitions)
    ):
        return None
    return Checklist(tuple(sorted({*one.ids, *other.ids})), one.origin, one.tool, definitions)


@lru_cache(maxsize=4_096)
def _merged_results(
    one: tuple[Result, ...],
    its_list: Checklist,
    other: tuple[Result, ...],
    others_list: Checklist,
    is_session: bool,
) -> tuple[Result, ...]:
    sides = [({result.rule: result for result in one}, its_list), ({r.rule: r for r in other}, others_list)]
    merged = []
    for rule in sorted({result.rule for result in (*one, *other)}):
        both = [
            by_rule.get(rule) or Result(rule, "pass")
            for by_rule, ran in sides
            if rule in by_rule or rule in ran.ids
        ]
        # A rerun that passes has judged the same change. A session's next call judges something else.
        passed = not is_session and any(result.verdict == "pass" for result in both)
        standing = (result for result in both if not passed or result.verdict in ("pass", "fail"))
        worst = max(standing, key=lambda r: (BY_WEIGHT.index(r.verdict), r.violations, r.waived, r.detail))
        waived, suppressed = max(r.waived for r in both), max(r.suppressed for r in both)
        if worst.verdict != "pass" or suppressed:
            merged.append(Result(rule, worst.verdict, worst.violations, waived, suppressed, worst.detail))
    return tuple(merged)
