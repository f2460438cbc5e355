"""`govbot health`."""

from datetime import timedelta
from typing import Annotated

import typer

from govbot.cli.options import AsJson, duration
from govbot.cli.output import print_json, say
from govbot.service.project import Project


def command(
    max_age: Annotated[
        timedelta | None,
        typer.Option(parser=duration, metavar="TIME", help="How old the last success may be; 3h by default."),
    ] = None,
    repo: Annotated[
        str | None, typer.Option(metavar="NAME", help="Ask about one repository, not any.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Exit 1 unless a cycle has succeeded lately. For a monitor to call.

    Example: `govbot health --max-age 26h`
    """
    from govbot.service.health import health
    from govbot.service.stores import open_store

    with open_store(Project()) as store:
        found = health(store, repo)
    is_good = found.is_good(max_age or timedelta(hours=3))
    if as_json:
        print_json(
            {"healthy": is_good, "last_success": found.last_success, "last_failure": found.last_failure}
        )
    else:
        say(f"{'Healthy' if is_good else 'Not healthy'}. {found}")
    raise typer.Exit(0 if is_good else 1)
