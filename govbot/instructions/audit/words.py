"""Finding scripts, make targets and symbols in a file's bytes."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

from govbot.instructions.agent_files import INSTRUCTION_FILE
from govbot.instructions.audit.memory import Removal
from govbot.instructions.audit.paths import SAMPLES
from govbot.instructions.audit.references import Name
from govbot.rules.findings import NameKind

_MAKEFILE = re.compile(r"(?i)(?:^|/)(?:(?:gnu)?makefile(?:\.\w+)?|\.?justfile)$|\.(?:mk|make|just)$")
# Prose and change logs go on naming what is gone, and govbot's settings name what was dismissed.
_NOT_CODE = re.compile(
    r"(?i)\.(?:md[cx]?|markdown|rst|adoc|png|jpe?g|gif|webp|ico|svg|pdf|mp[34]|mov|woff2?|[ot]tf|zip|t?gz|jar"
    r"|whl|wasm)$|(?:^|/)(?:(?:change(?:log|s)|history|news|llms[\w-]*)(?:\.txt)?|govbot\.toml)$"
)
_DATA = re.compile(r"(?i)\.(?:jsonl?|ipynb|csv|tsv|txt|log|snap|map|html|lock|sum|patch|diff)$|[.-]lock\.")
_SPACES = bytes(c if chr(c).isascii() and (chr(c).isalnum() or chr(c) == "_") else 32 for c in range(256))
_FEW = 16  # names, which are quicker to look for one by one than by splitting the file into words
_COMMENT = re.compile(rb"^\s*(?:\*|--\s)|(?:^|\s)(?://|/\*|#(?:\s|$))")
_LONGEST_LINE = 500  # bytes; a longer one is generated
_MOST_LINES = 50  # of one file, to compare with its next version
_DECLARATIONS = (
    r"\b(?:def|defp|class|module|function\*?|func(?: \([^)]*\))?|fun|fn|const|let|var|val|static|interface"
    r"|struct|enum|trait|model|message|define|macro_rules!) +(?:self\.)?NAME\b",
    r"^\s*(?:export |pub )?type NAME\b *[^,\s]",
    r"^\s*(?:self\.|this\.|export )?NAME(?:\??: [^=]+)? *[:?]?= ",
    # A method. A call or a query may open a block too, but it is given values, or leaves a bracket open.
    r"^\s*(?!(?:if|for|while|return|await|match|switch)\b)(?:[\w<>\[\]*&]+ )*NAME(?:<.*>)?"
    r"""\((?![^=]*(?:["'`]|(?:: |, |(?<=\())[\d$]))(?:[^()]|\([^()]*\))*\)[^=]*{\s*$""",
    r"(?i:env)\w*(?:\.get|::var)?\W{1,2}NAME\b",  # a variable that it reads
)
_RULE = re.compile(r"(?m)^@?([^\s:#=][^:#\n]*?)::?(?![:=])")


def kinds_in(path: str) -> set[NameKind]:
    """The kinds of name that a file can hold."""
    if _NOT_CODE.search(path) or INSTRUCTION_FILE.search(path):
        return set()
    if _MAKEFILE.search(path):
        return {"target", "symbol"}
    return {"script", "symbol"} if f"/{path}".endswith("/package.json") else {"symbol"}


class Search:
    """Looks for some names in one file after another. Any doubt counts as finding them."""

    def __init__(self, names: Iterable[Name]) -> None:
        self.names = set(names)
        self._symbols = {name.name.encode() for name in self.names if name.kind == "symbol"}
        self._commands = [name for name in self.names if name.kind != "symbol"]
        self._kinds = {name.kind for name in self.names}

    def reads(self, path: str) -> bool:
        return not self._kinds.isdisjoint(kinds_in(path))

    def mentioned(self, path: str, data: bytes) -> set[Name]:
        kinds, symbols = kinds_in(path), self._symbols
        if len(symbols) <= _FEW:
            symbols = {symbol for symbol in symbols if symbol in data}
        words = symbols.intersection(data.translate(_SPACES).split()) if symbols else ()
        commands = (name for name in self._commands if name.kind in kinds and _may_run(name, data))
        return {*commands, *(Name("symbol", word.decode()) for word in words)}


def _may_run(name: Name, data: bytes) -> bool:
    text = data.decode(errors="replace")
    if name.kind == "script":  # a dependency counts, since `pnpm NAME` runs its program too
        return bool(re.search(rf'["/]{re.escape(name.name)}"\s*:', text))
    patterns = (re.sub(r"%|\$[({].*[)}]", "*", target) for target in _targets(text))
    is_made = any(pattern.strip("*") and fnmatchcase(name.name, pattern) for pattern in patterns)
    listed = rf"(?m)^(?!\.PHONY|\s*#|\t)(?:.*\s)?@?{re.escape(name.name)}(?![\w.-])"
    return is_made or bool(re.search(listed, text.replace("\\\n", " ")))


def may_provide(path: str) -> bool:
    """Data and samples hold all sorts of words."""
    return kinds_in(path) > {"symbol"} or not (_DATA.search(path) or SAMPLES.search(path))


def provides(name: Name, path: str, data: bytes) -> bool:
    """Whether a file surely has it: as a script or a target, or as a symbol in code and not in a comment."""
    if name.kind == "symbol":
        return may_provide(path) and bool(_code_lines(name.name, data))
    return name.name in (_scripts(data) if name.kind == "script" else _targets(data.decode(errors="replace")))


def declares(name: Name, data: bytes) -> bool:
    """Whether a file that provides a name makes it, and does not only use a library's or a tool's."""
    declaration = re.compile("|".join(_DECLARATIONS).replace("NAME", re.escape(name.name)).encode())
    return name.kind != "symbol" or any(map(declaration.search, _code_lines(name.name, data)))


def removal_of(name: Name, versions: Collection[tuple[bytes, bytes]], is_declared: bool) -> Removal:
    """`versions` are the files that lost it, before and after."""
    new = _new_name(name, versions) if is_declared else None
    return Removal(new=new, may_live_on=bool(new) or not is_declared, is_borrowed=not is_declared)


def _new_name(name: Name, versions: Collection[tuple[bytes, bytes]]) -> str | None:
    """What took its place, if half of its lines changed in nothing else."""
    word, votes, lines = _whole(name.name), Counter[bytes](), 0
    for before, after in versions:
        for line in _code_lines(name.name, before)[:_MOST_LINES]:
            lines += 1
            start, *rest = map(re.escape, word.split(line.strip().rstrip(b",")))
            same = rb"(?m)^[ \t]*" + start + rb"([\w:.-]+)" + rb"\1".join(rest) + rb",?\s*$"
            new = [one for one in set(re.findall(same, after)) if not _whole(one.decode()).search(before)]
            votes.update(new if len(new) == 1 and len(line.strip()) > len(name.name) + 1 else ())
    return next((new.decode() for new, count in votes.most_common(1) if 2 * count >= lines), None)


def _whole(name: str) -> re.Pattern[bytes]:
    literal = re.escape(name.encode())
    return re.compile(literal + rb"(?<![\w-]" + literal + rb")(?![\w-])")


def _code_lines(name: str, data: bytes) -> list[bytes]:
    lines = []
    for found in _whole(name).finditer(data):
        start, end = data.rfind(b"\n", 0, found.start()) + 1, data.find(b"\n", found.end())
        end = len(data) if end < 0 else end
        # In backticks, it is a word of a message or a prompt.
        is_quoted = data[found.start() - 1 : found.end() + 1] == b"`%b`" % found[0]
        if end - start <= _LONGEST_LINE and not (is_quoted or _COMMENT.search(data[start : found.start()])):
            lines.append(data[start:end])
    return lines


def _scripts(data: bytes) -> Collection[str]:
    try:
        package = json.loads(data)
    except ValueError, RecursionError:
        return ()
    scripts = package.get("scripts") if isinstance(package, dict) else None
    return scripts if isinstance(scripts, dict) else ()


def _targets(text: str) -> list[str]:
    return [target for targets in _RULE.findall(text) for target in targets.split()]
