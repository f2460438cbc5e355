"""`external`: another tool reports the rule. No run of govbot's exercises it, so no receipt lists it."""

from govbot.builtin_checks.base import Check
from govbot.builtin_checks.events import Outcome

CHECK = Check(
    lambda rule, event, machine: Outcome("not_evaluated", "Another tool reports it."),
    lambda rule: (),
    violated_when="another tool reports it",
    not_replayed="another tool reports it",
)
