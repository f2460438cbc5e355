"""The quarterly report as Markdown, JSON, CSV and a web page."""

import csv
import io
from collections.abc import Callable, Iterator

import msgspec

from govbot.lifecycle.measure import LEGEND
from govbot.lifecycle.pools import pool_sentence
from govbot.reviews.markdown import code, row, table_head
from govbot.reviews.prune.report import PruneReport, RuleLine
from govbot.text import one_line, plural

_COLUMNS = [name for name in RuleLine.__struct_fields__ if name not in ("weeks", "pool")]


def summary(report: PruneReport) -> str:
    over = report.size_after - report.budget
    budget = f"{over:,} over" if over > 0 else "within"
    return (
        f"The set has {plural(report.size, 'rule')}, and {report.size_after:,} after this prune: "
        f"{budget} its budget of {report.budget:,}. Since {report.since} it has gained {report.added:,} "
        f"and lost {report.removed:,}. The prune takes {report.words_removed:,} of the {report.words:,} "
        "words off what an agent reads."
    )


def outcome(line: RuleLine) -> str:
    """What the prune does with the rule."""
    return line.change or (f"unchanged: {line.spared}" if line.spared else "unchanged")


def as_markdown(report: PruneReport) -> str:
    return "\n\n".join(_markdown_parts(report)) + "\n"


def _markdown_parts(report: PruneReport) -> Iterator[str]:
    yield f"# Agent rules, {report.quarter}"
    yield f"Evidence from {report.since} to {report.as_of}. {summary(report)}"
    yield "## Every rule"
    figures = ("Runs", "Violations", "Quiet days", "Weeks")
    names = ("Rule", "Owner", "Severity", *figures, "Flags", "Proposal", "This prune")
    yield "\n".join([table_head(*names), *map(_markdown_row, report.rules)])
    yield f"Weeks, oldest first: {code(LEGEND)}"
    lists = {
        "Rules with the same check and arguments": [
            ", ".join(map(code, slugs)) for slugs in report.duplicates
        ],
        "Outdated text outside any rule": [
            f"{code(f'{one.path}:{one.line}')}: {one.says}" for one in report.findings
        ],
        "Kept three times without ever firing": list(map(code, report.kept_without_firing)),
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
    for heading, lines in lists.items():
        yield f"## {heading}"
        yield "\n".join(f"- {line}" for line in lines) or "None."


def _markdown_row(line: RuleLine) -> str:
    return row(
        code(line.slug),
        code(line.owner) if line.owner else "",
        line.severity,
        f"{line.runs:,}" + (f" ({line.indirect_runs:,} inferred or replayed)" if line.indirect_runs else ""),
        f"{line.violations:,}" + (f" ({line.waived:,} waived)" if line.waived else ""),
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
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("govbot.reviews.prune", "."), autoescape=True, undefined=StrictUndefined
    )
    helpers = {
        "summary": summary(report),
        "outcome": outcome,
        "pool_sentence": pool_sentence,
        "legend": LEGEND,
    }
    return templates.get_template("report.html.jinja").render(report=report, **helpers)


FORMATS: dict[str, Callable[[PruneReport], str]] = {
    ".md": as_markdown,
    ".json": as_json,
    ".csv": as_csv,
    ".html": as_html,
}
