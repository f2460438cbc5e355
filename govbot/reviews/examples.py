"""A rule's latest violations, as a pull request shows them."""

import re
from collections.abc import Callable, Container

from govbot.dates import day_of
from govbot.forge.pages import Pages
from govbot.git.command import Git
from govbot.git.log import commit_times
from govbot.lifecycle.status import PastViolation, TrackedRule
from govbot.lifecycle.violations import recent_violations
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.markdown import code, link
from govbot.store.database import Store

_MOST = 3


def examples_of(store: Store, git: Git, facts: ReviewFacts) -> Callable[[TrackedRule], list[str]]:
    """They are read only for the rules that a body gives in detail."""

    def examples(tracked: TrackedRule) -> list[str]:
        found = recent_violations(store, tracked, facts.records, facts.today, _MOST)
        named = {commit for one in found if (commit := _commit(one))}
        known = commit_times(git, named) if named and facts.pages else {}
        return [_example(one, known, facts.pages) for one in found]

    return examples


def _commit(violation: PastViolation) -> str:
    return "".join(re.findall(r"^git:([0-9a-f]{7,64})$", violation.subject))


def _example(violation: PastViolation, known: Container[str], pages: Pages | None) -> str:
    commit, place = _commit(violation), re.fullmatch(r"(.+):(\d+)", violation.detail)
    text = (
        f"{code(violation.detail, 100)} on {day_of(violation.at)}"
        if violation.detail
        else str(day_of(violation.at))
    )
    if not pages or commit not in known:
        return text
    # A live run may have judged edits that its commit does not have, so only a replay's line is certain.
    is_certain = place and violation.origin == "replayed"
    return link(
        text, pages.line(commit, place[1], int(place[2])) if place and is_certain else pages.commit(commit)
    )
