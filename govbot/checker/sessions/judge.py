"""Putting one session's calls and turns before the rules."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from govbot.builtin_checks import find_check
from govbot.builtin_checks.events import Command, Event, Finding, Judged, Prepared, Step
from govbot.builtin_checks.ran import steps_of
from govbot.checker.backtest import Hit
from govbot.checker.judging import evaluate, without_audit_log
from govbot.checker.results import opaque_id
from govbot.checker.sessions.changes import PastMachine, hides_lines, made_by
from govbot.checker.sessions.days import SessionDay
from govbot.checker.sessions.screening import all_together, can_screen, is_plain
from govbot.checker.sessions.transcripts import Call, Transcript
from govbot.checker.sessions.worktrees import Worktrees
from govbot.dates import SECONDS_A_DAY
from govbot.git.diffs import Change

_COMMANDS_AT_ONCE = 200  # fewer than the shell's reader remembers, so that it reads each only once
_EDITS_AT_ONCE = 50


class Bench(NamedTuple):
    """What every session is judged with."""

    rules: Sequence[Prepared]
    machine: PastMachine
    worktrees: Worktrees
    with_hits: bool


class _Edited(NamedTuple):
    event: Event
    contents: dict[str, bytes]
    is_partial: bool
    at: float
    day: SessionDay


class SessionJudge:
    def __init__(self, bench: Bench, main: Transcript) -> None:
        self._bench, self._agent, self._session = bench, main.agent, opaque_id(main.session)
        self._rules, self._slow = bench.rules, set[str]()
        self._turn_rules = [rule for rule in bench.rules if "turn" in rule.occasions]
        # An agent runs the same lines again and again.
        self._steps_of = lru_cache(_COMMANDS_AT_ONCE)(partial(_steps_of_command, self._turn_rules))
        self._is_ours = bench.worktrees.holds(main.folder)
        self._days: dict[int, SessionDay] = {}
        self._commands: dict[tuple[str, bool, int], Command] = {}  # that wait to be judged together
        self._edits: list[_Edited] = []  # the same
        self._steps: list[tuple[float, tuple[Step, ...] | None]] = []  # None ends a turn
        self.is_whole = not main.is_subagent and bench.worktrees.is_sure_of(main.folder)

    def take(self, call: Call) -> None:
        if call.edits:
            self._take_edits(call)
        elif call.command is not None:
            place = self._bench.worktrees.place(call.folder)
            if place.within is not None or (self._is_ours and not place.is_another_s):
                self._take_command(call, Command(call.command, call.at, call.is_powershell))

    def end_turn(self, at: float) -> None:
        self._steps.append((at, None))

    def days(self) -> list[SessionDay]:
        self._judge_commands()
        self._judge_edits()
        self._judge_turns()
        if not self.is_whole:
            for day in self._days.values():
                day.answers = {
                    r.slug: "fail" if r.slug in day.violations else "not_evaluated" for r in self._rules
                }
        return list(self._days.values())

    def _take_command(self, call: Call, command: Command) -> None:
        self._note(call, self._steps_of(command._replace(at=None)) if call.took_effect else ())
        self._commands[command.line, command.is_powershell, int(call.at // SECONDS_A_DAY)] = command
        if len(self._commands) == _COMMANDS_AT_ONCE:
            self._judge_commands()

    def _take_edits(self, call: Call) -> None:
        changes, contents = made_by(call, self._bench.worktrees)
        event = without_audit_log(Event(frozenset({"edit"}), changes), self._bench.machine.book)
        if not event.changes:
            return
        day = self._note(call, steps_of(self._turn_rules, event.changes) if call.took_effect else ())
        if len(self._edits) == _EDITS_AT_ONCE or (self._edits and self._edits[0].day is not day):
            self._judge_edits()
        self._edits.append(_Edited(event, contents, hides_lines(call), call.at, day))

    def _note(self, call: Call, steps: tuple[Step, ...]) -> SessionDay:
        if steps and self._turn_rules:
            self._steps.append((call.at, steps))
        day = self._day(call.at)
        day.note_call(call.at, call.model)
        return day

    def _judge_commands(self) -> None:
        """A day's together, which is several times faster. But a `trigger` must match in the same call."""
        by_day: dict[int, list[Command]] = {}
        for (_, _, number), command in self._commands.items():
            by_day.setdefault(number, []).append(command)
        self._commands = {}
        for number, commands in by_day.items():
            for has_trigger, groups in ((False, [commands]), (True, [[one] for one in commands])):
                rules = [rule for rule in self._rules if ("trigger" in rule.patterns) == has_trigger]
                for group in groups if rules else ():
                    for judged in self._evaluate(rules, Event(frozenset({"command"}), (), tuple(group))):
                        self._add(judged, 0, self._days[number])

    def _judge_edits(self) -> None:
        """Each call alone, but only by the rules whose result for the day it could change."""
        edits, self._edits, machine = self._edits, [], self._bench.machine
        rules, machine.pending = [rule for rule in self._rules if "edit" in rule.occasions], {}
        together = all_together(change for one in edits for change in one.event.changes)
        screened = {
            j.rule.slug: j.outcome.answer for j in self._evaluate([*filter(can_screen, rules)], together)
        }
        in_scope = [rule for rule in rules if screened.get(rule.slug) != "not_applicable"]
        for one in edits:
            if not all(map(is_plain, one.event.changes)):
                self._judge_call(rules, one)
            elif one.is_partial:
                self._judge_call(in_scope, one)
            elif unsettled := [
                r for r in in_scope if screened.get(r.slug) != "pass" or r.slug not in one.day.answers
            ]:
                self._judge_call(unsettled, one)

    def _judge_call(self, rules: Sequence[Prepared], call: _Edited) -> None:
        self._bench.machine.pending = call.contents
        moves = any(change.moved_from for change in call.event.changes)
        for judged in self._evaluate(rules, call.event):
            self._add(judged, call.at, call.day)
            is_concerned = moves or judged.outcome.answer != "not_applicable"
            if call.is_partial and is_concerned and find_check(judged.rule.check).reads_lines:
                call.day.note_answer(judged.rule.slug, "not_evaluated")

    def _judge_turns(self) -> None:
        """Subagents' steps fall into place by their times. As in hooks, an interrupted turn goes on."""
        turn: list[Step] = []
        for at, steps in sorted(self._steps, key=lambda one: (one[0], one[1] is None)):
            if steps is not None:
                turn += steps
            elif turn:
                day = self._day(at)
                day.note_call(at, "")
                for judged in self._evaluate(self._turn_rules, Event(frozenset({"turn"}), steps=tuple(turn))):
                    self._add(judged, at, day)
                turn = []

    def _evaluate(self, rules: Sequence[Prepared], event: Event) -> list[Judged]:
        if self._slow:  # or it would take that long at every call
            rules = [r._replace(fault="it timed out") if r.slug in self._slow else r for r in rules]
        results = evaluate(rules, event, self._bench.machine)
        self._slow.update(one.rule.slug for one in results if one.outcome.code == "timed out")
        return results

    def _add(self, judged: Judged, at: float, day: SessionDay) -> None:
        slug, findings = judged.rule.slug, judged.outcome.findings
        if not findings:
            day.note_answer(slug, judged.outcome.answer)
            return
        calls = Counter(one.target if isinstance(one.target, Command) else None for one in findings)
        for command, count in calls.items():
            day.note_violations(slug, count, (command and command.at) or at)
        if self._bench.with_hits:
            day.hits += (self._hit(slug, finding) for finding in findings)

    def _hit(self, slug: str, finding: Finding) -> Hit:
        if not finding.line or not isinstance(finding.target, Change):
            return Hit(slug, finding.path, 0, finding.text)
        is_numbered = finding.path in self._bench.machine.pending
        text = dict(finding.target.added).get(finding.line, finding.text)
        return Hit(slug, finding.path, finding.line if is_numbered else 0, text)

    def _day(self, at: float) -> SessionDay:
        number = int(at // SECONDS_A_DAY)
        return self._days.get(number) or self._days.setdefault(number, SessionDay(self._agent, self._session))


def _steps_of_command(rules: Sequence[Prepared], command: Command) -> tuple[Step, ...]:
    return steps_of(rules, [command])
