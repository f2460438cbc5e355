"""Who owns the rules that name no owner."""

from collections.abc import Iterable

from codeowners import CodeOwners

from govbot.settings.keys import Settings
from govbot.settings.layout import CODEOWNERS_FILES, Files, Layout
from govbot.text import decode

_CATCH_ALL = ("*", "**", "/", "/**", "**/*", "/**/*")


def file_owners(files: Files, settings: Settings, instruction_files: Iterable[str] = ()) -> dict[str, str]:
    """The owner of each rule file, and of each instruction file that has a CODEOWNERS line of its own.

    `default_owner` loses to such a line, and beats one that catches every file.
    """
    codeowners = CodeOwners(next((decode(files[path]) for path in CODEOWNERS_FILES if path in files), ""))

    def named(path: str) -> tuple[str, bool]:
        """The first owner whom a forge can ask for a review, and whether the line is a specific one."""
        owners, _, pattern, _ = codeowners.matching_line(path)
        owner = next((name for kind, name in owners if kind != "EMAIL"), "")
        return owner, bool(owner) and pattern not in _CATCH_ALL

    owners = {path: named(path)[0] for path in instruction_files if named(path)[1]}
    for path in Layout(settings).rule_files(files):
        owner, is_specific = named(path)
        owners[path] = owner if is_specific else settings.default_owner or owner
    return {path: owner for path, owner in owners.items() if owner}
