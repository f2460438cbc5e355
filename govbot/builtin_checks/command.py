"""`command`: no simple command of an agent's shell line is one that the rule names."""

import re

from govbot.builtin_checks import events
from govbot.builtin_checks.base import Argument, Check, Machine
from govbot.builtin_checks.events import Event, Finding, Outcome, Prepared, abstain, out_of_scope, verdict
from govbot.builtin_checks.shell.programs import Words, simple_commands
lazy from govbot.builtin_checks.shell.structure import excuses, runs


def evaluate(rule: Prepared, event: Event, machine: Machine) -> Outcome:
    if not event.commands:
        return out_of_scope("No command was run.")
    is_triggered = "trigger" not in rule.patterns or any(
        _is_among(rule, "trigger", "", spellings)
        for command in event.commands
        for spellings in simple_commands(command.line, command.is_powershell)[0]
    )
    findings = matching(rule, event) if is_triggered else []
    if not findings and (unsure := unreadable(event)):
        return unsure
    if not is_triggered:
        return out_of_scope("No command matches `trigger`.")
    return verdict(findings, "The rule forbids this command.", "No command matches.")


def matching(rule: Prepared, event: Event) -> list[Finding]:
    return [
        Finding(" ".join(spellings[0]), target=command)
        for command in event.commands
        for spellings in simple_commands(command.line, command.is_powershell)[0]
        if _is_among(rule, "pattern", "commands", spellings)
        and not _is_among(rule, "unless", "allow", spellings)
    ]


def _is_among(rule: Prepared, pattern: str, commands: str, spellings: tuple[Words, ...]) -> bool:
    if commands in rule.lists:
        items = rule.lists[commands]
        if excuses(items, spellings) if commands == "allow" else any(runs(one, spellings) for one in items):
            return True
    return pattern in rule.patterns and any(
        _starts_outside_quotes(rule.patterns[pattern], one) for one in spellings
    )


def unreadable(event: Event) -> Outcome | None:
    for command in event.commands:
        if doubt := simple_commands(command.line, command.is_powershell)[1]:
            return abstain("unreadable shell line", f"The shell line cannot be read: {doubt}. Simplify it.")
    return None


def _starts_outside_quotes(pattern: events.Pattern, words: Words) -> bool:
    """A word with a space in it was quoted. A match may run into it, but not begin there."""
    text = " ".join(words)
    if not pattern.may_match(text):
        return False
    search, end = re.compile(pattern.source, re.DOTALL).search, 0
    match = search(text)
    for word in words:
        start, end = end, end + len(word) + 1
        if match and match.start() < end:
            is_program = not start and "=" not in word
            if len(word.split()) < 2 or is_program or match.start() == end - 1:
                return True
            match = search(text, end - 1)
    return match is not None


EXCUSES = {
    "allow": Argument("commands", "commands, written as in `commands`, that are excused"),
    "unless": Argument("pattern", "a pattern, read as `pattern` is, that excuses that same command"),
}
CHECK = Check(
    evaluate,
    lambda rule: ("command",),
    violated_when="an agent runs a matching command",
    arguments={
        "commands": Argument("commands", "the commands as you would type them, such as `rm -rf`", "one of"),
        "pattern": Argument(
            "pattern",
            "searched for in each command's words, joined by single spaces; it cannot start inside quotes",
            "one of",
        ),
        **EXCUSES,
        "trigger": Argument("pattern", "a pattern; the rule is in scope only where a command matches it"),
    },
    not_replayed="git does not record commands",
)
