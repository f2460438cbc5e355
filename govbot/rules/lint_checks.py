"""Linting each rule's check against the repository."""

import re
from collections.abc import Callable, Iterator, Sequence

from govbot.builtin_checks import find_check
from govbot.builtin_checks.arguments import read_argv, read_globs, read_path, read_pattern, read_seconds
from govbot.builtin_checks.base import Check, matches
from govbot.builtin_checks.function import function_files, read_occasions
from govbot.errors import Level, Problem, Unreadable
from govbot.rules.rule import Rule, RuleSet
from govbot.rules.values import BUILT_IN_CHECKS
from govbot.settings.keys import Settings
from govbot.settings.layout import Files, Layout
from govbot.text import did_you_mean

PATTERN_ARGUMENTS = ("pattern", "unless", "require", "forbid")
PATH_ARGUMENTS = ("path", "log", "state", "notes", "manifest", "decisions")
_READERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(PATH_ARGUMENTS, read_path),
    **dict.fromkeys(("timeout", "max_age"), read_seconds),
    **dict.fromkeys(("run", "judge"), read_argv),
}
_FUNCTION_READERS: dict[str, Callable[[str], object]] = {"timeout": read_seconds, "on": read_occasions}
_UNRESOLVED = re.compile(r"\$\{[\w-]+(?:\.[\w-]+)+\}")


def check_of(rule: Rule) -> Check:
    return find_check(rule.check if rule.check in BUILT_IN_CHECKS else "function")


def argument_faults(rule: Rule) -> Iterator[Unreadable]:
    """Why the rule's check cannot run as it is written."""
    check = check_of(rule)
    see = f"See docs/checks/{rule.check}.md in govbot's manual."
    for name in check.required:
        if not rule.arguments.get(name):
            yield Unreadable(f"the check {rule.check} needs `{name}`", f"Add a line `- {name}: …`.")
    if check.any_of and not any(map(rule.arguments.get, check.any_of)):
        yield Unreadable(f"the check {rule.check} needs `{'` or `'.join(check.any_of)}`", see)
    built_in = rule.check in BUILT_IN_CHECKS
    readers = _READERS | dict.fromkeys(PATTERN_ARGUMENTS, read_pattern) if built_in else _FUNCTION_READERS
    for name, value in rule.arguments.items():
        try:
            if missing := _UNRESOLVED.search(str(value)):
                raise Unreadable(f"reads {missing[0]}, which no policy holds", "Add it, or correct its name.")
            if isinstance(value, str):
                readers.get(name, str)(value)
            elif built_in:
                read_globs(value)
        except Unreadable as fault:
            yield Unreadable(f"`{name}` {fault.cause}", fault.fix)


def unused_arguments(rule: Rule) -> list[str]:
    check = check_of(rule)
    known = (*check.required, *check.optional, *check.any_of)
    return [name for name in rule.arguments if name not in known] if rule.check in BUILT_IN_CHECKS else []


def lint_checks(
    rules: RuleSet, files: Files, tracked: Sequence[str] | None, settings: Settings
) -> list[Problem]:
    layout = Layout(settings)
    functions = function_files({path: data for path, data in files.items() if layout.is_check_code(path)})
    problems: list[Problem] = []
    for rule in (rule for rule in rules.rules if rule.check):
        found = list(_argument_findings(rule, rules))
        # Only a warning, since a checker other than govbot's may know the name.
        if rule.check not in BUILT_IN_CHECKS and rule.check not in functions:
            guess = did_you_mean(rule.check or "", [*BUILT_IN_CHECKS, *functions])
            fix = guess or f"`govbot check` gives an error until a file in {layout.code_folder}/ defines it."
            found.append(("warning", f" has the check {rule.check}, which govbot cannot find", fix))
        elif tracked is not None and rule.check in BUILT_IN_CHECKS and not any(argument_faults(rule)):
            found += _idle_globs(rule, tracked)
        place = rules.places[rule.slug]
        problems += (
            Problem(place.path, place.line, rule.slug + cause, fix, level) for level, cause, fix in found
        )
    return problems


def _argument_findings(rule: Rule, rules: RuleSet) -> Iterator[tuple[Level, str, str]]:
    # Compiling has already named the policy values that are missing.
    yield from (("error", f": {f.cause}", f.fix) for f in argument_faults(rule) if "${" not in f.cause)
    for name in unused_arguments(rule):
        yield "warning", f" sets `{name}`, which the check {rule.check} does not read", "Remove it."
    if rule.check == "external" and not rule.reported_as:
        yield "warning", " does not say which tool reports it", "Add `reported_as`, such as ruff:F401."
    for claim in (one for one in rule.reported_as if " (" in one and not one.startswith("junit")):
        yield "warning", f" claims {claim!r}, which no tool reports", "Move the note to the description."
    policy = rule.arguments.get("policy")
    if rule.check == "policy" and policy and policy not in rules.policies:
        fix = did_you_mean(str(policy), rules.policies) or "`govbot policy list` shows them."
        yield "error", f" names the policy {policy}, which does not exist", fix


def _idle_globs(rule: Rule, tracked: Sequence[str]) -> Iterator[tuple[Level, str, str]]:
    for name in ("in", "when"):
        for glob in rule.arguments.get(name, ()):
            read = read_globs((glob.removeprefix("!"),))
            if not any(matches(read, path) for path in tracked):
                cause = f" has `{name}: {glob}`, which matches no tracked file"
                yield "warning", cause, "Correct it, or the rule will be silent there whatever happens."
