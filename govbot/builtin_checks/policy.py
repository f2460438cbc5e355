"""`policy`: the decisions that a model declared are the ones that a pinned policy gives."""

from govbot.builtin_checks.base import Argument, Check, Machine, turn_phase_and_check
from govbot.builtin_checks.events import Event, Finding, Outcome, Prepared, abstain, out_of_scope
from govbot.policies.verify import verify
from govbot.text import decode, plural


def evaluate(rule: Prepared, event: Event, machine: Machine) -> Outcome:
    path, policy = rule.arguments["decisions"], machine.policy(rule.arguments["policy"])
    found = verify(policy, decode(machine.read(path) or b"").split("\n"), path)
    if wrong := found.mismatched + found.stale + found.wrong_record:
        errors = (p for p in found.problems if p.level == "error" and not p.cause.startswith("abstained"))
        named = [Finding(problem.cause, path, problem.line or 0) for problem in errors]
        unnamed = [Finding("does not verify", path)] * (wrong - len(named))
        return Outcome("fail", f"A declared decision does not follow {policy.name}.", (*named, *unnamed))
    if found.problems:
        first = found.problems[0]
        return abstain(f"{path}:{first.line}", f"A decision cannot be verified. {first}")
    if not found.checked:
        return out_of_scope(f"No decision is declared in {path}.")
    return Outcome("pass", f"{plural(found.checked, 'decision')} verified against {policy.name}.")


CHECK = Check(
    evaluate,
    turn_phase_and_check,
    violated_when="a declared decision does not follow its policy",
    arguments={
        "policy": Argument("policy", "the policy's name", "required"),
        "decisions": Argument("path", "a file as `govbot policy verify` reads it", "required"),
    },
)
