"""Replaying the transcripts of one family of sessions, with each call counted once."""

import time
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from govbot.checker.sessions import claude, codex, copilot, gemini
from govbot.checker.sessions.days import SessionDay
from govbot.checker.sessions.finding import Family
from govbot.checker.sessions.judge import Bench, SessionJudge
from govbot.checker.sessions.transcripts import Act, Call, Delegation, Transcript, TurnEnd, Unread, stem_of
from govbot.dates import SECONDS_A_DAY

_READERS: dict[str, Callable[[Transcript], Iterator[Act]]] = {
    "claude": claude.read,
    "codex": codex.read,
    "copilot": copilot.read,
    "gemini": gemini.read,
}
_EARLIEST = 1_577_836_800  # 2020, before any of these agents
_MOST_NAMED = 100  # records of one file


class Counted(Struct, array_like=True):
    days: list[SessionDay]
    unread: list[list[Unread]]  # for each of the family's files
    is_final: bool = True  # and not cut short by something that may pass, such as a file's permissions


def replay_family(bench: Bench, family: Family) -> Counted:
    judges: dict[str, SessionJudge] = {}
    counted, seen = Counted([], []), set[int]()
    for transcript, (written, _) in zip(family.transcripts, family.stamps, strict=True):
        judge = judges.get(transcript.session) or SessionJudge(bench, transcript)
        judges[transcript.session], named, more = judge, list[Unread](), 0
        try:
            for unread in _replay(_acts(transcript, family), written / 1e9, judge, seen):
                judge.is_whole &= not unread.may_be_call
                more += len(named) == _MOST_NAMED
                named += [] if more else [unread]
        except OSError as error:
            judge.is_whole = counted.is_final = False
            named.append(Unread(None, f"this cannot be read: {error.strerror}"))
        counted.unread.append(named + [Unread(None, f"{more:,} more records cannot be read")] * bool(more))
    counted.days = [day for judge in judges.values() for day in judge.days()]
    return counted


def _acts(transcript: Transcript, family: Family) -> Iterator[Call | TurnEnd | Unread]:
    missing = set[str]()
    for act in _READERS[transcript.agent](transcript):
        if isinstance(act, Delegation):
            if not any(stem_of(one.path).endswith(act.subagent) for one in family.transcripts):
                missing.add(act.subagent)
        elif not (transcript.is_subagent and isinstance(act, TurnEnd)):
            yield act
    yield from (Unread(None, "the transcript of one of its subagents is gone") for _ in missing)


def _replay(
    acts: Iterable[Call | TurnEnd | Unread], written: float, judge: SessionJudge, seen: set[int]
) -> Iterator[Unread]:
    """Gives what could not be read. `seen` holds the calls of earlier files, which a fork repeats."""
    now = time.time()
    for act in acts:
        if isinstance(act, Unread):
            yield act
            continue
        if not _EARLIEST < act.at < now + SECONDS_A_DAY:
            yield Unread(None, "a record has a date that cannot be right")
            act.at = min(written, now)
        if isinstance(act, TurnEnd):
            judge.end_turn(act.at)
        elif (key := hash((act.id, act.command, act.edits))) not in seen:
            seen.add(key)
            judge.take(act)
