"""Options that many commands share."""

from datetime import date
from typing import Annotated

import typer

from govbot.core.dates import read_day
from govbot.model.errors import Unreadable


def _day(text: str) -> date:
    try:
        return read_day(text)
    except Unreadable as fault:
        raise typer.BadParameter(str(fault)) from None


def day_option(name: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(name, parser=_day, metavar="DAY", help=help)
    return option


AsOf = Annotated[date | None, day_option("--as-of", "Work as of this UTC day, not today.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else on standard output.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Print what would be done, and change nothing.")]
