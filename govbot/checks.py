"""What a project's own checks are written with.

def no_large_files(context: Context) -> Iterator[Violation]:
    for change in context.changes:
        if len(change.added) > int(context.arguments["most"]):
            yield Violation("too many lines at once", change.path)
"""

from govbot.checker.functions import Abstain, Context, NotApplicable, Violation
from govbot.git.diffs import Change

__all__ = ["Abstain", "Change", "Context", "NotApplicable", "Violation"]
