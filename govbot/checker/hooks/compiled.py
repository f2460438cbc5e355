"""The work tree's rulebook, kept beside the text it came from so that a hook seldom compiles it."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from posixpath import split
from typing import Any

from govbot import __version__
from govbot.builtin_checks.events import Pattern, Prepared, Rulebook
from govbot.checker.state import load, save
from govbot.git.discovery import find_root
lazy from govbot.checker.rulebook import rulebook
lazy from govbot.rules.compile import compile_rules
lazy from govbot.rules.support_history import support_files, with_supports
lazy from govbot.rules.supports import supports_of
lazy from govbot.settings.layout import SETTINGS_FILE
lazy from govbot.work_tree import WorkTree

_NAME = "compiled.json"


def find_rulebook(folder: Path) -> tuple[Path, Rulebook | None]:
    """The repository's root, and its rules if it has a rule file."""
    folder = folder.resolve()
    root = find_root(folder) or folder
    with suppress(KeyError, TypeError, ValueError, OSError):  # missing, damaged, or a source is gone
        kept: Any = load(root, _NAME)
        if kept["govbot"] == __version__ and _is_current(
            root, kept["watched"], kept["names"], kept["sources"]
        ):
            return root, _rulebook(kept["book"])
    return _compile(folder)


def _is_current(
    root: Path, watched: list[list[str]], names: list[list[str]], sources: dict[str, str]
) -> bool:
    same = ((root / path).read_bytes().decode("latin-1") == text for path, text in sources.items())
    return _names_in(root, watched) == names and all(same)


def _names_in(root: Path, watched: Iterable[Sequence[str]]) -> list[list[str]]:
    """For each folder and the start of a name, the files that could be sources."""
    found = []
    for folder, start in watched:
        # os.listdir, since making a Path of each name would slow every hook call in a large folder.
        names = os.listdir(root / folder) if (root / folder).is_dir() else []  # noqa: PTH208
        found.append(sorted(name for name in names if name.startswith(start) and name != ".govbot"))
    return found


def _compile(folder: Path) -> tuple[Path, Rulebook | None]:
    work_tree = WorkTree(folder)
    root, layout = work_tree.root, work_tree.layout
    watched = [("", SETTINGS_FILE), split(layout.stem), (layout.policy_folder, ""), (layout.code_folder, "")]
    names = _names_in(root, watched)  # before the files, so that one added meanwhile is a miss
    files = {path: data for path, data in work_tree.files().items() if layout.is_source(path)}
    if not layout.rule_files(files):
        return root, None
    compiled, tree = compile_rules(files, work_tree.settings), work_tree.tree()
    supports = {
        support for rule in compiled.rules if rule.check != "external" for support in supports_of(rule)
    }
    held = support_files(supports, tree).items()
    rests_on = {path: data for one, its in held for path, data in its.items() if one.digest({path: data})}
    more = sorted({place for support in supports for place in support.places(rests_on)})
    watched, names = watched + more, names + _names_in(root, more)
    files |= rests_on
    book = rulebook(with_supports(compiled, tree), work_tree.settings)
    if (settings := work_tree.read(SETTINGS_FILE)) is not None:
        files[SETTINGS_FILE] = settings
    rules = [rule._replace(occasions=sorted(rule.occasions)) for rule in book.rules]  # type: ignore[arg-type]
    sources = {path: data.decode("latin-1") for path, data in files.items()}
    with suppress(OSError):  # a read-only checkout is only slower
        kept = {
            "govbot": __version__,
            "watched": watched,
            "names": names,
            "sources": sources,
            "book": [rules, *book[1:]],
        }
        save(root, _NAME, kept)
    return root, book


def _rulebook(fields: list[Any]) -> Rulebook:
    book = Rulebook(*fields)
    return book._replace(
        rules=tuple(_rule(Prepared(*rule)) for rule in book.rules),
        generated=Pattern(*book.generated),
        governing=Pattern(*book.governing),
        instructions=Pattern(*book.instructions),
        faults=tuple(book.faults),
        mistakes=tuple(book.mistakes),
    )


def _rule(rule: Prepared) -> Prepared:
    """JSON gives back a list for each tuple and set."""
    return rule._replace(
        lists={name: tuple(items) for name, items in rule.lists.items()},
        globs={name: tuple((Pattern(*p), sign) for p, sign in globs) for name, globs in rule.globs.items()},
        patterns={name: Pattern(*pattern) for name, pattern in rule.patterns.items()},
        occasions=frozenset(rule.occasions),
    )
