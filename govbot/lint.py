"""Linting the work tree's rules, policies and prompts."""

from collections.abc import Iterable, Mapping
from datetime import date

from govbot.dates import today
from govbot.errors import Problem
from govbot.instructions.audit.auditing import load_lexicon
from govbot.instructions.lint import lint_instructions
from govbot.instructions.loading import values_of
from govbot.instructions.prompt_values import lint_prompt, prompt_texts
from govbot.instructions.withholding import Editor
from govbot.lifecycle.status import Status
from govbot.lifecycle.tracking import track_work_tree
from govbot.policies.prompts import references
from govbot.rules.changes import apply_changes
from govbot.rules.compile import parse_rule_files
from govbot.rules.edit import Changes
from govbot.rules.lint import is_set, lint_rules, misspellings
from govbot.rules.lint_checks import lint_checks, lint_rule_files
from govbot.rules.pinned import lint_policies
from govbot.rules.records import Records
from govbot.settings.keys import Settings
from govbot.settings.layout import Files
from govbot.store.database import Store
from govbot.work_tree import WorkTree


def lint(store: Store, work_tree: WorkTree, as_of: date) -> list[Problem]:
    files = work_tree.files_with_rules()
    tracking = track_work_tree(store, work_tree, as_of, files)
    unowned = {status.slug for status in tracking.statuses if not status.owner}
    problems = lint_rules(files, tracking.records.rules, unowned, work_tree.settings, max(as_of, today()))
    problems += _lint_values(work_tree, tracking.records)
    problems += lint_instructions(tracking.records)
    problems += lint_checks(tracking.records.rules, files, tracking.records.idle_globs, work_tree.settings)
    problems += lint_rule_files(tracking.records.rules, work_tree.read)
    return sorted(problems, key=lambda problem: (problem.path, problem.line or 0))


def _lint_values(work_tree: WorkTree, records: Records) -> list[Problem]:
    prompts = prompt_texts(work_tree.tree(), work_tree.settings)
    problems = lint_policies(records, {one.name for text in prompts.values() for one in references(text)})
    suggested = load_lexicon(work_tree).consequences if prompts else ()
    for path, text in prompts.items():
        problems += lint_prompt(path, text, records.rules.policies, suggested)
    return problems


def write_defaults(store: Store, work_tree: WorkTree, as_of: date) -> list[str]:
    """Write down what govbot assumed and each pinned value, and name the files changed."""
    files = work_tree.files_with_rules()
    tracking = track_work_tree(store, work_tree, as_of, files)
    if tracking.records.rules.faults:
        return []
    edits = apply_changes(
        files, assumed_defaults(files, tracking.statuses, work_tree.settings), work_tree.settings
    )
    records = tracking.records
    editor = Editor(records.statements, values_of(records), work_tree.read, lambda _: b"")
    for tracked in tracking.tracked_rules:
        if tracked.statement and tracked.statement.has_wrong_value:
            editor.refill(tracked.life)
    edits |= editor.edits
    work_tree.write(edits)
    return list(edits)


def assumed_defaults(files: Files, statuses: Iterable[Status], settings: Settings) -> dict[str, Changes]:
    """For each rule, the fields it leaves out and the values that govbot goes by."""
    by_slug = {status.slug: status for status in statuses}
    edits: dict[str, Changes] = {}
    for parsed in parse_rule_files(files, settings).values():
        for section in parsed.sections:
            status = by_slug[section.rule.slug]
            assumed: Mapping[str, object] = {
                "severity": status.severity,
                "owner": status.owner,
                "created_at": status.created_at,
                "expires_at": status.expires_at,
            }
            meant = misspellings(section).values()  # a default would bury what its author wrote
            lacking = (name for name in assumed if not is_set(section, name) and name not in meant)
            if missing := {name: str(assumed[name]) for name in lacking if assumed[name]}:
                edits[status.slug] = missing
    return edits
