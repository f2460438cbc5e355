"""`govbot demo`."""

import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import Annotated

import typer

from govbot.bot.cycle import run_cycle
from govbot.cli.commands.tui import has_terminal, open_dashboard
from govbot.cli.options import AsJson
from govbot.cli.output import paint, print_json, say_painted
from govbot.cli.statuses import PROPOSAL_COLOURS
from govbot.dates import today
from govbot.demo import finish_set_up, make_sample, read_story
from govbot.lifecycle.status import Status
from govbot.lifecycle.tracking import track_work_tree
from govbot.repository import repository_of
from govbot.store.opening import open_store
from govbot.text import plural
from govbot.work_tree import WorkTree

_TO_TRY = {
    "status": "every rule, and why",
    "show forbidden/no-jquery": "the evidence for one rule",
    "tui": "the dashboard",
    "backtest --set style.max_line_length=50": "what a new limit would do",
}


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
    finish_set_up(work_tree, day)
    with open_store(work_tree) as store:
        cycle = run_cycle(store, repository_of(work_tree), day)
        if cycle.error:
            raise cycle.error
        statuses = track_work_tree(store, work_tree, day).statuses
    reviews = cycle.outcome.reviews if cycle.outcome else []
    if as_json:
        print_json({"folder": str(folder), "as_of": day, "rules": statuses, "reviews": reviews})
        return
    say_painted([*_proposals(statuses), *_next_steps(len(reviews), folder)])
    if has_terminal():
        typer.prompt("\nPress Enter to open the dashboard. Press q to close it", "", show_default=False)
        open_dashboard(work_tree)


def _proposals(statuses: Sequence[Status]) -> Iterator[str]:
    due, lessons = [status for status in statuses if status.due], read_story().lessons
    yield paint(f"This sample shop has {len(statuses)} rules for its agents, and four months of runs.")
    yield paint(f"{len(due)} of the rules need a decision. govbot proposes:\n")
    width = max(len(status.slug) for status in due)
    for status in due:
        proposal = paint(f"{status.proposal:<7}", PROPOSAL_COLOURS.get(status.proposal or ""), bold=True)
        yield f"{proposal} {paint(f'{status.slug:<{width}}', 'cyan')}  {paint(lessons.get(status.slug, ''))}"
    yield paint("\nTo lower a rule, govbot takes its words out of AGENTS.md and keeps checking it.")


def _next_steps(reviews: int, folder: Path) -> Iterator[str]:
    yield paint(
        f"It has written {plural(reviews, 'review')}, one for each owner. Here they are git branches."
    )
    yield paint("On GitHub or Gitea they are pull requests, and only people merge them.")
    yield paint("\nTry these, or the example in any command's --help:")
    yield paint(f"  cd {shlex.quote(str(folder))}", bold=True)
    width = max(map(len, _TO_TRY))
    for words, shows in _TO_TRY.items():
        yield paint(f"  govbot {words:<{width}}", bold=True) + paint(f"  {shows}", dim=True)
