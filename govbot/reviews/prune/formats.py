"""The quarterly report as Markdown, JSON, CSV and a web page."""

import csv
import io
import sys
from collections.abc import Callable, Iterator

import msgspec
from msgspec.structs import astuple
lazy from jinja2 import Environment, PackageLoader, StrictUndefined

from govbot.lifecycle.measure import LEGEND
from govbot.lifecycle.pools import pool_sentence
from govbot.reviews.markdown import code, fitting, row, table_head
from govbot.reviews.prune.overview import Period
from govbot.reviews.prune.report import PruneReport, RuleLine
from govbot.text import UNFORMATTED_END, UNFORMATTED_START, one_line, plural

CANDIDATES = (
    "govbot changes none of these, because that takes a person's judgement. The strongest reasons come first."
)
OWNER_COLUMNS = ("Rules", "With evidence", "Words", "Violations", "Due for review", "Checks not working")
_COLUMNS = [name for name in RuleLine.__struct_fields__ if name not in ("weeks", "pool")]


def heading(report: PruneReport) -> str:
    return f"Agent rules of {report.repo}, {report.since} to {report.as_of}"


def summary(report: PruneReport) -> str:
    over = report.size_after - report.budget
    budget = f"{over:,} over" if over > 0 else "within"
    words = f"takes {report.words_removed:,} of their {report.words:,} words away from what agents read"
    effect = f"This prune {words if report.words_removed else 'takes no words out by itself'}"
    more = f" It lists {plural(len(report.candidates), 'more rule')} that owners could take out."
    return (
        f"The set has {plural(report.size, 'rule')}, and {report.size_after:,} after this prune, which is "
        f"{budget} its budget of {report.budget:,}. Since {report.since} it has gained {report.added:,} "
        f"and lost {report.removed:,}. {effect}.{more * bool(report.candidates)}"
    )


def evidence_share(period: Period) -> str:
    return f"{period.with_evidence:,} ({period.with_evidence / period.rules:.0%})" if period.rules else "0"


def compared(report: PruneReport) -> list[tuple[str, str, str]]:
    """Each measure, with its figure in the period before and in this one."""

    def figures(period: Period) -> dict[str, str]:
        counts = {
            "Rules that were broken": period.violated,
            "Violations": period.violations,
            "Rules added": period.added,
            "Rules withheld from agents": period.withheld,
            "Rules restored": period.restored,
            "Rules deleted": period.deleted,
        }
        sizes = {"Rules at the end": f"{period.rules:,}", "Rules with evidence": evidence_share(period)}
        return sizes | {name: f"{count:,}" for name, count in counts.items()}

    last, this = figures(report.last_period), figures(report.this_period)
    return [(name, last[name], this[name]) for name in this]


def candidates_section(report: PruneReport, room: int) -> Iterator[str]:
    if not report.candidates:
        return
    lines = (
        row(one.reason, code(one.owner or "nobody"), one.words, code(one.command))
        for one in report.candidates
    )
    rows = fitting(lines, room)
    yield "## What else could go"
    yield f"{CANDIDATES} To choose one, write its command in a comment on the pull request."
    yield "\n".join([table_head("Why", "Owner", "Words saved", "Command"), *rows])
    if left := len(report.candidates) - len(rows):
        yield f"The report has {left:,} more."


def outcome(line: RuleLine) -> str:
    """What the prune does with the rule."""
    return line.change or (f"unchanged: {line.spared}" if line.spared else "unchanged")


def as_markdown(report: PruneReport) -> str:
    return "\n\n".join(_markdown_parts(report)) + "\n"


def as_markdown_file(report: PruneReport) -> str:
    """prettier would pad its table, and so fail the pull request that adds it."""
    title, _, rest = as_markdown(report).partition("\n\n")
    return f"{title}\n\n{UNFORMATTED_START}\n\n{rest}\n{UNFORMATTED_END}\n"


