"""Finding rules by words. A word that matches nothing is tried again with one typo forgiven."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, get_args
from weakref import WeakKeyDictionary

from govbot.lifecycle.status import Flag, Status
from govbot.tui.views.board import ON_TRIAL, Board, is_on_trial

_FORGIVEN_LENGTHS = range(4, 40)  # a shorter word is one typo away from almost anything


class _Texts(NamedTuple):
    """The distinct values that can be searched. A fleet has far fewer of these than rules."""

    slugs: set[str]
    owners: set[str]
    repos: set[str]
    flags: set[str]
    descriptions: set[str]

    def matching(self, fits: Callable[[str], object]) -> _Texts:
        return _Texts(*({text for text in texts if fits(text.lower())} for texts in self))


_TEXTS: WeakKeyDictionary[Board, _Texts] = WeakKeyDictionary()  # so that only the first letter pays for them


def search(board: Board, statuses: list[Status], query: str) -> list[Status]:
    """Those of `statuses` that match every word."""
    if not (words := query.lower().split()):
        return statuses
    texts = _TEXTS.get(board) or _TEXTS.setdefault(board, _texts_of(board))
    for word in words:
        found = texts.matching(re.compile(re.escape(word)).search)
        if not any(found) and len(word) in _FORGIVEN_LENGTHS:
            found = texts.matching(re.compile("|".join(_one_typo_away(word))).search)
        statuses = _having(board, statuses, found)
    return statuses


def _texts_of(board: Board) -> _Texts:
    repos = {status.repo for status in board.statuses}
    return _Texts(
        {status.slug for status in board.statuses},
        {status.owner for status in board.statuses if status.owner},
        repos if len(repos) > 1 else set(),  # or its name would match every rule
        {*get_args(Flag), ON_TRIAL},
        {rule.description for rule in board.here.records.rules.rules} if board.here else set(),
    )


def _having(board: Board, statuses: list[Status], found: _Texts) -> list[Status]:
    slugs, owners, repos, flags, descriptions = found
    rules = board.here.records.rules.rules if board.here else ()
    saying, wants_trials = (
        {rule.slug for rule in rules if rule.description in descriptions},
        ON_TRIAL in flags,
    )
    return [
        status
        for status in statuses
        if status.slug in slugs
        or status.owner in owners
        or status.repo in repos
        or (flags and not flags.isdisjoint(status.flags))
        or (wants_trials and is_on_trial(status))
        or (status.slug in saying and board.work_tree(status.repo))
    ]


def _one_typo_away(word: str) -> Iterator[str]:
    """Patterns for the word with a letter wrong, extra or missing, or with two letters swapped."""
    for at in range(len(word)):
        before, letter, after = word[:at], word[at], word[at + 1 :]
        yield f"{re.escape(before)}.?{re.escape(after)}"
        yield f"{re.escape(before + letter)}.{re.escape(after)}"
        yield re.escape(before + after[:1] + letter + after[1:])
