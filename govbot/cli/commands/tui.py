"""`govbot tui`."""

import sys
from datetime import date
from typing import Annotated, Literal

import typer

from govbot.cli.options import AsOf
from govbot.cli.output import say
from govbot.errors import BadInput, GovbotError
from govbot.store.opening import open_store
from govbot.tui.app import launch
from govbot.tui.views.source import Source
from govbot.work_tree import WorkTree


def command(
    everywhere: Annotated[bool, typer.Option("--all", help="Every repository in the store.")] = False,
    me: Annotated[
        str, typer.Option(envvar="GOVBOT_ME", metavar="OWNERS", help="You and your teams, comma-separated.")
    ] = "",
    theme: Annotated[
        Literal["dark", "light"], typer.Option(envvar="GOVBOT_THEME", help="The theme to start in.")
    ] = "dark",
    as_of: AsOf = None,
) -> None:
    """Open the dashboard: what needs you and why, each rule's evidence, policies and reviews.

    Example: `govbot tui --me @acme/platform`
    """
    work_tree = WorkTree()
    if not everywhere:
        work_tree.files_with_rules()
    if not has_terminal():
        raise BadInput("The dashboard needs a terminal. `govbot status` prints the same rules.")
    open_dashboard(work_tree, everywhere, as_of, me, light=theme == "light")


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def open_dashboard(
    work_tree: WorkTree,
    everywhere: bool = False,
    as_of: date | None = None,
    me: str = "",
    light: bool = False,
) -> None:

    with open_store(work_tree) as store:
        source = Source(store, work_tree, everywhere, as_of, me)
        ended_well = launch(source, light)
    for outcome in source.outcomes():
        say(outcome)
    if not ended_well:
        raise GovbotError("This is a fault in govbot. Please report it with the lines above.")
