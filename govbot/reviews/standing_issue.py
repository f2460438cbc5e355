"""The one issue that shows a repository's whole picture. It names no "today", so a date changes nothing."""

from govbot.forge.threads import Marker, Thread, hide
from govbot.lifecycle.decisions import tally
from govbot.lifecycle.status import Flag, TrackedRule
from govbot.reviews.facts import ReviewFacts
from govbot.reviews.markdown import bullets, code
from govbot.reviews.review import Plan
from govbot.rules.findings import OutdatedFinding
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
    opening = (
        "govbot is a bot that keeps track of the rules that coding agents are given here. "
        "It keeps this issue up to date. If you close it, govbot stops updating it, but still opens reviews."
    )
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


def _problem(tracked: TrackedRule, cause_and_next_step: str) -> str:
    owner = tracked.status.owner
    whose = code(owner) if owner else "nobody"
    return f"{code(tracked.rule.slug, 120)}, owned by {whose}: {cause_and_next_step}"


def _next_step(finding: OutdatedFinding) -> str:
    place = code(f"{finding.path}:{finding.line}")
    return f"Correct or remove {place}, or run {code(f'govbot audit --dismiss {finding.id} --reason TEXT')}."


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
    by_slug = sorted(facts.tracked_rules, key=lambda tracked: tracked.rule.slug)
    held = {one.rule.slug: _problem(one, f"{one.status.held}.") for one in by_slug if one.status.held}
    broken = {one.rule.slug: _problem(one, f"{one.breakage}.") for one in by_slug if one.breakage}
    lists = {
        "Open reviews": [
            f"#{pull.number} for {code(review.quarter or review.owner or 'nobody')}: "
            f"{tally(review.decisions) or 'the report alone'}"
            for review, pull in pulls
        ],
        "Reports that could not be read. Correct each, or set it aside in `govbot.toml`": [
            f"{code(doubt.id)}, of {doubt.day}: {code(f'{doubt.place}: {doubt.cause}', 400)}"
            for doubt in facts.doubts
        ],
        "Not proposed for lowering yet": [line for slug, line in held.items() if slug not in broken],
        "Waiting": [
            f"{code(slug, 120)}: {why}" for slug, why in sorted(plan.waiting.items()) if slug not in held
        ],
        "Snoozed": [f"{code(slug, 120)} until {day}" for slug, day in sorted(plan.snoozed.items())],
        "Outdated rules": [
            _problem(tracked, f"{finding.says} {_next_step(finding)}")
            for tracked in by_slug
            for finding in (tracked.outdated.findings if tracked.outdated else ())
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
        "Broken checks": list(broken.values()),
        "Not checked recently, so see whether their checks still run": flagged("unobserved"),
        "Unowned, or in need of an owner who can review": flagged("unowned") + unreachable,
        "What the replay of past commits found": _replayed(facts),
    }
    return [f"## {heading}\n\n{bullets(lines, 6_000)}" for heading, lines in lists.items() if lines]
