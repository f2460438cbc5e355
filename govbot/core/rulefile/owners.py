"""Who owns the rules that name no owner."""

from codeowners import CodeOwners

from govbot.core.layout import CODEOWNERS_FILES, Files, Layout
from govbot.core.text import decode
from govbot.model.settings import Settings


def file_owners(files: Files, settings: Settings) -> dict[str, str]:
    """Each rule file's first code owner that a forge can ask for a review, else `default_owner`."""
    text = next((decode(files[path]) for path in CODEOWNERS_FILES if path in files), "")
    codeowners = CodeOwners(text)
    owners = {}
    for path in Layout(settings).rule_files(files):
        named = (name for kind, name in codeowners.of(path) if kind != "EMAIL")
        if owner := next(named, settings.default_owner):
            owners[path] = owner
    return owners
