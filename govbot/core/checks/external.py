"""`external`: another tool reports the rule. No run of govbot's exercises it, so no receipt lists it."""

from govbot.core.checks.base import Check
from govbot.model.checking import Outcome

CHECK = Check(
    lambda rule, event, world: Outcome("not_evaluated", "Another tool reports it."), lambda rule: ()
)
