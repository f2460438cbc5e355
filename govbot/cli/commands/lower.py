"""`govbot lower`."""

from typing import Annotated, Literal

import typer

from govbot.cli.deciding import AsPull, Reason, Slugs, decide
from govbot.cli.options import AsJson, AsOf, DryRun


def command(
    slugs: Slugs,
    reason: Reason = "",
    to: Annotated[Literal["info", "warn"], typer.Option(help="The new severity.")] = "info",
    as_pull: AsPull = False,
    dry_run: DryRun = False,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Lower a rule's severity. It is still measured, and a relapse brings it back.

    Example: `govbot lower forbidden/no-print --to warn`
    """
    decide("lower", slugs, reason, as_of, dry_run, as_pull, as_json, to)
