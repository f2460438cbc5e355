"""`judgement`: no check can decide. A judge's answer is recorded as an opinion, and cannot block."""

import json
from posixpath import basename

from govbot.builtin_checks.arguments import read_argv
from govbot.builtin_checks.base import EXCEPT, Argument, Check, CheckError, Machine, in_scope
from govbot.builtin_checks.events import Answer, Event, Outcome, Prepared, abstain, out_of_scope
from govbot.builtin_checks.run import time_allowed
from govbot.git.diffs import Change
from govbot.text import shorten

_OPINIONS: dict[str, Answer] = {"followed": "pass", "broken": "fail"}
MAX_FILES, MAX_EXCERPT = 20, 2_000


def evaluate(rule: Prepared, event: Event, machine: Machine) -> Outcome:
    changes = [change for change in event.changes if in_scope(rule, "in", change.path)]
    if not changes:
        return out_of_scope("There is no change to give an opinion on.")
    argv, seconds = read_argv(rule.arguments["judge"]), time_allowed(rule, machine, "function_seconds")
    source = basename(argv[0])
    try:
        status, output, _ = machine.run(argv, seconds, json.dumps(_packet(rule, changes)).encode())
    except CheckError as error:
        return abstain(f"{source}: {error.code}", f"The judge gave no answer. {error}")
    answer = output.strip().lower()
    if status or answer not in _OPINIONS:
        said = "unsure" if answer == "unsure" and not status else "no permitted answer"
        return abstain(f"{source}: {said}", f"The judge {source} gave no opinion: {said}.")
    says = f"In the opinion of {source}, the rule is {answer}."
    return Outcome("not_evaluated", says, code=f"opinion of {source}: {answer}", opinion=_OPINIONS[answer])


def _packet(rule: Prepared, changes: list[Change]) -> dict[str, object]:
    shown = changes[:MAX_FILES]
    return {
        "rule": {"slug": rule.slug, "text": shorten(rule.description, MAX_EXCERPT)},
        "excerpts": [{"path": one.path, "diff": (one.patch or "")[:MAX_EXCERPT]} for one in shown],
        "truncated": len(shown) < len(changes) or any(len(one.patch or "") > MAX_EXCERPT for one in shown),
        "answers": [*_OPINIONS, "unsure"],
    }


CHECK = Check(
    evaluate,
    lambda rule: ("stop", "check") if "judge" in rule.arguments else (),
    violated_when="never: only a person can say",
    arguments={
        "judge": Argument("command", "a command that gives an opinion"),
        "in": Argument("scope", "globs of the changes that it is shown"),
        "except": EXCEPT,
        "timeout": Argument("timeout", "how long it may take; 30 seconds if absent"),
    },
    not_replayed="it takes judgement",
    runs_code=True,
)
