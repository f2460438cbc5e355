"""Setting up an agent's hooks in a repository."""

from govbot.core.agents.setup import SETTINGS_FILES, with_hooks
from govbot.model.errors import BadInput, Unreadable
from govbot.service.project import Project


def install(project: Project, agent: str, launcher: str | None = "govbot") -> bool:
    """Add the hooks, or with no `launcher` remove them. Whether that changed anything."""
    path = SETTINGS_FILES[agent]
    before = project.read(path)
    try:
        after = with_hooks(agent, before, launcher)
    except Unreadable as fault:
        raise BadInput(str(fault.at(path))) from None
    if after != before:
        project.write({path: after})
    return after != before
