"""What a change removes or renames that an instruction still names."""

from collections.abc import Sequence

from govbot.git.command import Git
from govbot.git.diffs import Change
from govbot.instructions.files import InstructionFiles, Tree
from govbot.rules.findings import Stale


def removed_names(
    git: Git, base: str, changes: Sequence[Change], tree: Tree, files: InstructionFiles
) -> list[Stale]:
    return []
