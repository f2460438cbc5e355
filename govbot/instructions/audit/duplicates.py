"""Finding instructions that an agent is told twice, so that the later copy could go with nothing lost."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from govbot.instructions.agent_files import INSTRUCTION_FILE
from govbot.instructions.files import InstructionFile, InstructionFiles, imports_of
from govbot.instructions.gist import forbids, gist, reverses, terms
from govbot.instructions.passages import Passage
from govbot.rules.findings import Duplicate, finding_id
from govbot.rules.rule import Place
from govbot.text import one_line

# Several agents read some of these. But a team that keeps two of them has a reader in mind for each.
_READERS = {
    "AGENTS.md": r"(?:^|/)AGENTS\.md$",
    "AGENTS.override.md": r"(?:^|/)AGENTS\.override\.md$",
    "Claude Code": r"(?:^|/)(?:CLAUDE\.md$|\.claude/rules/)",
    "Gemini CLI": r"(?:^|/)GEMINI\.md$",
    "Cursor": r"(?:^|/)\.cursor(?:rules$|/rules/)",
    "Copilot": r"(?:^|/)\.github/(?:copilot-instructions\.md$|instructions/)",
    "a generator": r"(?:^|/)\.(?:ruler|rulesync)/",
}
# Headings made of these name a topic. Any other may say where or when its instructions apply.
_TOPICS = frozenset(
    re.findall(
        r"\w+",
        """additional agent agents ai and basic basics best boundaries checklist claude code coding common
        constraints convention conventions core critical development do don essential final for general git
        guide guideline guidelines important instructions key md misc mistakes more notes other overview
        pitfalls practices principles project quality quick reference remember reminder reminders repository
        rule rules s safety security standards style summary t things tips to ts workflow""",
    )
)
_FEWEST_WORDS = 3
_LEANS = re.compile(r"^(?:then|otherwise|also|if so)\b|\b(?:here|there|above|below|it|them|these|those)$|:$")


class _Copy(NamedTuple):
    file: InstructionFile
    passage: Passage
    readers: frozenset[str]
    setting: tuple[str, ...]  # the headings above it that could narrow it


def duplicates(files: InstructionFiles) -> Iterator[Duplicate]:
    readers = _readers(files)
    alike: dict[object, list[_Copy]] = defaultdict(list)
    # What more agents read comes first, so that a file which imports another holds the later copy.
    for file in sorted(readers, key=lambda file: -len(readers[file])):
        for passage in file.passages:
            words = passage.gists[0]
            if passage.is_prose and len(words.split()) >= _FEWEST_WORDS and not _LEANS.search(words):
                key = (file.scope, terms(words), forbids(words), *re.findall(r"`[^`]*`", words))
                alike[key].append(_Copy(file, passage, readers[file], ()))
    repeated = [copies for copies in alike.values() if len(copies) > 1]
    orders = {file: set(file.instructions()) for file in {one.file for copies in repeated for one in copies}}
    for copies in repeated:
        firsts: list[_Copy] = []
        for copy in (_placed(one) for one in copies if one.passage in orders[one.file]):
            if first := next((first for first in firsts if _repeats(copy, first)), None):
                yield _finding(copy, first)
            else:
                firsts.append(copy)


def _readers(files: InstructionFiles) -> dict[InstructionFile, frozenset[str]]:
    by_name = {name: file for file in files.values() for name in file.names}
    found: dict[InstructionFile, set[str]] = {file: set() for file in files.values()}
    for reader, pattern in _READERS.items():
        waiting = [name for name in by_name if INSTRUCTION_FILE.search(name) and re.search(pattern, name)]
        while waiting:
            if reader not in found[file := by_name[waiting.pop()]]:
                found[file].add(reader)
                waiting += by_name.keys() & imports_of(file)
    # One that no agent is known to load can repeat only itself.
    return {file: frozenset(found[file] or [file.path]) for file in found if not file.fault}


def _placed(copy: _Copy) -> _Copy:
    file, document = copy.file, copy.file.document
    is_main = bool(re.search(r"(?:AGENTS|CLAUDE|GEMINI|copilot-instructions)\.md$", file.path))
    above = (
        n for n in reversed(document.above(copy.passage.blocks.start)) if n != document.title or not is_main
    )
    headings = (gist(document.blocks[n].words) for n in above)
    return copy._replace(
        setting=tuple(h for h in headings if not _TOPICS.issuperset(re.findall(r"[^\W\d]+", h)))
    )


def _repeats(copy: _Copy, first: _Copy) -> bool:
    words, first_words = copy.passage.gists[0], first.passage.gists[0]
    is_covered = copy.readers <= first.readers and copy.setting[: len(first.setting)] == first.setting
    return is_covered and (
        words == first_words
        or (_in_order(words) == _in_order(first_words) and not reverses(words, first_words))
    )


def _in_order(words: str) -> list[frozenset[str]]:
    """Its terms in turn, since "a before b" is not "b before a"."""
    return [found for word in words.split() if (found := terms(word))]


def _finding(copy: _Copy, first: _Copy) -> Duplicate:
    passage = copy.passage
    return Duplicate(
        id=finding_id("duplicate", copy.file.path, passage.gists[0]),
        path=copy.file.path,
        line=passage.line,
        instruction=one_line(passage.quote),
        first=Place(first.file.path, first.passage.line),
        is_exact=passage.gists[0] == first.passage.gists[0],
    )
