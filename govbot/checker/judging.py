"""Putting an event before each rule that it can exercise. No rule's failure stops the others."""

import os
import signal
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
lazy from threading import current_thread, main_thread

from govbot.builtin_checks import find_check
from govbot.builtin_checks.base import CheckError
from govbot.builtin_checks.events import Event, Judged, Outcome, Prepared, Rulebook
from govbot.checker.machine import HAS_TIMER, LocalMachine
lazy from govbot.builtin_checks.signoffs import subject_of
lazy from govbot.checker.processes import in_child


def judge(event: Event, machine: LocalMachine) -> list[Judged]:
    """Each rule's result, with the overrides that count."""
    book = machine.book
    event = without_audit_log(event, book)
    results = evaluate(book.rules, event, machine)
    if any(one.objects for one in results):
        if (machine.root / book.audit_folder).is_dir():
            results = [_overridden(one, event, machine) if one.objects else one for one in results]
        if changes_only_rules(event, book):
            results = [_mending(one) for one in results]
    return results


def without_audit_log(event: Event, book: Rulebook) -> Event:
    """Adding an entry must not alter the change that it signs for. Removing one is a change."""
    kept = (one for one in event.changes if one.removed or one.moved_from or not _is_entry(one.path, book))
    return event._replace(changes=tuple(kept))


def _is_entry(path: str, book: Rulebook) -> bool:
    return path.startswith(f"{book.audit_folder}/") and path.endswith(".json")


def changes_only_rules(event: Event, book: Rulebook) -> bool:
    paths = [path for change in event.changes for path in change.paths]
    return bool(paths) and all(map(book.governing.search, paths))


def evaluate(rules: Iterable[Prepared], event: Event, machine: LocalMachine) -> list[Judged]:
    """The results as the checks give them."""
    exercised = [rule for rule in rules if rule.occasions & event.occasions]
    if not HAS_TIMER:
        return [Judged(rule, _outcome(rule, event, machine)) for rule in exercised]
    try:
        previous = signal.signal(signal.SIGVTALRM, _out_of_time)
    except ValueError:  # only a main thread can interrupt a regular expression, so use another process's
        return in_child(partial(evaluate, exercised, event, machine), machine.root)
    try:
        return [Judged(rule, _outcome(rule, event, machine)) for rule in exercised]
    finally:
        signal.signal(signal.SIGVTALRM, previous)


def with_time_limits[T](work: Callable[[], T], folder: Path) -> T:
    """Do work that evaluates many events. Off the main thread, one other process then serves them all."""
    return work() if current_thread() is main_thread() or not HAS_TIMER else in_child(work, folder)


def _outcome(rule: Prepared, event: Event, machine: LocalMachine) -> Outcome:
    if rule.fault:
        return Outcome("error", f"The rule cannot run: {rule.fault}", code="bad arguments")
    try:
        evaluate = find_check(rule.check).evaluate
        try:
            machine.set_time_limit(
                machine.book.limits["pattern_seconds"] if rule.patterns or rule.globs else 0
            )
            return evaluate(rule, event, machine)
        finally:
            machine.set_time_limit(0)
    except CheckError as error:
        return Outcome("error", str(error), code=error.code)
    except Exception as error:
        return Outcome("error", f"The check could not finish: {error}", code=type(error).__name__)


def _out_of_time(*_: object) -> None:
    raise CheckError("timed out", "Its pattern ran out of time. Look for a nested repeat, such as (a+)+.")


def subjects_of(judged: Judged, event: Event, machine: LocalMachine) -> list[str]:
    """What an override must name: a subject for each finding, or the whole event if there is none."""
    event = without_audit_log(event, machine.book)
    targets = [finding.target for finding in judged.outcome.findings] or [None]
    known = {target: subject_of(target, event, machine) for target in set(targets)}
    return [known[target] for target in targets]


def _overridden(judged: Judged, event: Event, machine: LocalMachine) -> Judged:
    outcome = judged.outcome
    try:
        subjects = subjects_of(judged, event, machine)
        cover = machine.signed("override", judged.rule.slug, dict.fromkeys(subjects, machine.now))
    except Exception as error:  # the result stands, as it would with no log
        return _noted(judged, f"The overrides could not be read: {error}")
    waived = frozenset(n for n in range(len(outcome.findings)) if subjects[n] in cover.subjects)
    return _noted(judged, *cover.notes)._replace(waived=waived, excused=cover.subjects.issuperset(subjects))


def _mending(judged: Judged) -> Judged:
    if judged.outcome.answer != "error" or not judged.objects:
        return judged
    return _noted(judged, "Only rules and checks changed, so the error does not refuse it.")._replace(
        excused=True
    )


def _noted(judged: Judged, *notes: str) -> Judged:
    new = (note for note in notes if note not in judged.outcome.notes)
    return judged._replace(outcome=judged.outcome._replace(notes=(*judged.outcome.notes, *new)))


def new_run_id() -> str:
    return os.urandom(12).hex()
