"""What govbot says in comments."""

from collections.abc import Sequence
from shlex import quote

from govbot.lifecycle.decisions import goes_beyond_evidence, verb
from govbot.lifecycle.status import Status
from govbot.lifecycle.wording import figures_sentence
from govbot.reviews.markdown import bullets, code, row, table_head
from govbot.rules.history import Action, RuleDecision
from govbot.settings.keys import Settings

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
WAITS_FOR_SENT = "a person has already sent a decision on it"
WAITS_FOR_ROOM = "the pull request is full"
WAITS_FOR_APPROVED = "its owner's open pull request is already approved"
WAITS_FOR_EDITED = "its owner's open pull request has been edited by hand"


def how_to_answer(slug: str, proposed: Action, settings: Settings) -> str:
    """With the command that refuses what is proposed for this rule."""
    if proposed == "keep":
        other = f"To remove a rule instead, comment {code(f'/delete {slug}')}."
    else:
        other = f"To refuse a change to any rule, name it like this: {code(f'/keep {slug} your reason')}."
    return bullets(
        [
            "**To accept all of it,** merge this pull request.",
            f"**To refuse one part,** comment before you merge. {other} govbot then updates this "
            "pull request, and you merge it. Comment `/help` to see every command.",
            f"**To decide later,** close it. No rule changes, "
            f"and govbot asks again in {settings.review.snooze_days} days.",
        ]
    )


def how_to_answer_by_hand(slug: str, proposed: Action) -> str:
    command = (
        f"govbot delete {quote(slug)}" if proposed == "keep" else f"govbot keep {quote(slug)} --reason TEXT"
    )
    return (
        f"Merge the branch to accept all of it. To refuse one part, run a command such as {code(command)} "
        "on the default branch, and commit the result."
    )


def help_text(slug: str, term_days: int) -> str:
    commands = {
        f"/keep {slug} your reason": f"Keeps the rule as it is for {term_days} more days",
        f"/keep {slug} for 2 weeks your reason": "The same, for that many days, weeks or months",
        f"/lower {slug}": "Takes its words out and sets it to info. Its check still runs",
        f"/lower {slug} to warn": "Makes a blocking rule only warn",
        f"/withhold {slug}": "Takes its words out, and leaves its severity",
        f"/delete {slug}": "Removes the rule, its words and its test cases",
        f"/restore {slug}": "Gives it back its words and its severity, even if it was deleted",
        f"/owner {slug} @name": "Gives it a new owner, who is asked to review",
    }
    table = [table_head("Comment", "What it does"), *(row(code(one), does) for one, does in commands.items())]
    return "\n".join(table) + (
        "\n\nStart a line with each command. You can name several rules in one, and the end of a name is "
        "enough if no other rule here ends that way. Nothing changes until the pull request is merged. "
        "If you push to its branch, govbot stops updating it."
    )


def answer(author: str, lines: Sequence[str]) -> str:
    return f"In answer to {code('@' + author)}:\n\n{bullets(lines, 30_000)}"


def applied(decision: RuleDecision, status: Status) -> str:
    to = f" to {decision.severity}" if decision.severity else ""
    term = f" for {decision.term_days:,} days" if decision.term_days else ""
    text = f"Done: this pull request will now {verb(decision)} {code(decision.slug)}{to}{term}."
    if goes_beyond_evidence(decision, status):
        text += f" govbot did not propose this. {figures_sentence(status)}"
    return text + (" Nothing will measure the rule afterwards." if decision.action == "delete" else "")


def handed_over(slug: str, owner: str) -> str:
    return f"Done: this pull request will now give {code(slug)} to {code(owner)}."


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
