"""`govbot health`."""

from datetime import timedelta
from typing import Annotated

import typer
from msgspec.structs import asdict

from govbot.bot.health import health
from govbot.cli.options import AsJson, duration
from govbot.cli.output import print_json, say
from govbot.store.cycles import failing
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
        found, failed = health(store, repo), [] if repo else failing(store)
    is_good = found.is_good(max_age or timedelta(hours=3)) and not (strict and failed)
    if as_json:
        print_json({"healthy": is_good, **asdict(found), "failing": failed})
    else:
        say(f"{'Healthy' if is_good else 'Not healthy'}. {found}")
        if failed:
            say(f"The latest cycle failed for {len(failed):,}: {shorten(', '.join(failed), 400)}", "red")
    raise typer.Exit(0 if is_good else 1)
