"""Who should own a rule that is about to be written."""

import re

from govbot.rules.owners import file_owners
from govbot.settings.layout import Files
from govbot.work_tree import Project

_NO_REPLY = re.compile(r"(?:\d+\+)?([\w-]+)@users\.noreply\.github\.com")


def default_owner(project: Project, files: Files) -> str | None:
    """Whom CODEOWNERS or the settings give the rule file, whether or not it exists yet."""
    rule_file = project.layout.rule_file
    return file_owners({**files, rule_file: b""}, project.settings).get(rule_file)


def own_handle(project: Project) -> str | None:
    """The user's name on the forge, where git's settings give it away."""
    if not project.git:
        return None
    email = _NO_REPLY.fullmatch(project.git.answer("config", "--get", "user.email") or "")
    name = project.git.answer("config", "--get", "github.user") or (email and email[1])
    return f"@{name}" if name and re.fullmatch(r"[\w-]+", name) else None


def owner_to_write(project: Project, files: Files, asked: str | None) -> str | None:
    """None where a default covers it, or where nobody can be found."""
    default = default_owner(project, files)
    owner = asked or default or own_handle(project)
    return None if owner == default else owner
