"""`govbot delete`."""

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
    """Remove a rule, its words and its test cases. Its history stays, and `restore` brings it back.

    Example: `govbot delete forbidden/no-python2-imports --reason "Python 2 is gone"`
    """
    decide("delete", slugs, reason, as_of, dry_run, as_pull, as_json)
