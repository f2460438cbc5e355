"""`govbot review`."""

from govbot.cli.options import AsJson, AsOf, DryRun
from govbot.cli.output import exit_if_faults, print_json, say
from govbot.cli.reviews import print_outcome
from govbot.dates import today
from govbot.work_tree import WorkTree


def command(dry_run: DryRun = False, as_of: AsOf = None, as_json: AsJson = False) -> None:
    """Open or update one pull request for each owner whose rules are due.

    Rules are read from the default branch of `origin`. With no forge, the reviews are local branches.
    `--as-of` implies `--dry-run`. Example: `govbot review --dry-run`
    """
    from govbot.bot.cycle import refuse_unanswered
    from govbot.evidence.gathering import gather
    from govbot.repository import repository_of
    from govbot.reviews.applying import review
    from govbot.reviews.loading import fetch
    from govbot.store.locks import exclusive
    from govbot.store.opening import open_store

    work_tree = WorkTree()
    repo = repository_of(work_tree, dry_run or as_of is not None)
    with open_store(work_tree) as store, exclusive(store, repo.name) as repo.before_writing:
        fetched = fetch(store, repo)
        # On a store that is behind, a rule that fires could look silent.
        gathered = gather(store, repo, fetched.tips)
        outcome = review(store, repo, as_of or today(), fetched)
    if as_json:
        print_json(outcome)
    else:
        print_outcome(outcome, repo.dry_run)
        if not (outcome.reviews or outcome.waiting or outcome.snoozed):
            say("No rule is due for review.")
    refuse_unanswered(outcome)
    exit_if_faults(gathered.problems)
