"""How much each agent reads when it starts a session at the repository's root."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from govbot.instructions.audit.length import CODEX_LIMIT
from govbot.instructions.files import InstructionFile, InstructionFiles, imports_of
from govbot.instructions.scope import EVERYWHERE
from govbot.text import count_words


class Load(NamedTuple):
    words: int
    size: int  # in bytes


def loads(files: InstructionFiles) -> dict[str, Load]:
    """By agent, for those that find anything to read."""
    names = {name: file for file in files.values() for name in file.names if not file.fault}

    def named(pattern: str) -> list[InstructionFile]:
        return [one for name, one in names.items() if re.fullmatch(pattern, name) and one.scope == EVERYWHERE]

    def with_imports(first: list[InstructionFile]) -> list[InstructionFile]:
        for file in first:  # which grows
            first += [names[name] for name in imports_of(file) if name in names and names[name] not in first]
        return first

    claude = named(r"(?:\.claude/)?CLAUDE\.md") or named(r"AGENTS\.md")
    codex = named(r"AGENTS\.override\.md") or named(r"AGENTS\.md")
    texts = {
        "Claude Code": _texts(with_imports(claude + named(r"\.claude/rules/.*"))),
        "Codex": [text.encode()[:CODEX_LIMIT].decode(errors="ignore") for text in _texts(codex)],
        "Gemini CLI": _texts(with_imports(named(r"GEMINI\.md"))),
        "Copilot": _texts(named(r"(?:AGENTS|CLAUDE|GEMINI)\.md|\.github/(?:copilot-)?instructions.*")),
        "Cursor": _texts(with_imports(named(r"\.cursor(?:rules|/rules/.*)")) + named(r"AGENTS\.md")),
    }
    return {
        agent: Load(sum(map(count_words, its)), sum(len(text.encode()) for text in its))
        for agent, its in texts.items()
        if its
    }


def _texts(files: Iterable[InstructionFile]) -> list[str]:
    return [file.text for file in dict.fromkeys(files)]
