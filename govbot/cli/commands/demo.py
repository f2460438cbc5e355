"""`govbot demo`."""

import os
from pathlib import Path
from tempfile import mkdtemp
from typing import Annotated

import typer
from msgspec.structs import replace

from govbot.bot.cycle import cycle_here
from govbot.cli.commands.tui import has_terminal, open_dashboard
from govbot.cli.options import AsJson
from govbot.cli.output import print_json, say, say_painted
from govbot.cli.reviews import print_outcome
from govbot.cli.statuses import status_lines
from govbot.dates import today
from govbot.demo import make_sample
from govbot.lifecycle.tracking import track_work_tree
from govbot.reviews.applying import review
from govbot.store.opening import open_store
from govbot.work_tree import WorkTree


def command(
    folder: Annotated[
        Path | None, typer.Argument(help="Where to make it; a temporary folder by default.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a sample repository with four months of runs, and show what govbot proposes for it.

    It needs no token and no network. Example: `govbot demo`
    """

    os.environ.pop("GOVBOT_DATABASE_URL", None)  # made-up runs must never reach a real store
    folder, day = (folder or Path(mkdtemp(prefix="govbot-demo-"))).resolve(), today()
    make_sample(folder, day)
    work_tree = WorkTree(folder)
    outcome, _ = cycle_here(work_tree, review, day, dry_run=False)
    with open_store(work_tree) as store:
        statuses = track_work_tree(store, work_tree, day).statuses
    if as_json:
        print_json({"folder": str(folder), "as_of": day, "rules": statuses, "reviews": outcome.reviews})
        return
    say_painted(status_lines(work_tree.name, statuses, day, name_repos=False))
    say()
    # One review in full shows what they are like; `govbot review --dry-run` there prints the rest.
    print_outcome(replace(outcome, reviews=outcome.reviews[:1]))
    print_outcome(replace(outcome, reviews=outcome.reviews[1:]), in_full=False)
    say("\nWith no forge, those reviews are local branches. On GitHub or Gitea they are pull requests.")
    if has_terminal():
        typer.prompt("\nPress Enter for the dashboard, which q leaves", "", show_default=False)
        open_dashboard(work_tree)
    say(f"The sample repository is {folder}", bold=True)
    say("Try there: govbot show forbidden/no-raw-sql, govbot review --dry-run, govbot prune --dry-run")
