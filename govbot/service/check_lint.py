"""Linting each rule's check against the repository."""

from govbot.model.errors import Problem
from govbot.model.rule import RuleSet
from govbot.service.project import Project


def lint_checks(project: Project, rules: RuleSet) -> list[Problem]:
    fix = "Add `reported_as`, such as ruff:F401."
    return [
        Problem(place.path, place.line, f"{rule.slug} does not say which tool reports it", fix, "warning")
        for rule in rules.rules
        if rule.check == "external" and not rule.reported_as and (place := rules.places[rule.slug])
    ]
