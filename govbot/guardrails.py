"""The hooks' own functions, for an agent framework's guardrails.

ruling = Guardrails(".").before_command("git push --force")
if not ruling.allowed:
    raise PermissionError(ruling.reason)
"""

from govbot.core.agents.edits import Edit
from govbot.core.agents.replies import Ruling
from govbot.service.checking.guard import Guardrails

__all__ = ["Edit", "Guardrails", "Ruling"]
