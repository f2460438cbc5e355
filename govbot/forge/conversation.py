"""What people have said on a pull request: comments, reviews, and comments on its lines."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from govbot.forge import shapes
from govbot.forge.client import Client
from govbot.forge.threads import Comment

_VERDICTS = ("APPROVED", "CHANGES_REQUESTED", "REQUEST_CHANGES", "DISMISSED")


def read_conversation(client: Client, repo_path: str, number: int) -> tuple[list[Comment], list[str]]:
    """Everything that was said, oldest first, and who approves."""
    pull = f"{repo_path}/pulls/{number}"
    comments = client.listed(f"{repo_path}/issues/{number}/comments", list[shapes.ApiComment])
    reviews = [
        one for one in client.listed(f"{pull}/reviews", list[shapes.ApiReview]) if one.state != "PENDING"
    ]
    if client.access.kind == "gitea":
        paths = [f"{pull}/reviews/{review.id}/comments" for review in reviews if review.comments_count]
    else:
        paths = [f"{pull}/comments"] * bool(reviews)  # each belongs to a review
    comments += (comment for path in paths for comment in client.listed(path, list[shapes.ApiComment]))
    # GitHub may stamp a new comment as updated in the next second.
    said = sorted(_said(comments, reviews, int(client.access.kind == "github")), key=lambda one: one[:2])
    return [comment for *_, comment in said], _approvers(reviews)


def _said(
    comments: Sequence[shapes.ApiComment], reviews: Sequence[shapes.ApiReview], slack: int
) -> Iterator[tuple[datetime, int, Comment]]:
    submitted = {review.id: review.submitted_at for review in reviews}
    for one in comments:
        # A comment on a line is drafted first, and is updated when its review is sent.
        at = max(one.created_at, submitted.get(one.pull_request_review_id or 0) or one.created_at)
        if one.user:
            is_edited = (one.updated_at - at).total_seconds() > slack
            yield at, one.id, Comment(one.id, one.user.login, one.body or "", is_edited)
    for review in reviews:
        if review.user and review.body and review.submitted_at:
            yield review.submitted_at, review.id, Comment(-review.id, review.user.login, review.body, False)


def _approvers(reviews: Sequence[shapes.ApiReview]) -> list[str]:
    latest = {
        review.user.login: review.state == "APPROVED" and not review.dismissed
        for review in sorted(reviews, key=lambda review: review.id)
        if review.user and review.state in _VERDICTS
    }
    return [login for login, approves in latest.items() if approves]
