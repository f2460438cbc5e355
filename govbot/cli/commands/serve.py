"""`govbot serve`."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from govbot.bot.operation import Operation
from govbot.bot.schedule import schedule
from govbot.bot.serving import serve
from govbot.cli.options import FleetFile, Reports, duration


def command(
    every: Annotated[
        timedelta | None,
        typer.Option(parser=duration, metavar="TIME", help="The interval, such as 15m; 1h by default."),
    ] = None,
    cron: Annotated[
        str | None, typer.Option(metavar="LINE", help="A cron line, in place of an interval.")
    ] = None,
    timezone: Annotated[str, typer.Option(metavar="ZONE", help="The cron line's time zone.")] = "UTC",
    fleet: FleetFile = None,
    reports: Reports = None,
) -> None:
    """Run cycles on a schedule, and the prune when a quarter starts, until stopped.

    Logs go to standard error, as JSON lines unless that is a terminal.
    Example: `govbot serve --cron "0 7 * * 1-5"`
    """

    if every and cron:
        raise typer.BadParameter("Give --every or --cron, not both.")
    trigger = schedule(every or timedelta(hours=1), cron, timezone)
    serve(Operation(Path.cwd(), fleet, reports or (), serving=True), trigger)
