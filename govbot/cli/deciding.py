"""What `keep`, `lower`, `delete` and `restore` share."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from govbot.cli.options import slugs_for
from govbot.cli.output import note, print_diff, print_json, say
from govbot.dates import today
from govbot.lifecycle.editing import Request, commit_command, draft_decisions, write_draft
from govbot.reviews.sending import send_decisions
from govbot.rules.history import Action
from govbot.rules.rule import Severity
from govbot.store.opening import open_store
from govbot.work_tree import WorkTree

Slugs = Annotated[
    list[str], typer.Argument(metavar="SLUG", help="The rule, or several.", autocompletion=slugs_for)
]
Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why. Without one, the evidence is recorded.")]
AsPull = Annotated[bool, typer.Option("--pr", help="Send it as a pull request; leave the work tree alone.")]


def decide(
    action: Action,
    slugs: list[str],
    reason: str,
    as_of: date | None,
    dry_run: bool,
    as_pull: bool,
    as_json: bool,
    to: Severity | None = "info",
) -> None:
    work_tree, sent = WorkTree(), None
    work_tree.files_with_rules()
    with open_store(work_tree) as store:
        requests = [Request(slug, action, reason, to) for slug in slugs]
        draft = draft_decisions(store, work_tree, requests, as_of or today())
        if as_pull and not dry_run:
            sent = send_decisions(store, work_tree, draft.decisions)
    if not dry_run and not as_pull:
        write_draft(work_tree, draft)
    for caution in draft.cautions:
        note(caution)
    if as_json:
        print_json({"decisions": draft.decisions, "diff": draft.diff, "written": not dry_run, "sent": sent})
        return
    print_diff(draft.diff)
    if sent:
        say(f"\nSent as {sent}")
    elif not dry_run and work_tree.git:
        say(f"\nCommit it with its record:\n  {commit_command(work_tree, draft.edits, Path.cwd())}")
