"""The edits to rule and instruction files that decisions stand for."""

import getpass
import os
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from govbot.errors import BadInput
from govbot.git.command import Git
from govbot.git.remote import deepen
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
from govbot.lifecycle.status import TrackedRule
from govbot.lifecycle.tracking import Tracking, replay_default_branch, track_work_tree
from govbot.rules.changes import Edits, diff
from govbot.rules.compile import refuse_faults
from govbot.rules.history import WEAKENING, Action, RuleDecision, read_trailers
from govbot.rules.loading import editable_files
from govbot.rules.records import Records
from govbot.rules.rule import Severity
from govbot.settings.layout import Files
from govbot.store.database import Store
from govbot.work_tree import WorkTree

MESSAGE_FILE = ".govbot/DECISION_MSG"


class Request(NamedTuple):
    """What a person asks for one rule. With no `action`, it is whatever govbot proposes."""

    slug: str
    action: Action | None = None
    reason: str = ""
    to: Severity | None = "info"


@dataclass(frozen=True)
class Draft:
    """Decisions and the edits they stand for, to be looked at before anything is written."""

    decisions: list[RuleDecision]
    before: Files
    edits: Edits
    cautions: list[str]

    @property
    def diff(self) -> str:
        return diff(self.before, self.edits)


def commit_command(work_tree: WorkTree, edited: Collection[str], folder: Path) -> str:
    """What commits the decisions with their record, and nothing else of the work tree."""
    tracked = set(work_tree.tracked() or ())
    spelled = {path: os.path.relpath(work_tree.root / path, folder) for path in (MESSAGE_FILE, *edited)}
    new = [spelled[path] for path in edited if path not in tracked and (work_tree.root / path).exists()]
    known = [name for path, name in spelled.items() if path in tracked or (work_tree.root / path).exists()]
    return f"git add {shlex.join(new)} && " * bool(new) + f"git commit -F {shlex.join(known)}"


def draft_decisions(store: Store, work_tree: WorkTree, requests: Sequence[Request], day: date) -> Draft:
    if work_tree.git:
        deepen(work_tree.git)
        replay_default_branch(store, work_tree, work_tree.git)
    files = {**work_tree.files_with_rules(), **work_tree.cases()}
    tracking = track_work_tree(store, work_tree, day, files)
    refuse_faults(tracking.records.rules)
    person = (work_tree.git.user() if work_tree.git else "") or getpass.getuser()
    answers = (decision_for(tracking, request, person) for request in requests)
    decided = {decision.slug: (decision, tracked) for decision, tracked in answers}
    decisions = [decision for decision, _ in decided.values()]
    tracked_rules = {slug: tracked for slug, (_, tracked) in decided.items()}
    cautions = [caution for pair in decided.values() for caution in _cautions(*pair)]
    cautions += tracking.doubts if any(one.action in WEAKENING for one in decisions) else ()
    before, edits = edits_for(
        decisions, tracked_rules, tracking.records, files, work_tree.read, work_tree.git
    )
    return Draft(decisions, before, edits, list(dict.fromkeys(cautions)))


def decision_for(tracking: Tracking, request: Request, person: str) -> tuple[RuleDecision, TrackedRule]:
    """The decision that a request stands for, and its rule. Raises `BadInput` if it cannot be made."""
    tracked = tracking.find(request.slug, deleted_too=request.action == "restore")
    slug, action = tracked.rule.slug, request.action or tracked.status.proposal
    if not action:
        raise BadInput(f"{slug}: It is not due, so there is no proposal to accept.")
    # A person's own keep needs a reason. Accepting govbot's is like merging its review, which needs none.
    is_accepted_keep = action == "keep" and not request.action and not request.reason.strip()
    by = "" if is_accepted_keep else person
    try:
        return decide(tracked, action, tracking.as_of, request.reason, by, request.to), tracked
    except BadInput as refusal:
        raise BadInput(f"{slug}: {refusal}") from None


def _cautions(decision: RuleDecision, tracked: TrackedRule) -> Iterator[str]:
    status, statement = tracked.status, tracked.statement
    if goes_beyond_evidence(decision, status):
        yield f"The evidence does not support this. {decision.slug}: {status.reason}"
    if decision.relapsed and decision.action in ("keep", "lower"):
        untold = ", and agents are still not told the rule" * bool(status.withheld_since)
        yield (
            f"{decision.slug} was broken on {status.last_fired}, after it was lowered. This decision "
            f"clears the `relapsed` flag, but the rule stays lowered{untold}. "
            "To undo the lowering, restore the rule instead."
        )
    if decision.action == "delete":
        yield "Nothing checks a deleted rule, so you will not know if agents break it."
    if statement and statement.is_echoed and decision.action in WEAKENING:
        yield str(statement.obstacle)
    if statement and statement.generated and (decision.action != "keep" or decision.renames):
        yield f"Run the tool that writes {', '.join(statement.generated)}, or agents will not see the change."


def edits_for(
    decisions: Sequence[RuleDecision],
    tracked_rules: Mapping[str, TrackedRule],
    records: Records,
    files: Files,
    read: Callable[[str], bytes | None],
    git: Git | None,
) -> tuple[Files, Edits]:
    """The files before these decisions, and the edits to them. `read` gives an instruction file."""
    settings, pairs = records.settings, [(decision, tracked_rules[decision.slug]) for decision in decisions]
    returned: dict[str, bytes] = {}
    for life in (tracked.life for _, tracked in pairs):
        if life.deleted and git:
            deletion = life.decisions[-1].commit
            old = editable_files(git, f"{deletion}^" if deletion else "HEAD", settings)
            returned |= bring_back({**files, **returned}, old, life, settings)
    editor = Editor(records.statements, values_of(records), read, git.blob if git else lambda _: b"")
    outdated = [(decision, tracked.outdated) for decision, tracked in pairs if tracked.outdated]
    editor.correct(one for decision, its in outdated if decision.renames for one in its.renamed)
    editor.withhold(
        [tracked.life for decision, tracked in pairs if takes_words_out(decision, tracked)],
        [place for decision, its in outdated if decision.copies for place in its.copies],
    )
    for decision, tracked in pairs:
        if puts_words_back(decision, tracked):
            editor.restore(tracked.life)
    entries = apply_decisions({**files, **returned}, decisions, settings)
    return {**files, **editor.before}, {**editor.edits, **returned, **entries}


def write_draft(work_tree: WorkTree, draft: Draft) -> None:
    """Edit the work tree, and leave a commit message that holds the record of every uncommitted decision."""
    if any(work_tree.read(path) != draft.before.get(path) for path in draft.edits):
        raise BadInput("The files changed after this preview, so nothing was written. Decide again.")
    work_tree.state_folder()
    decisions = {decision.slug: decision for decision in (*_uncommitted(work_tree), *draft.decisions)}
    work_tree.write({**draft.edits, MESSAGE_FILE: commit_message(list(decisions.values())).encode()})


def _uncommitted(work_tree: WorkTree) -> list[RuleDecision]:
    layout = work_tree.layout
    paths = (layout.rule_file, f"{layout.stem}.*{layout.ending}")
    is_clean = not work_tree.git or work_tree.git.answer("diff", "--quiet", "HEAD", "--", *paths) is not None
    return [] if is_clean else read_trailers((work_tree.read(MESSAGE_FILE) or b"").decode(errors="replace"))
