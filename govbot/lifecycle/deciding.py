"""A person's keep, lower, delete or restore, made in the work tree."""

import getpass
import os
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from govbot.errors import BadInput
from govbot.git.command import Git
from govbot.instructions.loading import values_of
from govbot.instructions.withholding import Editor
from govbot.lifecycle.decisions import (
    apply_decisions,
    bring_back,
    commit_message,
    decide,
    goes_beyond_evidence,
    puts_words_back,
    takes_words_out,
)
from govbot.lifecycle.status import Standing
from govbot.lifecycle.tracking import assess_work_tree
from govbot.rules.changes import Edits, diff
from govbot.rules.compile import refuse_faults
from govbot.rules.history import WEAKENING, Action, Decision, read_records
from govbot.rules.loading import editable_files
from govbot.rules.records import Ledger
from govbot.rules.rule import Severity
from govbot.settings.layout import Files
from govbot.store.database import Store
from govbot.work_tree import Project

MESSAGE_FILE = ".govbot/DECISION_MSG"


@dataclass(frozen=True)
class Draft:
    """Decisions and the edits they stand for, to be looked at before anything is written."""

    decisions: list[Decision]
    before: Files
    edits: Edits
    cautions: list[str]

    @property
    def diff(self) -> str:
        return diff(self.before, self.edits)


def commit_command(project: Project, edited: Collection[str], folder: Path) -> str:
    """What commits the decisions with their record, and nothing else of the work tree."""
    tracked = set(project.tracked() or ())
    spelled = {path: os.path.relpath(project.root / path, folder) for path in (MESSAGE_FILE, *edited)}
    new = [spelled[path] for path in edited if path not in tracked and (project.root / path).exists()]
    known = [name for path, name in spelled.items() if path in tracked or (project.root / path).exists()]
    return f"git add {shlex.join(new)} && " * bool(new) + f"git commit -F {shlex.join(known)}"


def draft_decisions(
    store: Store,
    project: Project,
    slugs: Sequence[str],
    action: Action,
    reason: str,
    day: date,
    to: Severity | None = "info",
) -> Draft:
    files = {**project.files_with_rules(), **project.cases()}
    assessment = assess_work_tree(store, project, day, files)
    refuse_faults(assessment.ledger.rules)
    found = (assessment.find(slug, deleted_too=action == "restore") for slug in slugs)
    standings = {standing.rule.slug: standing for standing in found}
    person = (project.git.user() if project.git else "") or getpass.getuser()
    decisions = []
    for slug, standing in standings.items():
        try:
            decisions.append(decide(standing, action, day, reason, person, to))
        except BadInput as refusal:
            raise BadInput(f"{slug}: {refusal}") from None

    cautions = [
        caution for decision in decisions for caution in _cautions(decision, standings[decision.slug])
    ]
    cautions += assessment.doubts if action in WEAKENING else ()
    before, edits = edits_for(decisions, standings, assessment.ledger, files, project.read, project.git)
    return Draft(decisions, before, edits, list(dict.fromkeys(cautions)))


def _cautions(decision: Decision, standing: Standing) -> Iterator[str]:
    status, statement = standing.status, standing.statement
    if goes_beyond_evidence(decision, status):
        yield f"The evidence does not call for this. {decision.slug}: {status.reason}"
    if decision.action == "delete":
        yield "Nothing will measure a deleted rule, so a relapse will go unseen."
    if statement and statement.generated and decision.action != "keep":
        yield f"Run the tool that writes {', '.join(statement.generated)}, or agents will not see the change."


def edits_for(
    decisions: Sequence[Decision],
    standings: Mapping[str, Standing],
    ledger: Ledger,
    files: Files,
    read: Callable[[str], bytes | None],
    git: Git | None,
) -> tuple[Files, Edits]:
    """The files before these decisions, and the edits to them. `read` gives an instruction file."""
    settings, pairs = ledger.settings, [(decision, standings[decision.slug]) for decision in decisions]
    returned: dict[str, bytes] = {}
    for life in (standing.life for _, standing in pairs):
        if life.deleted and git:
            deletion = life.decisions[-1].commit
            old = editable_files(git, f"{deletion}^" if deletion else "HEAD", settings)
            returned |= bring_back({**files, **returned}, old, life, settings)
    editor = Editor(ledger.statements, values_of(ledger), read, git.blob if git else lambda _: b"")
    editor.withhold(standing.life for decision, standing in pairs if takes_words_out(decision, standing))
    for decision, standing in pairs:
        if puts_words_back(decision, standing):
            editor.restore(standing.life)
    entries = apply_decisions({**files, **returned}, decisions, settings)
    return {**files, **editor.before}, {**editor.edits, **returned, **entries}


def write_draft(project: Project, draft: Draft) -> None:
    """Edit the work tree, and leave a commit message that holds the record of every uncommitted decision."""
    if any(project.read(path) != draft.before.get(path) for path in draft.edits):
        raise BadInput("The rules changed after this was drafted, so nothing was written. Decide again.")
    project.state_folder()
    decisions = {decision.slug: decision for decision in (*_uncommitted(project), *draft.decisions)}
    project.write({**draft.edits, MESSAGE_FILE: commit_message(list(decisions.values())).encode()})


def _uncommitted(project: Project) -> list[Decision]:
    layout = project.layout
    paths = (layout.rule_file, f"{layout.stem}.*{layout.ending}")
    is_clean = not project.git or project.git.answer("diff", "--quiet", "HEAD", "--", *paths) is not None
    return [] if is_clean else read_records((project.read(MESSAGE_FILE) or b"").decode(errors="replace"))
