"""`paths`: no matching file is added, changed, renamed or removed."""

from govbot.builtin_checks.base import EXCEPT, Argument, Check, Machine, in_scope
from govbot.builtin_checks.events import Event, Finding, Outcome, Prepared, out_of_scope, verdict
from govbot.git.diffs import Change


def evaluate(rule: Prepared, event: Event, machine: Machine) -> Outcome:
    if not event.changes:
        return out_of_scope("No file changed.")
    return verdict(touched(rule, event), "A protected file is changed.", "No protected file is changed.")


def touched(rule: Prepared, event: Event) -> list[Finding]:
    findings = []
    for change in event.changes:
        for path in change.paths:
            if in_scope(rule, "paths", path):
                findings.append(Finding(_how(change, path), path, 0, change))
                break
    return findings


def _how(change: Change, path: str) -> str:
    if change.moved_from:
        return f"renamed from {change.moved_from}" if path == change.path else f"renamed to {change.path}"
    return "removed" if change.removed else "changed"


CHECK = Check(
    evaluate,
    lambda rule: ("edit", "diff"),
    violated_when="a matching file is added, changed, renamed or removed",
    arguments={"paths": Argument("scope", "globs of the protected files", "required"), "except": EXCEPT},
)
