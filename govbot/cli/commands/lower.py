"""`govbot lower`."""

from typing import Annotated, Literal

import typer

from govbot.cli.deciding import AsPull, Reason, Slugs, decide
from govbot.cli.options import AsJson, AsOf, DryRun


def command(
    slugs: Slugs,
    reason: Reason = "",
    to: Annotated[Literal["info", "warn"], typer.Option(help="The new severity.")] = "info",
    words_only: Annotated[
        bool, typer.Option("--words-only", help="Take its words out, and leave its severity.")
    ] = False,
    as_pull: AsPull = False,
    dry_run: DryRun = False,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Put a rule on trial: take its words out of the instruction files, and keep checking it at info.

    Example: `govbot lower forbidden/no-jquery`
    """
    if words_only and to != "info":
        raise typer.BadParameter(
            "it leaves the severity, so it cannot go with --to.", param_hint="--words-only"
        )
    decide("lower", slugs, reason, as_of, dry_run, as_pull, as_json, None if words_only else to)
