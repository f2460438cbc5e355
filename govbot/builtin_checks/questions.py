"""`questions`: each assumption in an agent's state has a source, or a note that asks about it."""

import re
from typing import Any

import msgspec

from govbot.builtin_checks.base import Argument, Check, Machine, turn_phase
from govbot.builtin_checks.events import Event, Finding, Outcome, Prepared, abstain, out_of_scope, verdict
from govbot.text import decode, shorten


class _Assumption(msgspec.Struct):
    text: str = ""
    id: str | int = ""
    source: Any = None


class _State(msgspec.Struct):
    assumptions: list[str | _Assumption]


def evaluate(rule: Prepared, event: Event, machine: Machine) -> Outcome:
    path, folder = rule.arguments["state"], rule.arguments["notes"]
    data = machine.read(path)
    if data is None:
        return out_of_scope(f"There is no {path}.")
    try:
        state = msgspec.json.decode(decode(data), type=_State)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        return abstain("unreadable state", f"{path} has no list of assumptions that can be read: {error}.")
    notes = _plain(
        " ".join(decode(machine.read(note) or b"") for note in [folder, *machine.files_in(folder)])
    )
    assumptions = (_Assumption(one) if isinstance(one, str) else one for one in state.assumptions)
    return verdict(
        (Finding(shorten(one.text or str(one.id), 80), path) for one in assumptions if _is_bare(one, notes)),
        f"An assumption has no source, and no note in {folder} quotes it.",
        "Every assumption has a source or a question note.",
    )


def _is_bare(assumption: _Assumption, notes: str) -> bool:
    source = assumption.source.strip() if isinstance(assumption.source, str) else assumption.source
    # An id that is only a number would be found in almost any note.
    names = [assumption.text, *([] if str(assumption.id).isdigit() else [str(assumption.id)])]
    return not source and not any(name.strip() and name in notes for name in map(_plain, names))


def _plain(text: str) -> str:
    words = " ".join(re.findall(r"\w+", text.casefold()))
    return f" {words} "


CHECK = Check(
    evaluate,
    turn_phase,
    violated_when="an assumption has no source and no question",
    arguments={
        "state": Argument(
            "path", 'a file such as `{"assumptions": [{"id": "A1", "text": "…", "source": "…"}]}`', "required"
        ),
        "notes": Argument("path", "a file or folder of questions", "required"),
    },
)
