"""`added_lines`: no added line matches a pattern."""

import re

from govbot.builtin_checks.base import EXCEPT, Argument, Check, Machine, in_scope, is_written_by_reviews
from govbot.builtin_checks.events import Event, Finding, Outcome, Prepared, abstain, out_of_scope, verdict
from govbot.git.diffs import Change, patch_adding, text_of


def evaluate(rule: Prepared, event: Event, machine: Machine) -> Outcome:
    pattern = rule.patterns["pattern"]
    findings: list[Finding] = []
    any_added = any_unknown = any_undecoded = False
    for change in event.changes:
        if not _searched(rule, change.path, machine):
            continue
        seen = change
        if change.moved_from and not _searched(rule, change.moved_from, machine):
            seen = _as_new(change, machine)
        any_unknown |= seen.patch is None
        if seen.patch and "\n+" in seen.patch:
            any_added = True
            any_undecoded |= not pattern.source.isascii() and "\ufffd" in seen.patch
            if pattern.may_match(seen.patch):
                search = re.compile(pattern.source).search
                findings += (
                    Finding("added", change.path, n, change) for n, line in seen.added if search(line)
                )
    if any_unknown and not findings:
        return Outcome("not_evaluated", "The agent did not say what it writes.", code="content unknown")
    if any_undecoded and not findings:
        return abstain("not UTF-8", "A changed file is not UTF-8, so only ASCII can be looked for in it.")
    if not any_added:
        return out_of_scope("No line was added where the rule looks.")
    return verdict(findings, f"An added line matches {pattern.source}", "No added line matches.")


def _searched(rule: Prepared, path: str, machine: Machine) -> bool:
    return in_scope(rule, "in", path) and not is_written_by_reviews(rule, "in", path, machine.book)


def _as_new(change: Change, machine: Machine) -> Change:
    """A file that is moved into the rule's scope brings all of its lines with it."""
    text = text_of(machine.content(change.path) or b"")
    return Change(change.path, patch_adding("", text))


CHECK = Check(
    evaluate,
    lambda rule: ("edit", "diff"),
    violated_when="an added line matches a pattern",
    arguments={
        "pattern": Argument("pattern", "searched for in each added line", "required"),
        "in": Argument("scope", "globs of the files to look in; all if absent"),
        "except": EXCEPT,
    },
    reads_lines=True,
)
