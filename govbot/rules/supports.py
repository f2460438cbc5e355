"""The files that a rule's check rests on: its script, its linter's settings, and its `depends_on`."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from itertools import pairwise
from posixpath import basename, dirname, join, normpath
from typing import Literal, NamedTuple

from govbot.builtin_checks.arguments import read_globs
from govbot.builtin_checks.base import matching
from govbot.builtin_checks.events import Globs
from govbot.builtin_checks.shell.programs import simple_commands
from govbot.builtin_checks.shell.structure import through_runners
from govbot.errors import Unreadable
from govbot.rules.linters import LINTERS, linter_of, settings_globs, settings_in
from govbot.rules.rule import Rule

_INTERPRETER = re.compile(
    r"(?:ba|z|da)?sh|python[\d.]*|pytest|node|deno|bun|tsx|ts-node|ruby|perl|php|pwsh|bats|Rscript|lua|go"
)
_RECIPES = {
    "make": "Makefile",
    "just": "[Jj]ustfile",
    "task": "Taskfile.y*ml",
    "tox": "tox.ini",
    "nox": "noxfile.py",
}


class Support(NamedTuple):
    """Some files, or a part of each."""

    globs: tuple[str, ...]
    part: Literal["whole", "file", "rule", "script", "settings"] = "whole"
    name: str = ""  # of the file, the package's script or the linter
    reported: str = ""  # the linter's own id for the rule

    def among(self, paths: Collection[str]) -> list[str]:
        if self.part in ("file", "rule"):  # and not a folder of that name
            return [path for path in [self.name] if path in paths]
        return matching(_read(self.globs), paths)

    def places(self, paths: Collection[str]) -> list[tuple[str, str]]:
        """Where a new file of its would most likely appear: each folder, and how the name would start."""
        if self.part == "settings":
            return [("", self.name), ("", f".{self.name}")]
        if self.part in ("file", "rule"):
            return [(dirname(self.name), basename(self.name))]
        return [(dirname(path), "" if dirname(path) else path) for path in self.among(paths)]

    def digest(self, files: Mapping[str, bytes]) -> str:
        """Of the files that it holds. Empty if nothing in them bears on the rule."""
        parts = [(dirname(path), part) for path in sorted(files) if (part := _part(self, path, files[path]))]
        return sha256(ascii(parts).encode()).hexdigest() if parts else ""


@lru_cache(maxsize=4_096)
def _read(globs: tuple[str, ...]) -> Globs:
    try:
        return read_globs(globs)
    except Unreadable:  # lint names it
        return ()


@lru_cache(maxsize=256)
def _part(support: Support, path: str, data: bytes) -> str:
    part = data.replace(b"\r\n", b"\n")
    if support.part == "settings":
        part = settings_in(support.name, support.reported, path, part)
    elif support.part == "script":
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            part = json.loads(part)["scripts"].get(support.name, "").encode()
    return sha256(part).hexdigest() if part else ""


def supports_of(rule: Rule) -> tuple[Support, ...]:
    command = rule.arguments.get("run") if rule.check == "run" else None
    found = _supports(rule.depends_on, rule.reported_as, command if isinstance(command, str) else "")
    query = rule.arguments.get("rule") if rule.check == "code" else None
    return (*found, _file(query)._replace(part="rule")) if isinstance(query, str) else found


@lru_cache(maxsize=4_096)
def _supports(depends_on: tuple[str, ...], reported_as: tuple[str, ...], command: str) -> tuple[Support, ...]:
    found = [Support(depends_on)] if depends_on else []
    for tool, reported in filter(None, map(linter_of, reported_as)):
        found.append(Support(settings_globs(tool), "settings", tool, reported))
    return tuple(dict.fromkeys((*found, *_named_by(command))))


def _named_by(command: str) -> Iterator[Support]:
    """What a command runs, but not the files that it judges: a violation would then be a new check."""
    folder = ""
    for spellings in simple_commands(command)[0]:
        if spellings[-1][0] == "cd":
            folder = join(folder, *spellings[-1][1:2])
        for program, *arguments in through_runners(spellings):
            yield from _run_by(program, arguments, folder)


def _run_by(program: str, arguments: list[str], folder: str) -> Iterator[Support]:
    after = dict(pairwise(arguments))
    if program in LINTERS:
        yield Support(settings_globs(program), "settings", program, "*")
    elif program in _RECIPES:
        yield Support((join("/", folder, after.get("-C", ""), after.get("-f", _RECIPES[program])),))
    elif program in ("npm", "pnpm", "yarn", "bun") and (
        names := [w for w in arguments if w != "run" and w[:1] != "-"]
    ):
        yield Support((join("/", folder, "package.json"),), "script", names[0])
    elif program.startswith("python") and "-m" in after:
        module = join(folder, after["-m"].replace(".", "/"))
        yield from map(_file, (f"{module}.py", f"{module}/__main__.py"))
    elif not _INTERPRETER.fullmatch(program):
        yield from [_file(join(folder, program))] * _is_path(program)
    elif "-c" not in arguments:
        yield from [_file(join(folder, word.partition("::")[0])) for word in arguments if _is_path(word)][:1]


def _is_path(word: str) -> bool:
    return re.fullmatch(r"[\w.][^ ]*[./][^ ]*[^\d. ]", word) is not None


def _file(path: str) -> Support:
    return Support(("/" + re.sub(r"[*?\[{\\]", r"\\\g<0>", normpath(path)),), "file", normpath(path))


def digests(rules: Iterable[Rule], digest_of: Callable[[Support], str]) -> dict[str, str]:
    """By slug, for each rule that rests on something."""
    parts = {rule.slug: "".join(map(digest_of, supports_of(rule))) for rule in rules}
    return {slug: sha256(part.encode()).hexdigest()[:12] for slug, part in parts.items() if part}
