"""A day of a session, added up as the hooks' receipts are: a rule has its worst result in any call."""

import re

from msgspec import Struct

from govbot.builtin_checks.events import Answer
from govbot.checker.backtest import Hit

# A pass says that nothing in the rule's scope broke it, so whatever could not be judged outranks one.
_BY_WEIGHT: tuple[Answer, ...] = ("not_applicable", "pass", "not_evaluated", "fail")
_MODEL = re.compile(r"\w[\w.:/@\[\]-]{0,79}")  # it is published, so it must be only a name


class SessionDay(Struct, array_like=True):
    """Without its `hits`, this is all that is kept of a transcript."""

    agent: str
    session: str  # a digest
    at: float = 0  # of its last violation, or else of its last call
    model: str = ""
    answers: dict[str, Answer] = {}
    violations: dict[str, int] = {}
    hits: list[Hit] = []

    def note_call(self, at: float, model: str) -> None:
        if model != self.model and _MODEL.fullmatch(model):
            self.model = model
        if at > self.at and not self.violations:
            self.at = at

    def note_answer(self, slug: str, answer: Answer) -> None:
        if answer != (so_far := self.answers.get(slug, "not_applicable")):
            known = answer if answer in _BY_WEIGHT else "not_evaluated"
            self.answers[slug] = max(so_far, known, key=_BY_WEIGHT.index)

    def note_violations(self, slug: str, count: int, at: float) -> None:
        self.at = max(self.at, at) if self.violations else at
        self.answers[slug] = "fail"
        self.violations[slug] = max(count, self.violations.get(slug, 0))
