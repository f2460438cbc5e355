"""`fresh_file`: a state file is there, and was written lately."""

from govbot.builtin_checks.arguments import read_seconds
from govbot.builtin_checks.base import Argument, Check, Machine, turn_phase
from govbot.builtin_checks.events import Event, Finding, Outcome, Prepared, abstain

_CLOCK_DRIFT = 300  # seconds


def evaluate(rule: Prepared, event: Event, machine: Machine) -> Outcome:
    path, max_age = rule.arguments["path"], rule.arguments.get("max_age")
    modified = machine.modified(path)
    if modified is None:
        return Outcome("fail", "The state file is missing.", (Finding("missing", path),))
    if not max_age:
        return Outcome("pass", f"{path} is there.")
    if modified > machine.now + _CLOCK_DRIFT:
        return abstain("dated in the future", f"{path} is dated in the future, so its age is unknown.")
    if machine.now - modified > read_seconds(max_age):
        return Outcome("fail", "The state file is old.", (Finding(f"older than {max_age}", path),))
    return Outcome("pass", f"{path} was written within {max_age}.")


CHECK = Check(
    evaluate,
    turn_phase,
    violated_when="a state file is missing or old",
    arguments={
        "path": Argument("path", "the file, from the root", "required"),
        "max_age": Argument("age", "such as `90s`, `10m`, `24h` or `7d`; any age if absent"),
    },
)
