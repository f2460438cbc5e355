"""`govbot review`."""

from govbot.cli.options import AsJson, AsOf, DryRun
from govbot.cli.output import exit_if_faults, print_json, say
from govbot.cli.reviews import print_outcome
from govbot.dates import today
from govbot.work_tree import Project


def command(dry_run: DryRun = False, as_of: AsOf = None, as_json: AsJson = False) -> None:
    """Open or update one pull request for each owner whose rules are due.

    Rules are read from the default branch of `origin`. With no forge, the reviews are local branches.
    `--as-of` implies `--dry-run`. Example: `govbot review --dry-run`
    """
    from govbot.bot.cycle import refuse_unanswered
    from govbot.evidence.gathering import gather
    from govbot.repository import governed_here
    from govbot.reviews.applying import review
    from govbot.reviews.loading import look
    from govbot.store.locks import exclusive
    from govbot.store.opening import open_store

    project = Project()
    repo = governed_here(project, dry_run or as_of is not None)
    with open_store(project) as store, exclusive(store, repo.name) as repo.before_writing:
        sight = look(store, repo)
        # On a store that is behind, a rule that fires could look silent.
        gathered = gather(store, repo, sight.tips)
        outcome = review(store, repo, as_of or today(), sight)
    if as_json:
        print_json(outcome)
    else:
        print_outcome(outcome, repo.dry_run)
        if not (outcome.reviews or outcome.waiting or outcome.snoozed):
            say("No rule is due for review.")
    refuse_unanswered(outcome)
    exit_if_faults(gathered.problems)
