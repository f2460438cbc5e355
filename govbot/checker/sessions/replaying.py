"""`backtest --sessions`: what today's rules would have made of the agents' past sessions."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from hashlib import sha256
from itertools import chain
from typing import NamedTuple

import msgspec

from govbot import __version__
from govbot.builtin_checks.events import Prepared, Rulebook
from govbot.checker.backtest import Replayed
from govbot.checker.judging import with_time_limits
from govbot.checker.sessions.changes import PastMachine
from govbot.checker.sessions.days import SessionDay
from govbot.checker.sessions.families import Counted, replay_family
from govbot.checker.sessions.finding import Family, find_families
from govbot.checker.sessions.judge import Bench
from govbot.checker.sessions.worktrees import Worktrees
from govbot.dates import day_of
from govbot.errors import Problem
from govbot.evidence.runs import Result
from govbot.parallel import Progress, in_parts
from govbot.settings.layout import STATE_FOLDER
from govbot.work_tree import WorkTree

# The checks that need nothing but the calls: no code of the project's, no state file and no sign-off.
_CHECKS = ("command", "paths", "added_lines", "code", "ran")
# Not in the store, whose import alone would take longer than a repeated replay.
_CACHE = f"{STATE_FOLDER}/session-counts.msgpack"
_FAMILIES_A_TASK = 8


class SessionsReplay(NamedTuple):
    rules: list[Prepared]
    runs: list[Replayed]  # oldest first
    unread: list[Problem]


def replay_sessions(
    work_tree: WorkTree,
    book: Rulebook,
    since: date | None = None,
    until: date | None = None,
    with_hits: bool = False,
    progress: Progress | None = None,
) -> SessionsReplay:
    rules = [rule for rule in book.rules if rule.check in _CHECKS and not rule.fault]
    if not rules:
        return SessionsReplay([], [], [])
    bench = Bench(rules, PastMachine(work_tree.root, book), Worktrees(work_tree), with_hits)
    families, unread = find_families(work_tree, bench.worktrees)
    runs: list[Replayed] = []
    for family, counted in _counted(work_tree, bench, families, since or date.min, progress):
        runs += (_as_replayed(day, rules) for day in counted.days)
        for transcript, records in zip(family.transcripts, counted.unread, strict=True):
            for one in records:
                effect = "Only the session's violations count." if one.may_be_call else "It is no tool call."
                unread.append(Problem(str(transcript.path), one.line, one.cause, effect))
    within = (run for run in runs if (since or date.min) <= day_of(run.at) <= (until or date.max))
    return SessionsReplay(rules, sorted(within, key=lambda run: (run.at, run.name)), unread)


def _counted(
    work_tree: WorkTree, bench: Bench, families: Sequence[Family], since: date, progress: Progress | None
) -> list[tuple[Family, Counted]]:
    """Only the families whose files or rules changed are read again, and those whose hits are wanted."""
    definitions, kept = _definitions(bench), _read_cache(work_tree)
    found = {_key(family, definitions, bench.worktrees): family for family in families}
    wanted = [key for key, one in found.items() if day_of(max(one.stamps)[0] // 10**9) >= since]
    stale = [
        key
        for key in wanted
        if key not in kept or (bench.with_hits and any(day.violations for day in kept[key].days))
    ]
    work = partial(_replay_in_parts, bench, [found[key] for key in stale], progress)
    counted = kept | dict(zip(stale, with_time_limits(work, work_tree.root), strict=True))
    if stale:
        _write_cache(work_tree, {key: one for key, one in counted.items() if key in found and one.is_final})
    return [(found[key], counted[key]) for key in wanted]


def _replay_in_parts(bench: Bench, families: Sequence[Family], progress: Progress | None) -> list[Counted]:
    return [*chain.from_iterable(in_parts(partial(_replay, bench), families, _FAMILIES_A_TASK, progress))]


def _replay(bench: Bench, families: Sequence[Family]) -> list[Counted]:
    return [replay_family(bench, family) for family in families]


def _definitions(bench: Bench) -> str:
    """All that a result rests on, apart from the transcripts."""
    book, attributes = bench.machine.book, bench.machine.trusted_file(".gitattributes")
    rules = [(rule.slug, rule.definition, rule.is_stated) for rule in bench.rules]
    return _digest(
        __version__, rules, book.generated.source, book.instructions.source, book.limits, attributes
    )


def _key(family: Family, definitions: str, worktrees: Worktrees) -> str:
    """A folder may be deleted since, or become another repository's."""
    files = [(str(one.path), worktrees.place(one.folder)) for one in family.transcripts]
    return _digest(definitions, files, family.stamps)


def _digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:32]


def _read_cache(work_tree: WorkTree) -> dict[str, Counted]:
    try:
        return msgspec.msgpack.decode(work_tree.path(_CACHE).read_bytes(), type=dict[str, Counted])
    except OSError, msgspec.DecodeError:
        return {}


def _write_cache(work_tree: WorkTree, counted: dict[str, Counted]) -> None:
    replace = msgspec.structs.replace
    bare = {key: replace(one, days=[replace(d, hits=[]) for d in one.days]) for key, one in counted.items()}
    with suppress(OSError):  # a read-only checkout is only slower
        work_tree.state_folder()
        work_tree.write({_CACHE: msgspec.msgpack.encode(bare)})


def _as_replayed(day: SessionDay, rules: Sequence[Prepared]) -> Replayed:
    answers, violations = day.answers, day.violations
    results = tuple(
        Result(rule.slug, answers.get(rule.slug, "not_applicable"), violations.get(rule.slug, 0))
        for rule in rules
    )
    title, hits = " ".join(filter(None, (day.agent, day.model))), tuple(dict.fromkeys(day.hits))
    return Replayed(day.session, int(day.at), title, results, False, day.agent, day.model, day.session, hits)
