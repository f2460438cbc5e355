"""Linting each rule's check against the repository."""

from collections.abc import Iterator
from functools import cached_property

from govbot.core.checks.arguments import read_globs
from govbot.core.checks.base import matches
from govbot.core.checks.function import function_files
from govbot.core.checks.prepare import argument_faults, rulebook, unused_arguments
from govbot.core.rulefile.values import BUILT_IN_CHECKS
from govbot.core.text import did_you_mean
from govbot.git.changes import listed_files
from govbot.model.errors import Level, Problem
from govbot.model.rule import Rule, RuleSet
from govbot.service.checking.workspace import Workspace
from govbot.service.project import Project


def lint_checks(project: Project, rules: RuleSet) -> list[Problem]:
    linter = _Linter(project, rules)
    return [
        Problem(place.path, place.line, f"{rule.slug}{cause}", fix, level)
        for rule in rules.rules
        if rule.check and (place := rules.places[rule.slug])
        for level, cause, fix in linter.findings(rule)
    ]


class _Linter:
    def __init__(self, project: Project, rules: RuleSet) -> None:
        self.project = project
        self.rules = rules
        self.book = rulebook(RuleSet(), project.settings)

    @cached_property
    def tracked(self) -> list[str] | None:
        return listed_files(self.project.git, untracked_too=False) if self.project.git else None

    @cached_property
    def functions(self) -> list[str]:
        code = Workspace(self.project.root, self.book).trusted(self.book.code_folder)
        return list(function_files({path: data for path, data in code.items() if path.endswith(".py")}))

    def findings(self, rule: Rule) -> Iterator[tuple[Level, str, str]]:
        faults = list(argument_faults(rule))
        # Compiling has already named the policy values that are missing.
        yield from (("error", f": {fault.cause}", fault.fix) for fault in faults if "${" not in fault.cause)
        for name in unused_arguments(rule):
            yield "warning", f" sets `{name}`, which the check {rule.check} does not read", "Remove it."
        if rule.check == "external" and not rule.reported_as:
            yield "warning", " does not say which tool reports it", "Add `reported_as`, such as ruff:F401."
        for claim in (one for one in rule.reported_as if " (" in one and not one.startswith("junit")):
            yield "warning", f" claims {claim!r}, which no tool reports", "Move the note to the description."
        policy = rule.arguments.get("policy")
        if rule.check == "policy" and policy and policy not in self.rules.policies:
            fix = did_you_mean(str(policy), self.rules.policies) or "`govbot policy list` shows them."
            yield "error", f" names the policy {policy}, which does not exist", fix
        if rule.check not in BUILT_IN_CHECKS:
            yield from self._missing_function(rule.check or "")
        elif not faults:
            yield from self._idle_globs(rule)

    def _missing_function(self, name: str) -> Iterator[tuple[Level, str, str]]:
        """Only a warning, since a checker other than govbot's may know the name."""
        if name not in self.functions:
            guess = did_you_mean(name, [*BUILT_IN_CHECKS, *self.functions])
            fix = (
                guess or f"`govbot check` gives an error until a file in {self.book.code_folder}/ defines it."
            )
            yield "warning", f" has the check {name}, which govbot cannot find", fix

    def _idle_globs(self, rule: Rule) -> Iterator[tuple[Level, str, str]]:
        for name in ("in", "when"):
            for glob in rule.arguments.get(name, ()):
                read = read_globs((glob.removeprefix("!"),))
                if self.tracked is not None and not any(matches(read, path) for path in self.tracked):
                    cause = f" has `{name}: {glob}`, which matches no tracked file"
                    yield "warning", cause, "Correct it, or the rule will be silent there whatever happens."
