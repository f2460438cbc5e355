"""`ran`: after its last edit to some files, an agent runs a command."""

from collections.abc import Iterable, Iterator, Sequence

from govbot.builtin_checks.base import EXCEPT, Argument, Check, Machine, in_scope, is_written_by_reviews
from govbot.builtin_checks.command import matching
from govbot.builtin_checks.events import Command, Event, Finding, Outcome, Prepared, Step, out_of_scope
from govbot.git.diffs import Change


def evaluate(rule: Prepared, event: Event, machine: Machine) -> Outcome:
    has_run = False
    for step in reversed(event.steps):
        has_run |= rule.slug in step.satisfies
        if not step.edited or not in_scope(rule, "when", step.edited):
            continue
        if is_written_by_reviews(rule, "when", step.edited, machine.book):
            continue
        if has_run:
            return Outcome("pass", "The command was run after the last edit.")
        wanted = " or ".join(rule.lists.get("commands", ())) or f"what matches {rule.arguments['pattern']}"
        return Outcome(
            "fail", f"Run {wanted} after your last edit.", (Finding("changed since", step.edited),)
        )
    return out_of_scope("Nothing in `when` changed.")


def steps_of(rules: Sequence[Prepared], acts: Iterable[Command | Change]) -> tuple[Step, ...]:
    """A turn as these rules see it. Commands that none of them asks for are left out."""
    return tuple(step for act in acts for step in _steps(rules, act))


def _steps(rules: Sequence[Prepared], act: Command | Change) -> Iterator[Step]:
    if isinstance(act, Change):
        yield from map(Step, act.paths)
    elif slugs := [rule.slug for rule in rules if rule.check == "ran" and _asks_for(rule, act)]:
        yield Step(satisfies=slugs)


def _asks_for(rule: Prepared, command: Command) -> bool:
    return not rule.fault and bool(matching(rule, Event(frozenset(), commands=(command,))))


CHECK = Check(
    evaluate,
    lambda rule: ("turn",),
    violated_when="an agent ends its turn without a command that its edits call for",
    arguments={
        "when": Argument("scope", "globs of the files whose edits call for it", "required"),
        "except": EXCEPT,
        "commands": Argument("commands", "any one of which will do, as in [`command`](command.md)", "one of"),
        "pattern": Argument("pattern", "or a pattern for them", "one of"),
    },
    not_replayed="git does not record commands",
)
