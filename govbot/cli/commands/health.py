"""`govbot health`."""

from datetime import timedelta
from typing import Annotated

import typer
from msgspec.structs import asdict

from govbot.bot.health import check_up
from govbot.cli.options import AsJson, duration
from govbot.cli.output import print_json, say
from govbot.store.opening import open_store
from govbot.text import shorten
from govbot.work_tree import WorkTree


def command(
    max_age: Annotated[
        timedelta | None,
        typer.Option(parser=duration, metavar="TIME", help="How old the last success may be; 3h by default."),
    ] = None,
    repo: Annotated[
        str | None, typer.Option(metavar="NAME", help="Ask about one repository, not any.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Also exit 1 if any repository's latest cycle failed.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Exit 1 unless a cycle has succeeded lately. For a monitor to call.

    Example: `govbot health --max-age 26h`
    """

    with open_store(WorkTree()) as store:
        found = check_up(store, repo, max_age or timedelta(hours=3), strict)
    failed, lost = found.failing, found.unreachable
    if as_json:
        print_json({"healthy": found.healthy, **asdict(found.cycles), "failing": failed, "unreachable": lost})
    else:
        say(f"{'Healthy' if found.healthy else 'Not healthy'}. {found.cycles}")
        if failed:
            say(f"The latest cycle failed for {len(failed):,}: {shorten(', '.join(failed), 400)}", "red")
        if lost:
            fix = "Give it access, or correct the fleet file."
            say(f"The bot cannot see {shorten(', '.join(lost), 400)}. {fix}", "red")
    raise typer.Exit(0 if found.healthy else 1)
