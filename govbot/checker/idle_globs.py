"""Finding the globs in rules' scopes that match no file, and what git shows became of their files."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from itertools import takewhile
from operator import eq
from typing import Literal

from msgspec import Struct

from govbot.builtin_checks.arguments import pathspecs, read_globs
from govbot.builtin_checks.base import matching
from govbot.checker.selftests import read_cases
from govbot.errors import BadInput, Unreadable
from govbot.git.command import Git
from govbot.git.log import continues, last_removal, renames
from govbot.git.trees import CommitFiles, WorkTreeFiles
from govbot.rules.lint_checks import matches_any, scope_of
from govbot.rules.records import Records
from govbot.rules.rule import IdleGlob
from govbot.settings.layout import Layout
from govbot.store.cache import Cache
from govbot.store.database import Store

_MOST_MOVES = 10


class _Fate(Struct, frozen=True):
    kind: Literal["never there", "removed", "renamed"] = "never there"
    moved_to: str = ""


class _Fates(Struct):
    """What history shows, up to `commit`."""

    commit: str | None = None
    by_glob: dict[str, _Fate] = {}


_FATES = Cache("fates of globs", _Fates)


def find_idle_globs(
    store: Store, repo: str, git: Git | None, tree: WorkTreeFiles | CommitFiles, records: Records, line: str
) -> dict[str, list[IdleGlob]]:
    scopes = [(rule, *pair) for rule in records.rules.rules if rule.has_check for pair in scope_of(rule)]
    unmatched = {glob for glob in {glob for _, _, glob in scopes} if not matches_any(glob, tree.paths)}
    if not unmatched:
        return {}
    tip, known = records.commit, _FATES.of(line).get(store, repo) or _Fates()
    if not (git and tip and known.commit and (known.commit == tip or continues(git, known.commit, tip))):
        known = _Fates()
    fates = _Fates(None if records.history.cut_off else tip)

    def fate_of(glob: str) -> _Fate:
        if glob not in fates.by_glob:
            since = known.commit if glob in known.by_glob else None
            lately = _read_fate(git, glob, since, tip) if git and tip and since != tip else None
            fates.by_glob[glob] = lately or known.by_glob.get(glob, _Fate())
        return fates.by_glob[glob]

    layout, idle = Layout(records.settings), [one for one in scopes if one[2] in unmatched]
    cases = tree.read({layout.cases_file(rule.slug) for rule, _, _ in idle})
    found: dict[str, list[IdleGlob]] = {}
    for rule, argument, glob in idle:
        one = IdleGlob(
            argument=argument,
            glob=glob,
            fate=fate_of(glob).kind,
            moved_to="" if rule.pinned else _followed(glob, fate_of, tree.paths),
            has_case=_has_case(glob, cases.get(layout.cases_file(rule.slug), b"")),
        )
        found.setdefault(rule.slug, []).append(one)
    _FATES.of(line).put(store, repo, fates)
    return found


def _followed(glob: str, fate_of: Callable[[str], _Fate], paths: Collection[str]) -> str:
    for _ in range(_MOST_MOVES):
        if not (glob := fate_of(glob).moved_to) or matches_any(glob, paths):
            return glob
    return ""


def _has_case(glob: str, data: bytes) -> bool:
    with suppress(BadInput):
        failing = (case for case in read_cases("", data) if case.kind not in ("must_pass", "uncertain"))
        return any(matches_any(glob, [*c.write, *c.remove, *c.rename, *c.rename.values()]) for c in failing)
    return False


def _read_fate(git: Git, glob: str, since: str | None, tip: str) -> _Fate | None:
    if not (removal := last_removal(git, pathspecs((glob,)), since, tip)):
        return None
    commit, gone = removal
    moves = renames(git, commit)
    moves = {old: moves[old] for old in gone if old in moves}
    if len(moves) * 2 < len(gone):
        return _Fate("removed")
    moved = moved_glob(glob, moves)
    # Files that joined others cannot be told from them by that glob.
    is_wider = moved and matches_any(moved, git.entries(f"{commit}^", [""]))
    return _Fate("renamed", "" if is_wider else moved)


def moved_glob(glob: str, moves: Mapping[str, str]) -> str:
    """The glob with the rename that most of its files had, or nothing if that would not match them."""
    (old, new), _ = Counter(map(_what_changed, moves.items())).most_common(1)[0]
    start, bare = "/" * glob.startswith("/"), glob.lstrip("/")
    if old and f"{bare}/".startswith(f"{old}/"):
        moved = start + (new + bare[len(old) :]).lstrip("/")
    elif not old:
        moved = f"{start}{new}/{bare}"
    else:  # it names the file or folder at any depth
        before, after = (path.rpartition("/")[2] for path in (old, new))
        moved = "/".join(after if part == before else part for part in glob.split("/"))
    with suppress(Unreadable):
        if moved != glob and len(matching(read_globs((moved,)), list(moves.values()))) * 2 > len(moves):
            return moved
    return ""


def _what_changed(move: tuple[str, str]) -> tuple[str, str]:
    """The two paths without the folders and name that they end in alike."""
    old, new = (path.split("/") for path in move)
    same = sum(takewhile(bool, map(eq, reversed(old), reversed(new))))
    return "/".join(old[: len(old) - same]), "/".join(new[: len(new) - same])
