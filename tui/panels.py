"""What each panel says about a rule."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from textual.content import Content

from govbot.lifecycle.facts import evidence_facts, rule_facts
from govbot.lifecycle.pools import pool_sentence
from govbot.lifecycle.status import Status
from govbot.lifecycle.wording import past_decision
from govbot.rules.history import PastDecision
from govbot.tui import text
from govbot.tui.text import ACTION_COLOURS, joined, line, prose
from govbot.tui.themes import LABEL, MUTED, WARNING
from govbot.tui.views.agenda import Proposed
from govbot.tui.views.board import Board
from govbot.tui.views.detail import Detail
from govbot.tui.widgets.facts import Entry


def why(board: Board, status: Status) -> Iterator[Entry]:
    reason = line(status.reason)
    if proposal := status.proposal:
        reason = reason.highlight_regex(f"{proposal.capitalize()}:", style=f"bold {ACTION_COLOURS[proposal]}")
    yield reason
    if pool := board.pools.get(status.slug):
        yield line(f"This slug is {pool_sentence(pool)}.", MUTED)


def rule(detail: Detail) -> Iterator[Entry]:
    if detail.is_unread:
        yield line("Only reports name this rule. Add its repository to the fleet to have it read.", MUTED)
        return
    if description := detail.tracked.rule.description:
        yield from (prose(description), Content())
    yield from rule_facts(detail.tracked, detail.day)


def evidence(detail: Detail) -> Iterator[Entry]:
    facts = list(evidence_facts(detail.tracked, detail.day, detail.limits))
    strip = detail.tracked.status.weeks
    yield from ((label, text.weeks(value) if value == strip else value) for label, value in facts)
    if not facts:
        yield line("No check measures it, so there is none.", MUTED)


def violations(detail: Detail) -> Iterator[Entry]:
    for one in detail.violations:
        parts = [
            line(one.subject.removeprefix("git:")[:10], LABEL),
            line(one.detail),
            line(f"×{one.violations:,}" if one.violations > 1 else "", "bold"),
            line(f"{one.waived:,} waived" if one.waived else "", WARNING),
            line(one.origin if one.origin == "replayed" else "", MUTED),
        ]
        yield f"{datetime.fromtimestamp(one.at, UTC):%Y-%m-%d %H:%M}", joined(parts, "  ")
    if not detail.violations:
        yield line("None on record.", MUTED)


def decision(past: PastDecision) -> Iterator[Content]:
    yield joined([line(past_decision(past), "bold"), line(past.commit[:10] or "not committed", LABEL)], "  ")
    reason, then = past.decision.reason, past.decision.evidence
    if reason:
        yield line(reason)
    if then and then not in reason:
        yield line(f"Evidence then: {then}", MUTED)


def decisions(detail: Detail) -> Iterator[Entry]:
    for past in reversed(detail.tracked.life.decisions):
        yield from decision(past)
    if not detail.tracked.life.decisions:
        yield line("None on record.", MUTED)


def reviews(proposed: Sequence[Proposed]) -> Iterator[Content]:
    for one in proposed:
        would = line("It would", MUTED) + text.action(one.action).pad_left(1) if one.action else Content()
        yield joined([line(one.title), would, line(f"opened {one.opened}", MUTED)])
        yield line(one.address, f"underline {LABEL}")
