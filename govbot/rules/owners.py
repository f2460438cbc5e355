"""Who owns the rules that name no owner."""

from collections.abc import Iterable

from govbot.rules.codeowners import owner_lines
from govbot.settings.keys import Settings
from govbot.settings.layout import Files, Layout


def file_owners(
    files: Files, settings: Settings, forge: str, instruction_files: Iterable[str] = ()
) -> dict[str, str]:
    """The owner of each rule file, and of each instruction file that has a CODEOWNERS line of its own.

    `default_owner` loses to such a line, and beats one that catches every file.
    """
    lines = owner_lines(files, forge)

    def named(path: str) -> tuple[str, bool]:
        """Its owner, and whether the line is a specific one."""
        line = next((line for line in lines if line.matches(path)), None)
        return (line.owner, not line.is_catch_all) if line and line.owner else ("", False)

    owners = {path: named(path)[0] for path in instruction_files if named(path)[1]}
    for path in Layout(settings).rule_files(files):
        owner, is_specific = named(path)
        owners[path] = owner if is_specific else settings.default_owner or owner
    return {path: owner for path, owner in owners.items() if owner}
