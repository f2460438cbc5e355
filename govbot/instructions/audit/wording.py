"""Telling from the words around a name that its writer does not mean "the repository has this"."""

import re
from collections.abc import Iterable
from functools import cached_property

from govbot.instructions.audit.references import CODE_SPAN, Reference, lines_of
from govbot.instructions.document import BULLET
from govbot.instructions.files import InstructionFile
from govbot.instructions.sentences import sentences

_OLD = re.compile(
    r"(?i)\b(?:old(?:er)?|legacy|deprecated|obsolete|retired|former(?:ly)?|previously|historically|gone"
    r"|removed|deleted|dropped|renamed|replace[sd]|supersede[sd]|moved|migrat(?:ed|ing|e from)|no longer"
    r"|(?<!is )(?<!are )(?<!be )used to (?:be|live|have)|any ?more|there (?:is|are) no|re-?introduce"
    r"|(?:does|do)(?: not|n't) exist)\b"
)
_MAY_BE_ABSENT = re.compile(
    r"(?i)\b(?:if|when|where|unless)\b[^,;]{0,200}\b(?:exists?|present|missing|absent)\b"
    r"|\b(?:git-?ignored|untracked|(?:not|never) (?:committed|checked in|tracked|generated))\b"
)
_AGENTS_TOOL = re.compile(r"(?:\(\))?[`*]* (?:MCP|tool|skill|subagent)s?\b")
_BAN = re.compile(r"(?i)\b(?:never|not|no|avoid|forbidden|banned|instead of|rather than|over)\b|n['’]t\b|❌")
_BAD_EXAMPLE = re.compile(r"(?i)❌|\b(?:bad|wrong|incorrect|avoid|don't|do not|never|anti-?patterns?)\b")
_EXAMPLE = re.compile(r"(?i)\b(?:e\.g\b|examples?|such as|like|naming|named|called)")
_CREATES = re.compile(
    r"(?i)\b(?:creates?|generates?|writes?|outputs?|saves?|mkdir|touch)\b(?: [\w`.-]+){0,6}[\s`'\"*]*$|> *$"
)
_DEFINITIONS = (
    r"\b(?:def|class|function\*?|func(?: \([^)]*\))?|fn|const|let|var|val|interface|struct|enum|as) NAME\b",
    r"^\s*(?:export )?type NAME\b",
    r"\b(?:const|let|var) [\[{][^=]*\bNAME\b[^=]*=(?! *(?:await import|require))",
    r"^\s*(?:\w+, )*NAME(?:, \w+)*(?:: [^=]+)? :?= ",
    r"^\s*(?:\w+ )*NAME\(.*\).*{$",
)
_RECOMMENDS = re.compile(r"(?i)\b(?:use|using|prefer|call|run|get|read|set|pass|via|with)\b| --?[a-z]")
_IMPORT = re.compile(r"\b(?:import|from|require)\b")
_COMMENT_LINE = re.compile(r"\s*(?:#|//|/\*|--)")


