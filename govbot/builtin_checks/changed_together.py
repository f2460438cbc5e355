"""`changed_together`: a change to some files comes with a change to others."""

from govbot.builtin_checks.base import Argument, Check, Machine, is_review, is_written_by_reviews, matches
from govbot.builtin_checks.events import Event, Finding, Outcome, Prepared, out_of_scope


def evaluate(rule: Prepared, event: Event, machine: Machine) -> Outcome:
    paths = [path for change in event.changes for path in change.paths]
    triggers = (path for path in paths if matches(rule.globs["when"], path))
    cause = next((p for p in triggers if not is_written_by_reviews(rule, "when", p, machine.book)), None)
    if cause is None or (machine.book.instructions.search(cause) and is_review(event, machine.book)):
        return out_of_scope("Nothing in `when` changed.")
    wanted = ", ".join(rule.lists["then"])
    if any(matches(rule.globs["then"], path) for path in (*paths, *event.changed_before)):
        return Outcome("pass", f"Something in {wanted} changed too.")
    return Outcome("fail", f"Nothing in {wanted} changed.", (Finding("changed without it", cause),))


CHECK = Check(
    evaluate,
    lambda rule: ("diff",),
    violated_when="some files changed and others did not",
    arguments={
        "when": Argument("scope", "globs of the files that call for it", "required"),
        "then": Argument("globs", "globs, of which one must have changed too", "required"),
    },
)
