"""`govbot keep`."""

from typing import Annotated

import typer

from govbot.cli.deciding import AsPull, Slugs, decide
from govbot.cli.options import AsJson, AsOf, DryRun


def command(
    slugs: Slugs,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why the rule should stay.")],
    as_pull: AsPull = False,
    dry_run: DryRun = False,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Keep a rule for another term.

    Example: `govbot keep done/tests-pass --reason "It stopped two bad merges in May"`
    """
    decide("keep", slugs, reason, as_of, dry_run, as_pull, as_json)