class Wording:
    """The text around each name in one file."""

    def __init__(self, file: InstructionFile) -> None:
        self._file = file

    @cached_property
    def _lines(self) -> dict[int, tuple[str, int]]:
        return {line.number: (line.text, line.fence) for line in lines_of(self._file)}

    def meant(self, mentions: Iterable[Reference]) -> list[Reference]:
        """Of one name's mentions, those that send an agent looking for it."""
        mentions = list(mentions)
        if any(self._calls_old(one) or self._defines(one) for one in mentions):
            return []
        excuses = (self._is_bad_example, self._illustrates, self._is_agents_tool)
        return [one for one in mentions if not any(excuse(one) for excuse in excuses)]

    def _is_agents_tool(self, reference: Reference) -> bool:
        """The agent gets those from elsewhere, whatever in the code shared the name."""
        return reference.kind == "symbol" and bool(_AGENTS_TOOL.match(self._sentence(reference)[1]))

    def _calls_old(self, reference: Reference) -> bool:
        words = _prose(" ".join((*self._above(reference), *self._sentence(reference))))
        return bool(_OLD.search(words) or _MAY_BE_ABSENT.search(words))

    def _defines(self, reference: Reference) -> bool:
        if reference.kind == "path":
            return bool(_CREATES.search(self._sentence(reference)[0]))
        name = re.escape(reference.name)
        if reference.kind != "symbol":
            defined = rf"^\s*\"?{name}\"?:"
        else:
            defined = "|".join(_DEFINITIONS).replace("NAME", name)
        return any(fence and re.search(defined, text) for text, fence in self._lines.values())

    def _is_bad_example(self, reference: Reference) -> bool:
        """A banned symbol may be a library's, which the code lacks because the ban is obeyed."""
        return (reference.setting == "block" or reference.kind == "symbol") and self.bans(reference)

    def bans(self, reference: Reference) -> bool:
        before = _prose(self._sentence(reference)[0]).rpartition(";")[2]
        nearest = _prose(" ".join(self._above(reference)[:1]))
        return bool(_BAN.search(before) or _BAD_EXAMPLE.search(nearest))

    def recommends(self, reference: Reference) -> bool:
        """Whether it is given as the way to do something, and not as a description of the code."""
        before = self._sentence(reference)[0]
        if reference.setting == "block":
            return not _IMPORT.search(before)
        return bool(_RECOMMENDS.search(" ".join((*self._above(reference)[:1], before))))

    def is_example(self, reference: Reference) -> bool:
        return reference.setting != "link" and bool(_EXAMPLE.search(_prose(self._sentence(reference)[0])))

    def _illustrates(self, reference: Reference) -> bool:
        """An example of how to name things serves as well once its original is gone. So does sample data."""
        if reference.setting == "block" and reference.kind in ("path", "symbol"):
            before = self._sentence(reference)[0]
            if (before.count('"') % 2 or before.count("'") % 2) and not _IMPORT.search(before):
                return True
        return (reference.kind != "path" or "/" not in reference.name) and self.is_example(reference)

    def _sentence(self, reference: Reference) -> tuple[str, str]:
        """What stands before the name in its sentence, and what after. In code, that is its line."""
        text, fence = self._lines[reference.line]
        before, after = text[: reference.column], text[reference.column + len(reference.text) :]
        if fence:
            return before, after
        first = last = reference.line
        while self._continues(first):
            first -= 1
            before = f"{self._lines[first][0]} {before}"
        while self._continues(last + 1):
            last += 1
            after = f"{after} {self._lines[last][0]}"
        whole = next(one for one in sentences(f"{before}\0{after}") if "\0" in one)
        before, _, after = whole.partition("\0")
        return before, after

    def _continues(self, number: int) -> bool:
        if number not in self._lines or number - 1 not in self._lines:
            return False
        text, previous = self._lines[number][0], self._lines[number - 1][0]
        return not BULLET.match(text) and not any(one.lstrip()[0] in "#|" for one in (text, previous))

    def _above(self, reference: Reference) -> list[str]:
        """What introduces its line, the nearest first: a comment, an outer item, a lead-in, a heading."""
        text, fence = self._lines[reference.line]
        earlier = [(n, *self._lines[n]) for n in reversed(self._lines) if n < reference.line]
        if fence:
            comments = [line for n, line, _ in earlier if n > fence and _COMMENT_LINE.match(line)]
            found = comments[:1] + [
                line for n, line, inside in earlier if fence - 3 < n < fence and not inside
            ]
        else:
            outer = (line for _, line, _ in earlier if _indent(line) < _indent(text))
            found = [next(outer, "")] if _indent(text) and BULLET.match(text) else []
        document = self._file.document
        block = max(n for n, one in enumerate(document.blocks) if one.start < reference.line)
        return found + [document.blocks[index].words for index in document.above(block)[:1]]


def _prose(text: str) -> str:
    """Without names, so that `legacy/` and `oldValue` call nothing old."""
    return re.sub(r"\S*\w/\S*", " ", CODE_SPAN.sub(" ", text))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
