"""Finding the instructions that Codex never reads, because it stops at a number of bytes."""

import posixpath
import re
from collections.abc import Iterator

from govbot.instructions.files import InstructionFile, InstructionFiles, Tree
from govbot.rules.findings import TooLong, finding_id
from govbot.text import one_line, shorten

CODEX_LIMIT = 32 * 2**10

_CODEX_SETTINGS = ".codex/config.toml"
_OWN_LIMIT = re.compile(rb"(?m)^project_doc_max_bytes *= *(\d[\d_]{0,15})")


def too_long(files: InstructionFiles, tree: Tree) -> Iterator[TooLong]:
    """Codex reads a file from each folder, from the root to where it runs. The limit is on their sum."""
    names = {name: file for file in files.values() for name in file.names}
    by_folder = {
        posixpath.dirname(name): names[name]
        for wanted in ("AGENTS.md", "AGENTS.override.md")  # the second takes the place of the first
        for name in names
        if posixpath.basename(name) == wanted
    }
    limit = _limit(tree) if by_folder else CODEX_LIMIT
    found: dict[str, TooLong] = {}
    for folder, file in by_folder.items():
        above = (
            other
            for other in by_folder
            if other != folder and f"{folder}/".startswith(f"{other}/".lstrip("/"))
        )
        used = sum(len(by_folder[other].data) for other in above)
        if used <= limit and file.data[limit - used :].strip() and not file.fault and file.only != ():
            found.setdefault(file.path, _cut(file, used, limit))
    return iter(found.values())


def _limit(tree: Tree) -> int:
    settings = tree.read([_CODEX_SETTINGS]) if _CODEX_SETTINGS in tree.paths else {}
    own = _OWN_LIMIT.search(settings.get(_CODEX_SETTINGS, b""))
    return int(own[1].replace(b"_", b"")) if own else CODEX_LIMIT


def _cut(file: InstructionFile, used: int, limit: int) -> TooLong:
    lines = file.document.lines
    whole = min(file.data.count(b"\n", 0, limit - used), len(lines) - 1)
    number = next((n for n in range(whole, len(lines)) if lines[n].strip()), whole)
    return TooLong(
        id=finding_id("too_long", file.path),
        path=file.path,
        line=number + 1,
        instruction=shorten(one_line(lines[number]), 300),
        agent="Codex",
        size=used + len(file.data),
        limit=limit,
    )
