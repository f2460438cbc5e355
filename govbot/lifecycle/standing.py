"""How far a receipt counts for a rule, which depends on the definition that it was made with."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import compress
from typing import NamedTuple

from govbot.evidence.claims import Claim
from govbot.evidence.runs import Origin
from govbot.rules.history import History, Life

Spans = tuple[tuple[date, date], ...]

ALWAYS: Spans = ((date.min, date.max),)


class Standing(NamedTuple):
    passes: Spans  # the days on which its passes count
    counts: date = date.min  # from when its other results do
    proves: date = date.min  # from when it speaks of the rule's check as that now stands


_NONE = Standing((), date.max, date.max)


def standing(
    life: Life,
    claims: Sequence[Claim],
    origin: Origin,
    named: str | None,
    step: int | None,
    history: History,
    as_of: date,
) -> Standing:
    """`named` is the definition that the receipt names, and `step` is where history has its lock."""
    if not life.definitions:  # its rule file has not been read
        return Standing(ALWAYS)
    now, changed = life.definition_on(as_of), life.last_change(as_of)
    after_change = changed + timedelta(1) if changed else date.min
    if named == now.digest:
        start = min(life.rule.created_at or date.min, as_of) if origin == "replayed" else date.min
        found = Standing(((start, date.max),), start)
    elif named:
        merged = [one.digest == named and one.commit not in history.unmerged for one in life.definitions]
        if origin in ("replayed", "selftest") or not any(merged):
            return _NONE
        found = Standing(_in_force(life, merged), proves=date.max)
    elif step is None:
        found = Standing(ALWAYS, proves=after_change)
    else:
        written = _in_lock_at(life, step)
        spans = _in_force(life, [one.in_lock == written for one in life.definitions])
        # The lock does not show a change to a script or a linter's settings, so there the day decides.
        is_sure = all(one.digest == now.digest for one in life.definitions if one.in_lock == written)
        found = Standing(
            spans, proves=date.max if written != now.in_lock else date.min if is_sure else after_change
        )
    last = date.max
    if step is not None and step < life.lowered_step and life.rule.stated_in and origin != "replayed":
        last = life.severities[-1][0]  # after that it is a stale branch's, where agents still read the words
    if last == date.max and len(claims) == 1 and claims[0][1:] == ALWAYS[0]:
        return found
    spans = tuple(
        (max(c.since, since), min(c.until, until, last)) for c in claims for since, until in found.passes
    )
    return found if spans == found.passes else found._replace(passes=spans)


def _in_lock_at(life: Life, step: int) -> str:
    """Before the rule was written, its slug was nobody's or another rule's."""
    before = life.definitions[0].in_lock if life.names[0].since == date.min else ""
    return next((one.in_lock for one in reversed(life.definitions) if one.step <= step), before)


def _in_force(life: Life, chosen: Sequence[bool]) -> Spans:
    """The days on which these of its definitions stood."""
    starts = [date.min, *(definition.day for definition in life.definitions[1:])]
    return tuple(compress(zip(starts, [*starts[1:], date.max], strict=True), chosen))
