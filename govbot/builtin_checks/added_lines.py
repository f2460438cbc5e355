"""`added_lines`: no added line matches a pattern."""

from govbot.builtin_checks.base import EXCEPT, TRIGGER, Argument, Check, Machine
from govbot.builtin_checks.events import Event, Finding, Outcome, Prepared, abstain, verdict
from govbot.builtin_checks.new_lines import CONTENT_UNKNOWN, new_lines


def evaluate(rule: Prepared, event: Event, machine: Machine) -> Outcome:
    pattern, trigger = rule.patterns["pattern"], rule.patterns.get("trigger")
    lines = new_lines(rule, event, machine)
    findings = [
        Finding("added", change.path, number, change) for change, number, _ in lines.matching(pattern)
    ]
    if (not findings or trigger) and (idle := lines.out_of_scope(trigger)):
        return idle
    if not findings and lines.any_unknown:
        return CONTENT_UNKNOWN
    if not findings and not pattern.source.isascii() and lines.any_undecoded:
        return abstain("not UTF-8", "A changed file is not UTF-8, so only ASCII can be looked for in it.")
    return verdict(findings, f"An added line matches {pattern.source}", "No added line matches.")


CHECK = Check(
    evaluate,
    lambda rule: ("edit", "diff"),
    violated_when="an added line matches a pattern",
    arguments={
        "pattern": Argument("pattern", "searched for in each added line", "required"),
        "in": Argument("scope", "globs of the files to look in; all if absent"),
        "except": EXCEPT,
        "trigger": TRIGGER,
    },
    reads_lines=True,
)
