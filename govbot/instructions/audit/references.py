"""The paths, scripts, make targets and symbols that an instruction file names."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from govbot.instructions.files import InstructionFile
from govbot.instructions.gist import COMMENT
from govbot.rules.findings import NameKind
from govbot.rules.outline import split_lines

Setting = Literal["prose", "span", "link", "block"]

CODE_SPAN = re.compile(r"(`+)[^`]+\1")
_LONGEST_LINE = 4_000  # characters; a longer one is data
_FENCE = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}|~{3,})([^`]*)$")
# The text of a link to another site names what is there.
_URL = re.compile(r"(?:\[[^\[\]]*\]\(|\b)[a-z]{2,8}://[^\s)`>]+")
_RUNNER = re.compile("npm|yarn|bun|make|just")
_COMMAND = re.compile(
    r"(?<![\w./-])(?:(?:npm|pnpm|yarn|bun)"
    r"(?: (?:-F|--filter|-C|--dir|--cwd|--prefix|workspace)[ =]\S+| -[\w-]+){0,6}"
    r"(?: run(?:-script)?)? (?P<script>\w[\w:.-]*)"
    r"|(?:make|just)(?: -C \S+| -[\w-]+| \w+=\S+){0,6} (?P<target>\w[\w./-]*))"
    r"(?<![.:-])(?![\w:.-]*[\w*<{\[=$])"  # the whole name, and no pattern such as `test:<name>`
)
# These run the package manager's own command, whether or not a script has the name.
_BUILT_IN = re.compile(
    r"(?:npm (?!test|start)\S+|bun (?:test|build)"
    r"|\w+ (?:install|add|remove|update|upgrade|audit|publish|pack|link|version|outdated|dedupe|init))$"
)
_TOKEN = re.compile(r"(?:[\w@.*+~$%/\\{}<>-]|(?<=/)\[[\w.\[\]]+\]|(?<=/)\([\w.-]+\))+")
_PLACEHOLDER = re.compile(r"[~$%\\{}<>]|\.\.\.|//|^[@*-]|(?:\*[^*]*){5}")
_FILE_NAME = re.compile(
    r"(?:^|/)(?:\.[a-z][\w.-]{2,}|Makefile|Dockerfile|[Jj]ustfile)$|[\w*\]]\.(?:[cm]?[jt]sx?|py[i]?|go|rs|rb"
    r"|java|kts?|swift|scala|cs|php|exs?|[ch](?:pp)?|cc|lua|dart|zig|vue|svelte|s?css|html|sh|ps1|sql|proto"
    r"|graphql|prisma|tf|nix|mk|gradle|md[cx]?|rst|txt|json[c5]?|ya?ml|toml|ini|cfg|conf|xml|lock|example)$"
)
_WORD = re.compile(r"(?<![\w*<{$\\])(?<!</)[A-Za-z_]\w*(?![\w*{])", re.ASCII)
# An ordinary word is never gone from a repository, and could be no symbol at all.
_COMPOUND = re.compile(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z\d]_[A-Za-z]")
_SHORTEST_SYMBOL = 6


class Name(NamedTuple):
    kind: NameKind
    name: str


class Reference(NamedTuple):
    kind: NameKind
    name: str  # what to look for: `lint`, `docs/api`
    text: str  # as it is written: `npm run lint`, `./docs/api/`
    line: int
    column: int
    setting: Setting

    @property
    def named(self) -> Name:
        return Name(self.kind, self.name)


class Line(NamedTuple):
    number: int
    text: str
    fence: int  # the line that opened its block of code, or 0


def lines_of(file: InstructionFile) -> Iterator[Line]:
    """Those that are govbot's to read, without comments or the fences themselves."""
    text = COMMENT.sub(lambda comment: re.sub(r"[^\r\n]", " ", comment[0]), file.tracked_text)
    marks, opened = "", 0
    for number, line in enumerate(split_lines(text), 1):
        fence = _FENCE.match(line) if len(line) <= _LONGEST_LINE else None
        if fence and not opened:
            marks, opened = fence[1], number
        elif fence and fence[1].startswith(marks) and not fence[2].strip():
            opened = 0
        elif line.strip() and len(line) <= _LONGEST_LINE:
            yield Line(number, line.rstrip("\r\n"), opened)


def references_in(file: InstructionFile) -> list[Reference]:
    found = (reference for line in lines_of(file) for reference in _references(line))
    return sorted(found, key=lambda reference: (reference.line, reference.column))


def _references(line: Line) -> Iterator[Reference]:
    text = _URL.sub(lambda url: " " * len(url[0]), line.text)
    spans = [range(*span.span()) for span in CODE_SPAN.finditer(text)]

    def setting(column: int) -> Setting:
        if line.fence:
            return "block"
        if text.endswith(("](", "](mdc:"), 0, column):
            return "link"
        return "span" if any(column in span for span in spans) else "prose"

    for command in _COMMAND.finditer(text) if _RUNNER.search(text) else ():
        kind: NameKind = "script" if command["script"] else "target"
        where = setting(command.start())
        if not _BUILT_IN.match(command[0]) if kind == "script" else where != "prose":
            yield Reference(kind, command[kind], command[0], line.number, command.start(), where)
            text = text[: command.start()] + " " * len(command[0]) + text[command.end() :]
    for token in _TOKEN.finditer(text):
        if token[0].isalpha() and token[0][1:] == token[0][1:].lower() and not token[0].endswith("file"):
            continue  # as most words are
        where = setting(token.start())
        word = token[0].rstrip(".").strip("*") if where == "prose" else token[0]
        word = word.rstrip(".").removeprefix("@" if _FILE_NAME.search(word) else "")
        column = token.start() + token[0].index(word)
        is_file = bool(_FILE_NAME.search(word)) and not text.startswith("(", token.end())
        if is_file or "/" in word:
            if _is_path(word, is_file, where):
                name = word.removeprefix("./").strip("/")
                yield Reference("path", name, word, line.number, column, where)
            continue
        for symbol in _WORD.finditer(word):
            name = symbol[0]
            if len(name) >= _SHORTEST_SYMBOL and _COMPOUND.search(name) and name[-1] != "_":
                yield Reference("symbol", name, name, line.number, column + symbol.start(), where)


def _is_path(word: str, is_file: bool, setting: Setting) -> bool:
    """As against a placeholder, a pattern for names, a route such as `/login`, or "read/write"."""
    if _PLACEHOLDER.search(word) or not re.search(r"\w", word) or "*" in word.partition("/")[0]:
        return False
    if is_file or word.endswith("/"):
        return True
    return word.count("/") > 1 or (setting != "prose" and not word.startswith("/"))
