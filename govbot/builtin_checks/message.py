"""`message`: each commit message has one pattern, or lacks another."""

from govbot.builtin_checks.base import Argument, Check, Machine, is_review
from govbot.builtin_checks.events import Event, Finding, Outcome, Pattern, Prepared, out_of_scope, verdict
from govbot.git.diffs import Message


def evaluate(rule: Prepared, event: Event, machine: Machine) -> Outcome:
    if not event.messages:
        return out_of_scope("There is no new commit.")
    if is_review(event, machine.book):
        return out_of_scope("Only the rules changed, and govbot words its own reviews.")
    faults = [(message, fault) for message in event.messages if (fault := _fault(rule, message))]
    return verdict(
        (Finding(f"commit {message.commit[:12]} {fault}", target=message) for message, fault in faults),
        "A commit message breaks the rule.",
        "Every commit message follows the rule.",
        code=f"commit {faults[0][0].commit[:12]}" if faults else "",
    )


def _fault(rule: Prepared, message: Message) -> str:
    require, forbid = rule.patterns.get("require"), rule.patterns.get("forbid")
    if require and not _holds(require, message.text):
        return f"lacks {require.source}"
    return f"has {forbid.source}" if forbid and _holds(forbid, message.text) else ""


def _holds(pattern: Pattern, text: str) -> bool:
    # The whole message is searched too, for patterns that spell out a line break.
    return any(map(pattern.search, [*text.splitlines(), text]))


CHECK = Check(
    evaluate,
    lambda rule: ("commits",),
    violated_when="a commit message lacks or has a pattern",
    arguments={
        "require": Argument("pattern", "a pattern that some line must hold", "one of"),
        "forbid": Argument("pattern", "a pattern that no line may hold", "one of"),
    },
)
