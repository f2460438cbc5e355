"""Finding the globs in rules' scopes that match no file, or whose files have mostly moved away."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from functools import cache, partial
from itertools import takewhile

from msgspec.structs import replace

from govbot.builtin_checks.arguments import pathspecs, read_globs
from govbot.builtin_checks.base import matching
from govbot.checker.moves import Fate, Fates, Moves
from govbot.checker.selftests import read_cases
from govbot.errors import BadInput, Unreadable
from govbot.git.command import Git
from govbot.git.log import continues, removals
from govbot.git.trees import CommitFiles, WorkTreeFiles
from govbot.rules.history import Life
from govbot.rules.lint_checks import argument_faults, matches_any, scope_of
from govbot.rules.records import Records
from govbot.rules.rule import IdleGlob
from govbot.rules.stored_records import known_of
from govbot.settings.layout import Layout
from govbot.store.cache import Cache
from govbot.store.database import Store

_MOST_MOVES = 10


_FATES = Cache("fates of globs", Fates)


def find_idle_globs(
    store: Store, repo: str, git: Git | None, tree: WorkTreeFiles | CommitFiles, records: Records, line: str
) -> dict[str, list[IdleGlob]]:
    lives = [
        life
        for life in records.history.lives.values()
        if life.rule.has_check and not any(argument_faults(life.rule))
    ]
    scopes = [(life.rule, _written(life), *pair) for life in lives for pair in scope_of(life.rule)]
    if not scopes:
        return {}
    known = None if records.history.cut_off else known_of(_FATES, store, repo, line)
    moves = Moves(git, records.commit, known or Fates(), min(written for _, written, _, _ in scopes))
    is_live = cache(partial(matches_any, paths=tree.paths))
    if git and records.commit:
        idle = {glob for _, _, _, glob in scopes if not is_live(glob)}
        moves.fates.by_glob |= _unchanged(git, records.commit, idle, known or Fates())
    found: dict[str, list[IdleGlob]] = {}
    for rule, written, argument, glob in scopes:
        if is_live(glob):
            fate = moves.of_most(glob, written, tree.paths)
        else:
            fate = moves.fates.by_glob.get(glob) or moves.of_all(glob)
        if _is_still_covered(fate, rule.arguments[argument]):
            fate = Fate()
        moved_to = "" if rule.pinned else _followed(fate.moved_to, moves, is_live)
        if not is_live(glob) or (fate.kind == "renamed" and moved_to not in rule.arguments[argument]):
            one = IdleGlob(
                argument=argument, glob=glob, fate=fate.kind, moved_to=moved_to, has_rest=is_live(glob)
            )
            found.setdefault(rule.slug, []).append(one)
    if not records.history.cut_off:
        _FATES.of(line).put(store, repo, moves.fates)
    paths = {slug: Layout(records.settings).cases_file(slug) for slug in found}
    cases = tree.read(paths.values())
    return {
        slug: [replace(one, has_case=_has_case(one.glob, cases.get(paths[slug], b""))) for one in idle]
        for slug, idle in found.items()
    }


def _unchanged(git: Git, tip: str, idle: set[str], known: Fates) -> dict[str, Fate]:
    """The fates of the globs that have lost no file, found in one walk for all and not in one for each."""
    goes_on = known.commit and (known.commit == tip or continues(git, known.commit, tip))
    old = idle & known.by_glob.keys() if goes_on else set()
    fates: dict[str, Fate] = {}
    for span, globs in ((f"{known.commit}..{tip}", old), (tip, idle - old)):
        if len(globs) > 1 and span != f"{tip}..{tip}":
            found = removals(git, span, "--max-count=-1", pathspecs(tuple(globs)))
            gone = {path for _, _, paths in found for path in paths}
            kept = (glob for glob in globs if not matches_any(glob.rstrip("/"), gone))
            fates |= {glob: known.by_glob[glob] if glob in old else Fate() for glob in kept}
    return fates


def _written(life: Life) -> date:
    """The day on which its check was last edited, and so looked at."""
    return min(
        one.day
        for one in takewhile(lambda d: d.in_lock == life.definitions[-1].in_lock, life.definitions[::-1])
    )


def _is_still_covered(fate: Fate, globs: Sequence[str]) -> bool:
    """As with `*.yaml` beside `*.yml`, where the files that were renamed never left the rule's scope."""
    with suppress(Unreadable):
        return bool(fate.new_paths) and len(matching(read_globs(tuple(globs)), fate.new_paths)) == len(
            fate.new_paths
        )
    return False


def _followed(glob: str, moves: Moves, is_live: Callable[[str], bool]) -> str:
    for _ in range(_MOST_MOVES):
        if not glob or is_live(glob):
            return glob
        glob = moves.of_all(glob).moved_to
    return ""


def _has_case(glob: str, data: bytes) -> bool:
    with suppress(BadInput):
        failing = (case for case in read_cases("", data) if case.kind not in ("must_pass", "uncertain"))
        return any(matches_any(glob, [*c.write, *c.remove, *c.rename, *c.rename.values()]) for c in failing)
    return False
