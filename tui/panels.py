"""What each panel says about a rule."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from textual.content import Content

from govbot.lifecycle.breakdown import error_causes
from govbot.lifecycle.facts import evidence_facts, rule_facts
from govbot.lifecycle.pools import pool_sentence
from govbot.lifecycle.status import Status
from govbot.lifecycle.wording import past_decision
from govbot.rules.history import PastDecision
from govbot.text import plural
from govbot.tui import text, violation_panel
from govbot.tui.text import ACTION_COLOURS, clickable, joined, line, prose
from govbot.tui.themes import LABEL, MUTED, NOTABLE, WARNING
from govbot.tui.views.agenda import Proposed
from govbot.tui.views.board import Board, is_on_trial
from govbot.tui.views.detail import Detail
from govbot.tui.widgets.facts import Entry

# A receipt keeps only a short code, since a check's own words could hold source lines.
_ERRORS = {
    "": "The report gives no cause.",
    "exit 126": "The check's command could not be started.",
    "exit 127": "The check's command was not found. Install it where the check runs.",
    "cannot start": "The check's command could not be started. Install it where the check runs.",
    "timed out": "The check took too long and was stopped.",
    "crashed": "The check's code stopped without giving a result.",
    "bad arguments": "The rule's entry has a mistake. `govbot lint` shows it.",
    "bad result": "The check's function returned something that govbot cannot read.",
    "no check": "The rule names no check.",
    "not found": "The check that the rule names does not exist.",
    "too large": "A file was too large to read.",
    "not UTF-8": "A changed file is not UTF-8, so it could not be searched.",
    "unreadable shell line": "A shell command was too complex to read.",
}


def why(board: Board, status: Status) -> Iterator[Entry]:
    reason = line(status.reason)
    if proposal := status.proposal:
        reason = reason.highlight_regex(f"{proposal.capitalize()}:", style=f"bold {ACTION_COLOURS[proposal]}")
    yield reason
    if pool := board.pools.get(status.slug):
        yield line(f"This rule is {pool_sentence(pool)}.", MUTED)


def rule(detail: Detail) -> Iterator[Entry]:
    if not detail.records:
        yield line("govbot knows this rule only from reports. Add its repository to the fleet.", MUTED)
        return
    if description := detail.tracked.rule.description:
        yield from (prose(description), Content())
    yield from rule_facts(detail.tracked, detail.day)


def evidence(detail: Detail) -> Iterator[Entry]:
    facts = list(evidence_facts(detail.tracked, detail.day, detail.limits))
    strip = detail.tracked.status.weeks
    yield from ((label, text.weeks(value) if value == strip else value) for label, value in facts)
    if not facts:
        yield line("This rule has no check, so there is no evidence.", MUTED)


def standing(detail: Detail) -> Iterator[Entry]:
    """Where agents read the rule, or how far its trial without those words has come."""
    tracked, limits = detail.tracked, detail.limits
    if tracked.statement and tracked.statement.places:
        places = ", ".join(f"{place.path}:{place.line}" for place in tracked.statement.places)
        yield joined([line("Agents read it in", MUTED), line(places, LABEL)], " ")
    if (trial := tracked.trial) and is_on_trial(tracked.status):
        goals = ((trial.days, limits.info_days, "days"), (trial.runs, limits.info_runs, "clean runs"))
        bars = (
            text.progress(done, goal, NOTABLE) + f" {done:,} of {goal:,} {unit}" for done, goal, unit in goals
        )
        yield joined([line("On trial", f"bold {NOTABLE}"), *bars], "  ")


def violations(detail: Detail) -> Iterator[Entry]:
    for number, one in enumerate(detail.violations):
        opens = f"screen.violations({number})"
        yield violation_panel.when(one), clickable(violation_panel.summary(one), opens)
    hint = "Press v to see all of them, with their lines." if detail.violations else "None recorded."
    yield line(hint, MUTED)


def errors(detail: Detail) -> Iterator[Entry]:
    for cause in error_causes(detail.tracked, detail.day - timedelta(detail.limits.window_days - 1)):
        runs = f"{plural(cause.runs, 'run')}, most recently on {cause.last}"
        yield joined([line(cause.code, f"bold {WARNING}"), line(runs)])
        yield line(_explained(cause.code), MUTED)


def _explained(code: str) -> str:
    what = "The check's command failed. " * code.startswith("exit ")
    return _ERRORS.get(code, f"{what}Run `govbot check` to see the full message.")


def decision(past: PastDecision) -> Iterator[Content]:
    yield joined([line(past_decision(past), "bold"), line(past.commit[:10] or "not committed", LABEL)], "  ")
    reason, then = past.decision.reason, past.decision.evidence
    if reason:
        yield line(reason)
    if then and then not in reason:
        yield line(f"Evidence at the time: {then}", MUTED)


def decisions(detail: Detail) -> Iterator[Entry]:
    for past in reversed(detail.tracked.life.decisions):
        yield from decision(past)
    if not detail.tracked.life.decisions:
        yield line("None yet.", MUTED)


def reviews(proposed: Sequence[Proposed]) -> Iterator[Content]:
    for one in proposed:
        opened = f"{'sent by a person' if one.is_sent else 'opened by govbot'} on {one.opened}"
        yield line(one.title)
        yield joined([text.action(one.action), line(opened, MUTED)])
        yield line(one.address, f"underline {LABEL}")
