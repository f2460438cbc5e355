"""The hooks' own functions, for an agent framework's guardrails.

ruling = Guardrails(".").before_command("git push --force")
if not ruling.allowed:
    raise PermissionError(ruling.reason)
"""

from govbot.checker.edits import Edit
from govbot.checker.hooks.guard import Guardrails
from govbot.checker.hooks.replies import Ruling

__all__ = ["Edit", "Guardrails", "Ruling"]
