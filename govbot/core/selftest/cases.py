"""A rule's test cases, and what each result means."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from govbot.model.checking import Answer, Outcome

Kind = Literal["must_pass", "must_fail", "stale_source", "mismatched_provenance", "uncertain", "bypass"]
Mark = Literal["ok", "false_acceptance", "false_rejection", "error", "abstention"]


class Case(Struct, frozen=True, kw_only=True):
    kind: Kind
    name: str = ""
    command: str | None = None
    message: str | None = None
    files: dict[str, str] = {}  # as they are beforehand
    ages: dict[str, str] = {}
    links: dict[str, str] = {}
    write: dict[str, str] = {}
    remove: tuple[str, ...] = ()
    rename: dict[str, str] = {}


class CaseFile(Struct, frozen=True):
    case: tuple[Case, ...] = ()


class Tried(Struct, frozen=True):
    rule: str
    case: str
    kind: Kind
    result: Answer
    mark: Mark
    says: str


def mark(kind: Kind, outcome: Outcome) -> Mark:
    answer = outcome.opinion or outcome.answer
    if answer in ("error", "not_evaluated"):
        return "error"
    if answer == "abstain":
        return "ok" if kind == "uncertain" else "abstention"
    if answer == "fail":
        return "false_rejection" if kind in ("must_pass", "uncertain") else "ok"
    return "ok" if kind == "must_pass" else "false_acceptance"


def selftest_result(tried: Sequence[Tried]) -> Outcome | None:
    """None where the cases hold but none made the rule fire, which proves nothing either way."""
    if wrong := [one for one in tried if one.mark != "ok"]:
        return Outcome("error" if wrong[0].mark == "error" else "fail", "", code=wrong[0].mark)
    return Outcome("pass", "") if any(one.result == "fail" for one in tried) else None
