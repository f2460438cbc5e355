"""Finding what is stale, said twice or too long in a repository's instruction files."""

from msgspec import Struct

from govbot.git.command import Git
from govbot.instructions.audit.memory import Memory
from govbot.instructions.files import InstructionFiles, Tree
from govbot.rules.findings import OutdatedFinding

__all__ = ["Memory", "Outdated", "find_outdated"]


class Outdated(Struct):
    findings: list[OutdatedFinding] = []
    unknown: list[str] = []  # sentences on what could not be known


def find_outdated(
    git: Git | None, commit: str | None, tree: Tree, files: InstructionFiles, memory: Memory
) -> Outdated:
    return Outdated()
