"""The one issue that shows a repository's whole picture. It names no "today", so a date changes nothing."""

from govbot.forge.threads import Marker, Thread, hide
from govbot.lifecycle.decisions import tally
from govbot.lifecycle.status import Flag
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.markdown import bullets, code
from govbot.reviews.review import Plan
from govbot.text import plural

TITLE = "Agent rules: reviews and evidence"


def standing_issue(facts: ReviewFacts) -> Thread | None:
    threads = facts.forge.threads if facts.forge else ()
    issues = [thread for thread in threads if not thread.is_pull and thread.marker]
    return min(issues, key=lambda issue: (bool(issue.closed), issue.number), default=None)


def issue_to_write(plan: Plan, facts: ReviewFacts) -> str | None:
    """The body it should have, unless it has it already or a person closed it."""
    if not facts.forge or not facts.forge.has_issues or not facts.settings.review.standing_issue:
        return None
    issue, sections = standing_issue(facts), _sections(plan, facts)
    if issue and issue.closed:
        return None
    opening = "govbot keeps this issue up to date. Close it, and govbot stops."
    body = hide(
        "\n\n".join([opening, _overview(facts), *(sections or ["Nothing needs attention."])]),
        Marker(kind="issue"),
    )
    return None if issue and issue.body.replace("\r\n", "\n").strip() == body else body


def _overview(facts: ReviewFacts) -> str:
    rules, checked = len(facts.tracked_rules), sum(one.rule.has_check for one in facts.tracked_rules)
    text = f"govbot tracks {plural(rules, 'rule')} here, {checked:,} with a check."
    more = (
        " A rule with none gathers no evidence. `govbot adopt --prompt` has your coding agent draft checks."
    )
    return text + more * (checked < rules)


def _replayed(facts: ReviewFacts) -> list[str]:
    """The rules that were broken most since they were written come first."""
    compared = [(one.rule.slug, one.comparison) for one in facts.tracked_rules if one.comparison]
    compared.sort(key=lambda pair: (-pair[1].after.hit, pair[0]))
    return [f"{code(slug, 120)}: {next(comparison.sentences())}" for slug, comparison in compared]


def _sections(plan: Plan, facts: ReviewFacts) -> list[str]:
    def flagged(flag: Flag) -> list[str]:
        return sorted(code(s.rule.slug, 120) for s in facts.tracked_rules if flag in s.status.flags)

    pulls = [(r, r.pull) for r in plan.reviews if r.pull and "close" not in r.steps]
    pulls.sort(key=lambda pair: pair[1].number)
    unreachable = [
        f"{code(decision.slug, 120)}: {code(review.owner)} cannot be asked to review"
        for review, pull in pulls
        for decision in review.decisions
        if review.owner and not review.quarter and pull.marker and pull.marker.asked in ("fallback", "nobody")
    ]
    statuses = sorted((tracked.status for tracked in facts.tracked_rules), key=lambda status: status.slug)
    held = {status.slug: f"{code(status.slug, 120)}: {status.held}" for status in statuses if status.held}
    lists = {
        "Open reviews": [
            f"#{pull.number} for {code(review.quarter or review.owner or 'nobody')}: "
            f"{tally(review.decisions) or 'the report alone'}"
            for review, pull in pulls
        ],
        "Doubts, which hold rules back until they are read whole or set aside in `govbot.toml`": [
            f"{code(doubt.id)}, of {doubt.day}: {code(f'{doubt.place}: {doubt.cause}', 400)}"
            for doubt in facts.doubts
        ],
        "Held back": [line for slug, line in held.items() if "broken" not in facts.rules[slug].status.flags],
        "Waiting": [
            f"{code(slug, 120)}: {why}" for slug, why in sorted(plan.waiting.items()) if slug not in held
        ],
        "Snoozed": [f"{code(slug, 120)} until {day}" for slug, day in sorted(plan.snoozed.items())],
        "Outdated rules": [
            f"{code(tracked.rule.slug, 120)}: {one.says}"
            for tracked in sorted(facts.tracked_rules, key=lambda tracked: tracked.rule.slug)
            for one in (tracked.outdated.findings if tracked.outdated else ())
        ],
        "Outdated text outside any rule, for you to correct": [
            f"{code(f'{one.path}:{one.line}')}: {one.says}" for one in facts.records.loose_findings
        ],
        "Vague words that decide something, which `govbot audit` explains": [
            f"{code(f'{one.path}:{one.line}')}: {code(one.instruction)}" for one in facts.vague
        ],
        "Instructions with no entry, which `govbot adopt --write` adds": [
            f"{code(path)}: {count:,} untracked" for path, count in facts.records.statements.untracked.items()
        ],
        "Reworded, until `govbot adopt --write` updates their entries": flagged("reworded"),
        "Broken checks": [line for slug, line in held.items() if "broken" in facts.rules[slug].status.flags],
        "Unobserved": flagged("unobserved"),
        "Unowned, or in need of an owner who can review": flagged("unowned") + unreachable,
        "What the replay of past commits found": _replayed(facts),
    }
    return [f"## {heading}\n\n{bullets(lines, 6_000)}" for heading, lines in lists.items() if lines]
