"""`govbot review`."""

from govbot.bot.cycle import cycle_here, refuse_unfinished
from govbot.cli.options import AsJson, AsOf, DryRun
from govbot.cli.output import print_json, say
from govbot.cli.reviews import print_gathered, print_outcome
from govbot.dates import today
from govbot.reviews.applying import review
from govbot.work_tree import WorkTree


def command(dry_run: DryRun = False, as_of: AsOf = None, as_json: AsJson = False) -> None:
    """Open or update one pull request for each owner whose rules are due.

    Rules are read from the default branch of `origin`. With no forge, the reviews are local branches.
    `--as-of` implies `--dry-run`. Example: `govbot review --dry-run`
    """
    dry_run = dry_run or as_of is not None
    outcome, gathered = cycle_here(WorkTree(), review, as_of or today(), dry_run)
    if as_json:
        print_json(outcome)
    else:
        print_outcome(outcome, dry_run)
        if not (outcome.reviews or outcome.waiting or outcome.snoozed):
            say("No rule is due for review.")
    print_gathered(gathered)
    refuse_unfinished(outcome)
