"""A person's keep, lower, delete or restore, made in the work tree."""

import getpass
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from govbot.core.decisions import Edits, apply_decisions, commit_message, decide, diff, read_records
from govbot.core.layout import Files
from govbot.model.errors import BadInput
from govbot.model.history import Action, Decision
from govbot.model.rule import RuleSet, Severity
from govbot.service.project import Project
from govbot.service.standings import assess_work_tree
from govbot.store.database import Store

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


def refuse_faults(rules: RuleSet) -> None:
    if rules.faults:
        raise BadInput("\n".join([*map(str, rules.faults), "Nothing was changed."]))


def draft_decisions(
    store: Store,
    project: Project,
    slugs: Sequence[str],
    action: Action,
    reason: str,
    day: date,
    to: Severity = "info",
) -> Draft:
    files = dict(project.files_with_rules())
    assessment = assess_work_tree(store, project, day, files)
    refuse_faults(assessment.ledger.rules)
    standings = {standing.rule.slug: standing for standing in map(assessment.find, slugs)}
    person = (project.git.user() if project.git else "") or getpass.getuser()
    decisions = []
    for slug, standing in standings.items():
        try:
            decisions.append(decide(standing, action, day, reason, person, to))
        except BadInput as refusal:
            raise BadInput(f"{slug}: {refusal}") from None
    for cases in map(project.layout.cases_file, standings):
        if (data := project.read(cases)) is not None:
            files[cases] = data
    cautions = [
        f"The evidence does not call for this. {slug}: {standing.status.reason}"
        for slug, standing in standings.items()
        if action in ("lower", "delete") and standing.status.proposal not in (action, "delete")
    ]
    if action in ("lower", "delete"):
        cautions += assessment.doubts
    if action == "delete":
        cautions.append("Nothing will measure a deleted rule, so a relapse will go unseen.")
    return Draft(decisions, files, apply_decisions(files, decisions, project.settings), cautions)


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
