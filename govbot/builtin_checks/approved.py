"""`approved`: a matching change or command was signed for beforehand."""

from collections.abc import Iterator

from govbot.builtin_checks import events
from govbot.builtin_checks.base import EXCEPT, Argument, Check, Machine
from govbot.builtin_checks.command import EXCUSES, matching, unreadable
from govbot.builtin_checks.events import Event, Finding, Outcome, Prepared, abstain, out_of_scope, verdict
from govbot.builtin_checks.paths import touched
lazy from govbot.builtin_checks.signoffs import subject_of


def evaluate(rule: Prepared, event: Event, machine: Machine) -> Outcome:
    needing = touched(rule, event) if "paths" in rule.globs else []
    unsure = None
    if _names_commands(rule):
        needing += matching(rule, event)
        unsure = unreadable(event)
    outcome = (
        _approvals(rule, needing, event, machine) if needing else out_of_scope("Nothing needs approval.")
    )
    return unsure if unsure and outcome.answer != "fail" else outcome


def _approvals(rule: Prepared, needing: list[Finding], event: Event, machine: Machine) -> Outcome:
    subjects = [subject_of(finding.target, event, machine) for finding in needing]
    times = [f.target.at if isinstance(f.target, events.Command) else machine.now for f in needing]
    deadlines: dict[str, float] = {}
    for subject, at in zip(subjects, times, strict=True):
        deadlines[subject] = min(at or machine.now, deadlines.get(subject, machine.now))
    cover = machine.signed("approval", rule.slug, deadlines)
    unapproved = [f for f, subject in zip(needing, subjects, strict=True) if subject not in cover.subjects]
    if not unapproved and None in times:
        return abstain("no time", "The command has no time, so nothing shows that its approval came first.")
    outcome = verdict(unapproved, "This needs a signed approval first.", "It was approved beforehand.")
    return outcome._replace(notes=cover.notes)


def _names_commands(rule: Prepared) -> bool:
    return "pattern" in rule.arguments or "commands" in rule.lists


def _occasions(rule: Prepared) -> Iterator[events.Occasion]:
    if _names_commands(rule):
        yield "command"
    if "paths" in rule.lists or not _names_commands(rule):
        yield from ("edit", "stop", "check")


CHECK = Check(
    evaluate,
    _occasions,
    violated_when="a change or command was not signed for beforehand",
    arguments={
        "paths": Argument("scope", "globs of the files that need approval", "one of"),
        "except": EXCEPT,
        "commands": Argument("commands", "the commands that do, as in [`command`](command.md)", "one of"),
        "pattern": Argument("pattern", "or a pattern for them", "one of"),
        **EXCUSES,
    },
    not_replayed="past commits had no approvals to show",
)
