"""Enough English to tell whether a vague word decides an action, or only stands near it."""

from collections.abc import Sequence
from itertools import takewhile

from govbot.instructions.audit.vocabulary import Action, Vague

Words = Sequence[str]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BREAKS = _words(", ; : ( ) | → —")
_CONDITIONS = _words("if when whenever unless once until where provided while after")
_RELATIVES = _words("that which who whose")
_NEW_THOUGHT = _words("and then so because since instead rather using via like but")
_MODALS = _words("may can must should will shall cannot can't shouldn't mustn't won't don't do never")
_BEFORE_VERB = _BREAKS | _MODALS | _words("and or then but you")
_ADVERBS = _words("not only always just auto please also first ever force x")
_BEFORE_TO = _words("ok okay fine free allowed need needs have has permitted acceptable safe sure")
_BEFORE_GERUND = _words("before without avoid consider by")
_DEMANDS = _words("need needs require requires required get obtain seek request ask without for await")
_REQUIRES = _words("need needs require requires")
_BE = _words("be is are get gets")
_LINKS = _BE | _words("it's they're looks look seems seem appears feels")
_ALLOWS = _words("may can could should must cannot can't shouldn't don't do never")
_DETERMINERS = _words("a an any all the only very really")
_ARTICLES = _words("a an any anything something each every")
_AIMS = _words("iteration iterations feedback results builds performance throughput latency speed startup")
_REACH = 7  # words between an action and a judgement on what it acts on


def is_ordered(words: Words, at: range, action: Action) -> bool:
    """Whether the action is told, allowed or forbidden, as in "you may merge" but not "a merge"."""
    before = [word for word in words[: at.start] if not _is_adverb(word)]
    previous, earlier = [*reversed(before[-2:]), ":", ":"][:2]
    if action.form == "noun":
        return not _DEMANDS.isdisjoint(_clause_before(words, at.start)[-4:])
    if action.form == "move":
        return True
    if action.form == "ing":
        return previous in _BEFORE_GERUND
    if previous == "be":
        return action.form != "s"
    if action.form != "plain" or words[at.stop : at.stop + 1] == [":"]:
        return False
    return previous in _BEFORE_VERB or (previous == "to" and earlier in _BEFORE_TO)


def decides(words: Words, vague_at: range, vague: Vague, action_at: range, action: Action) -> bool:
    if vague_at.start in action_at:
        return False
    first, last = sorted((vague_at, action_at), key=lambda place: place.start)
    between = words[first.stop : last.start]
    if ";" in between or _is_label(words, vague_at):
        return False
    before = _clause_before(words, vague_at.start)
    after_action = action_at.start < vague_at.start
    if not _CONDITIONS.isdisjoint(before) or _opens_a_list(words, vague_at.start):
        return not _CONDITIONS.isdisjoint(between) if after_action else not _BREAKS.isdisjoint(between)
    if after_action:
        return _picks_out(between, vague)
    if before[:1] == ["for"]:
        return _names_cases(before, _clause_after(words, vague_at.stop), vague)
    is_subject = len(before) <= 3 and _BREAKS.isdisjoint(between) and len(between) <= _REACH
    if action.form == "noun":
        return is_subject and not _REQUIRES.isdisjoint(between)
    return is_subject and ("be" in between or _is_allowed(before, between, action))


def _names_cases(before: Words, after: Words, vague: Vague) -> bool:
    """As in "For trivial changes, push directly", but not "For fast iteration, …", which gives an aim."""
    if not _AIMS.isdisjoint(after[:2]):
        return False
    is_counted = not _ARTICLES.isdisjoint(before) or any(word.endswith("s") for word in after[:3])
    return is_counted or not vague.only_tested


def _is_allowed(before: Words, between: Words, action: Action) -> bool:
    """As in "Small fixes can skip review", but not "Large files can corrupt it, and skip the cache"."""
    if not between or not _DETERMINERS.issuperset(before) or "then" in between or "you" in between:
        return False
    if action.form == "move":
        return True
    verbs = [word for word in between if not _is_adverb(word)]
    return len(verbs) > 1 and verbs[-1] in _ALLOWS


def _picks_out(between: Words, vague: Vague) -> bool:
    """As in "delete stale branches" and "close issues that are similar", but not "push and be brief"."""
    if len(between) > _REACH or not (_BREAKS | _NEW_THOUGHT).isdisjoint(between):
        return False
    if not _RELATIVES.isdisjoint(between):
        return True
    if "to" in between or not _LINKS.isdisjoint(between):
        return False
    return not vague.only_tested


def _is_adverb(word: str) -> bool:
    return word in _ADVERBS or word.endswith("ly")


def _is_label(words: Words, at: range) -> bool:
    """As in "Important: never push"."""
    return words[at.stop : at.stop + 1] == [":"] and not _clause_before(words, at.start)


def _opens_a_list(words: Words, at: int) -> bool:
    """Whether this follows a lead-in such as "Escalate when:"."""
    return any(word in _CONDITIONS and words[n + 1] == ":" for n, word in enumerate(words[:at]))


def _clause_before(words: Words, at: int) -> list[str]:
    return list(takewhile(lambda word: word not in _BREAKS, reversed(words[:at])))[::-1]


def _clause_after(words: Words, at: int) -> list[str]:
    return list(takewhile(lambda word: word not in _BREAKS, words[at:]))