def _markdown_parts(report: PruneReport) -> Iterator[str]:
    yield f"# Agent rules, {report.since} to {report.as_of}"
    yield summary(report)
    yield from _overview(report)
    yield from candidates_section(report, sys.maxsize)
    yield "## Every rule"
    figures = ("Runs", "Violations", "Days with none", "Weeks")
    names = ("Rule", "Owner", "Severity", *figures, "Flags", "Proposal", "This prune")
    yield "\n".join([table_head(*names), *map(_markdown_row, report.rules)])
    yield f"Weeks, oldest first: {code(LEGEND)}"
    lists = {
        "Withheld, restored and deleted": [
            f"{one.day}: {code(one.slug)} was {one.what}" for one in report.changes
        ],
        "Pinned values that changed": [
            f"{one.day}: {code(one.name)}, from {code(one.old)} to {code(one.new)}, by {code(one.author)}"
            for one in report.policy_changes
        ],
        "Rules with the same check and arguments": [
            ", ".join(map(code, slugs)) for slugs in report.duplicates
        ],
        "Outdated text outside any rule": [
            f"{code(f'{one.path}:{one.line}')}: {one.says}" for one in report.findings
        ],
        "Kept three times, and never broken": list(map(code, report.kept_without_firing)),
        "Unowned": list(map(code, report.unowned)),
        "Lowered since last quarter began": [
            f"{code(one.slug)}, on {one.day}: {one.outcome}" for one in report.lowered
        ],
        "Reviews coming up": [
            f"Week of {one.week}, {code(one.owner or 'nobody')}: {', '.join(map(code, one.slugs))}"
            for one in report.upcoming
        ],
    }
    if shared := [f"{code(line.slug)} is {pool_sentence(line.pool)}" for line in report.rules if line.pool]:
        lists["Shared with other repositories"] = shared
    for title, lines in lists.items():
        yield from (f"## {title}", "\n".join(f"- {line}" for line in lines) or "None.")


def _overview(report: PruneReport) -> Iterator[str]:
    if report.agents:
        yield "## Words that each agent reads at the start of a session"
        rows = (
            row(one.agent, *(f"{n:,}" for n in (one.by_month[0], one.words_before, one.words)))
            for one in report.agents
        )
        yield "\n".join([table_head("Agent", "A year ago", f"On {report.last_period.until}", "Now"), *rows])
    last, this = (f"{one.since} to {one.until}" for one in (report.last_period, report.this_period))
    yield "## Beside the quarter before"
    yield "\n".join([table_head("", last, this), *(row(*line) for line in compared(report))])
    yield "## By owner"
    rows = (row(code(one.owner or "nobody"), *astuple(one)[1:]) for one in report.owners)
    yield "\n".join([table_head("Owner", *OWNER_COLUMNS), *rows])


def _markdown_row(line: RuleLine) -> str:
    return row(
        code(line.slug),
        code(line.owner) if line.owner else "",
        line.severity,
        f"{line.runs:,}" + (f" ({line.indirect_runs:,} inferred or replayed)" if line.indirect_runs else ""),
        f"{line.violations:,}" + (f" ({line.waived:,} overridden)" if line.waived else ""),
        line.quiet_days,
        code(line.weeks),
        ", ".join(line.flags),
        line.proposal or "not due",
        f"**{line.change}**" if line.change else outcome(line),
    )


def as_json(report: PruneReport) -> str:
    return msgspec.json.format(msgspec.json.encode(report), indent=2).decode() + "\n"


def as_csv(report: PruneReport) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(_COLUMNS)
    writer.writerows([_cell(getattr(line, name)) for name in _COLUMNS] for line in report.rules)
    return "\ufeff" + text.getvalue()  # without the mark, Excel does not take the file as UTF-8


def _cell(value: object) -> str:
    text = one_line(" ".join(value) if isinstance(value, list) else "" if value is None else str(value))
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text  # or a spreadsheet runs it


def as_html(report: PruneReport) -> str:
    templates = Environment(
        loader=PackageLoader("govbot.reviews.prune", "."), autoescape=True, undefined=StrictUndefined
    )
    helpers = {
        "heading": heading(report),
        "summary": summary(report),
        "compared": compared(report),
        "evidence_share": evidence_share(report.this_period),
        "about_candidates": CANDIDATES,
        "owner_columns": OWNER_COLUMNS,
        "astuple": astuple,
        "outcome": outcome,
        "pool_sentence": pool_sentence,
        "legend": LEGEND,
    }
    return templates.get_template("report.html.jinja").render(report=report, **helpers)


FORMATS: dict[str, Callable[[PruneReport], str]] = {
    ".md": as_markdown_file,
    ".json": as_json,
    ".csv": as_csv,
    ".html": as_html,
}
