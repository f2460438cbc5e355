"""Telling what a review, a prune or a cycle did."""

from govbot.cli.output import exit_if_faults, note, print_diff, say
from govbot.evidence.ingest import Ingested
from govbot.reviews.review import PlanResult, ReviewResult

_VERBS = {
    "open": ("Opened", "Would open"),
    "close": ("Closed", "Would close"),
    "push": ("Wrote", "Would write"),
    "delete branch": ("Deleted", "Would delete"),
    "comment": ("Commented on", "Would comment on"),
    "describe": ("Updated", "Would update"),
}


def print_outcome(outcome: PlanResult, dry_run: bool = False, in_full: bool = True) -> None:
    for text in outcome.notes:
        note(text)
    for review in outcome.reviews:
        what = f": {review.title}" if review.decisions or review.body else ""
        say(f"{_verb(review, dry_run)} {review.url or review.branch}{what}", bold=True)
        if in_full and review.body and (dry_run or review.steps):
            say(f"\n{review.body}\n")
            print_diff(review.diff)
            say()
    for slug, why in outcome.waiting.items():
        say(f"Waiting: {slug}, because {why}.")
    for slug, until in outcome.snoozed.items():
        say(f"Snoozed: {slug}, until {until}.")


def _verb(review: ReviewResult, dry_run: bool) -> str:
    return next((verbs[dry_run] for step, verbs in _VERBS.items() if step in review.steps), "Unchanged")


def print_gathered(gathered: Ingested) -> None:
    """Tell of new doubts, which fail no cycle, and exit if the forge could not give its reports."""
    for doubt in gathered.doubts:
        note(str(doubt))
    exit_if_faults(gathered.failures)
