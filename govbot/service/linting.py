"""Linting the work tree's rules and policies."""

from datetime import date

from govbot.core.decisions import apply_changes
from govbot.core.instructions.lint import lint_instructions
from govbot.core.instructions.withholding import Editor
from govbot.core.policies.lint import lint_policies
from govbot.core.rulefile.lint import assumed_defaults, lint_rules
from govbot.model.errors import Problem
from govbot.service.check_lint import lint_checks
from govbot.service.instructions import values_of
from govbot.service.project import Project
from govbot.service.standings import assess_work_tree
from govbot.store.database import Store


def lint(store: Store, project: Project, as_of: date) -> list[Problem]:
    files = project.files_with_rules()
    assessment = assess_work_tree(store, project, as_of, files)
    problems = lint_rules(files, assessment.ledger.rules, assessment.statuses, project.settings)
    problems += lint_policies(assessment.ledger)
    problems += lint_instructions(assessment.ledger)
    problems += lint_checks(project, assessment.ledger.rules)
    return sorted(problems, key=lambda problem: (problem.path, problem.line or 0))


def write_defaults(store: Store, project: Project, as_of: date) -> list[str]:
    """Write down what govbot assumed and each pinned value, and name the files changed."""
    files = project.files_with_rules()
    assessment = assess_work_tree(store, project, as_of, files)
    if assessment.ledger.rules.faults:
        return []
    edits = apply_changes(
        files, assumed_defaults(files, assessment.statuses, project.settings), project.settings
    )
    ledger = assessment.ledger
    editor = Editor(ledger.statements, values_of(ledger), project.read, lambda _: b"")
    for standing in assessment.standings:
        if standing.statement and standing.statement.has_wrong_value:
            editor.refill(standing.life)
    edits |= editor.edits
    project.write(edits)
    return list(edits)
