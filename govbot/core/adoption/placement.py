"""Five questions that say where an instruction belongs, before it is written as a rule."""

from collections.abc import Callable
from typing import NamedTuple


class Placement(NamedTuple):
    name: str
    advice: str
    is_rule: bool  # whether it belongs in the rule file as it stands


class Question(NamedTuple):
    name: str
    text: str
    if_not: Placement


DETERMINISTIC = Placement("a deterministic check", "Add cases for it, and run `govbot test`.", True)
CONTRACT = Placement(
    "a versioned task contract",
    "It changes from task to task, so state it with the task. If only a value changes, pin that in a "
    "versioned policy file, and write a rule that reads it as ${policy.value}.",
    False,
)
INSTRUMENT = Placement(
    "instrument first",
    "No check can see it in time. Record it first, in a log, a state file or a report, then write the rule.",
    False,
)
JUDGED = Placement(
    "a model's or a person's judgement",
    "Its owner judges it at each review. A `judge` may add a model's opinion, which cannot block.",
    True,
)
ESCALATE = Placement(
    "escalate", "Nobody knows yet what breaking it costs, so a person decides each case.", True
)
INTENT = Placement(
    "still only an intent",
    "Find one example that follows it and one that breaks it, then write the rule.",
    False,
)

QUESTIONS = (
    Question("stable", "Is it stable: the same for every task?", CONTRACT),
    Question("observable", "Is it observable: can what it is about be seen before the act?", INSTRUMENT),
    Question("decidable", "Is it decidable: would a program always give the right yes or no?", JUDGED),
    Question(
        "known_consequence", "Is its consequence known: what should happen when it is broken?", ESCALATE
    ),
    Question("testable", "Is it testable: can you give one case that passes and one that fails?", INTENT),
)


def place(answer: Callable[[Question], bool]) -> Placement:
    """The first no settles it, so later questions are not asked."""
    return next((question.if_not for question in QUESTIONS if not answer(question)), DETERMINISTIC)
