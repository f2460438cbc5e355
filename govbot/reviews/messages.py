"""What govbot says in comments."""

from collections.abc import Sequence

from govbot.lifecycle.decisions import goes_beyond_evidence, verb
from govbot.lifecycle.status import Status
from govbot.lifecycle.wording import figures_sentence
from govbot.reviews.markdown import bullets, code
from govbot.rules.history import RuleDecision

NO_ACCESS = (
    "Nothing was changed: deciding rules takes write access, and the forge does not show that you have it. "
    "If it comes through a team, govbot's account may have to join that team to see it."
)
COMMENT_EDITED = (
    "Nothing was changed: this comment was edited, so govbot cannot tell who wrote the command. "
    "Please post it again as a new comment."
)
NOT_ON_EDITED = "Nothing was changed: this branch has been edited by hand. Make the change on the branch."
EDITED = (
    "This branch has been edited by hand, so govbot will not rewrite or delete it, and comment commands "
    "no longer apply. Merge or close the pull request when you are done."
)


WAITS_FOR_PRUNE = "rolling reviews are off, so it waits for the quarterly prune"
WAITS_FOR_CAP = "the most review pull requests allowed are already open"
WAITS_FOR_OWNER = "its owner has had enough new pull requests today"
WAITS_FOR_ROOM = "the pull request is full"
WAITS_FOR_APPROVED = "its owner's open pull request is already approved"
WAITS_FOR_EDITED = "its owner's open pull request has been edited by hand"


def answer(author: str, lines: Sequence[str]) -> str:
    return f"In answer to {code('@' + author)}:\n\n{bullets(lines, 30_000)}"


def applied(decision: RuleDecision, status: Status) -> str:
    to = f" to {decision.severity}" if decision.severity else ""
    text = f"Done: this pull request will now {verb(decision)} {code(decision.slug)}{to}."
    if goes_beyond_evidence(decision, status):
        text += f" That goes further than the evidence: {figures_sentence(status)}"
    return text + (" Nothing will measure the rule afterwards." if decision.action == "delete" else "")


def refused(command: str, why: str) -> str:
    return f"`/{command}` changed nothing. {why}"


def withdrawn(statuses: Sequence[Status]) -> str:
    return f"govbot has withdrawn its proposal to lower or delete:\n\n{_states(statuses)}"


def closing(withdrawals: Sequence[Status]) -> str:
    text = "govbot is closing this pull request, because nothing in it is due any more."
    return f"{text}\n\n{withdrawn(withdrawals)}" if withdrawals else text


def doubted(statuses: Sequence[Status]) -> str:
    return (
        "**The evidence no longer supports lowering or deleting these rules.** A person chose that or "
        f"edited this branch, so it stays. Please look again before you merge.\n\n{_states(statuses)}"
    )


def mention(team: str) -> str:
    return f"{team}: your team owns these rules. Please review them."


def stopped(fix: str, is_withdrawing: bool) -> str:
    caution = " **Do not merge it as it is: it weakens a rule that govbot no longer proposes to.**"
    return (
        "govbot could not update this pull request, so new evidence and commands are not in it yet."
        f"{caution * is_withdrawing}\n\n{fix} govbot tries again in each cycle."
    )


def reminder(owner: str | None, days: int, is_last: bool) -> str:
    text = f"Reminder{f' for {owner}' if owner else ''}: this review has been open for {days} days."
    text += " Merge it to accept, comment to answer differently, or close it to be asked later."
    return text + (" This is the last reminder." if is_last else "")


def _states(statuses: Sequence[Status]) -> str:
    return bullets([f"{code(status.slug)}: {status.reason}" for status in statuses], 20_000)
