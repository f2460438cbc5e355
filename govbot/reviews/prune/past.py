"""What the prune asks of git: what agents loaded month by month, and which scopes nobody has touched."""

from datetime import date, timedelta
from functools import cache
from itertools import filterfalse

from govbot.git.command import Git
from govbot.git.log import arrivals
from govbot.git.trees import CommitFiles
from govbot.instructions.agent_files import INSTRUCTION_FILE
from govbot.instructions.files import find_files
from govbot.instructions.loads import Load, loads
from govbot.instructions.scope import scope_of
from govbot.lifecycle.status import TrackedRule
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.prune.report import PruneHistory, days_shown
from govbot.rules.lint_checks import matches_any
from govbot.rules.lint_checks import scope_of as globs_of
from govbot.rules.values import read_list


def read_history(git: Git, facts: ReviewFacts) -> PruneHistory:
    @cache
    def loads_at(commit: str) -> dict[str, Load]:
        return loads(find_files(CommitFiles(git, commit), facts.settings)) if commit else {}

    def last_of(day: date) -> str:
        options = ("-1", "--first-parent", f"--before={day}T23:59:59Z")
        return git.text("rev-list", *options, facts.base, "--")

    since = facts.today - timedelta(facts.settings.prune.untouched_days)
    start = last_of(since)
    # An edit to an instruction file, such as a review's, is no work in its folder.
    changed = [*filterfalse(INSTRUCTION_FILE.search, arrivals(git, start, facts.base))] if start else []

    @cache
    def is_untouched(scope: tuple[str, ...]) -> bool:
        globs = [glob for glob in scope if not glob.startswith("!")]
        return bool(start and globs) and not any(matches_any(glob, changed) for glob in globs)

    return PruneHistory(
        {day: loads_at(last_of(day)) for day in days_shown(facts.today, facts.settings)},
        [one.rule.slug for one in facts.tracked_rules if is_untouched(_scope(one))],
    )


def _scope(tracked: TrackedRule) -> tuple[str, ...]:
    """Where it applies. That a protected path is untouched shows only that the rule is obeyed."""
    rule = tracked.rule
    checked = tuple(glob for argument, glob in globs_of(rule) if argument != "paths")
    scopes = [scope_of(path).paths for path in rule.stated_in]
    stated = tuple(glob for scope in scopes for glob in scope) if all(scopes) else ()
    return read_list(rule.notes.get("applies_to", "")) or stated or checked
