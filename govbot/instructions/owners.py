"""Who should own a rule that is about to be written."""

import re

from govbot.forge.access import named_forge
from govbot.rules.owners import file_owners
from govbot.settings.layout import Files
from govbot.work_tree import WorkTree

_NO_REPLY = re.compile(r"(?:\d+\+)?([\w-]+)@users\.noreply\.github\.com")


def default_owner(work_tree: WorkTree, files: Files) -> str | None:
    """Whom CODEOWNERS or the settings give the rule file, whether or not it exists yet."""
    rule_file = work_tree.layout.rule_file
    return file_owners({**files, rule_file: b""}, work_tree.settings, named_forge()).get(rule_file)


def own_handle(work_tree: WorkTree) -> str | None:
    """The user's name on the forge, where git's settings give it away."""
    if not work_tree.git:
        return None
    email = _NO_REPLY.fullmatch(work_tree.git.answer("config", "--get", "user.email") or "")
    name = work_tree.git.answer("config", "--get", "github.user") or (email and email[1])
    return f"@{name}" if name and re.fullmatch(r"[\w-]+", name) else None


def owner_to_write(work_tree: WorkTree, files: Files, asked: str | None) -> str | None:
    """None where a default covers it, or where nobody can be found."""
    default = default_owner(work_tree, files)
    owner = asked or default or own_handle(work_tree)
    return None if owner == default else owner
