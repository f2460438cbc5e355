"""`govbot restore`."""

from govbot.cli.deciding import AsPull, Reason, Slugs, decide
from govbot.cli.options import AsJson, AsOf, DryRun


def command(
    slugs: Slugs,
    reason: Reason = "",
    as_pull: AsPull = False,
    dry_run: DryRun = False,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Give a rule its words and severity back, or bring a deleted rule back.

    Example: `govbot restore forbidden/no-console-log`
    """
    decide("restore", slugs, reason, as_of, dry_run, as_pull, as_json)
