"""Reading `rule_report.json`: lists of `{"slug", "passed"}`, each of them one run."""

from collections.abc import Iterator
from typing import Any

import msgspec

from govbot.errors import Unreadable
from govbot.evidence.reports.context import Item, ReportContext, checked_name
from govbot.evidence.runs import Checklist, Result, worth_keeping
from govbot.text import slugify


class _Entry(msgspec.Struct):
    slug: str
    passed: bool | None


def rule_lists(document: Any) -> dict[str, Any]:
    """The lists of verdicts in a JSON document, by their key."""
    candidates = document if isinstance(document, dict) else {"": document}
    return {
        key: value
        for key, value in candidates.items()
        if isinstance(value, list) and any(isinstance(item, dict) and "passed" in item for item in value)
    }


def read_rule_report(document: Any, context: ReportContext) -> Iterator[Item]:
    for key, value in rule_lists(document).items():
        try:
            results = [_result(entry) for entry in msgspec.convert(value, list[_Entry], strict=False)]
        except msgspec.ValidationError as error:
            fix = 'Each entry needs a "slug", and "passed" as true or false.'
            yield Unreadable(f"the list {key!r} cannot be read: {error}", fix).at(context.path)
            continue
        checklist = Checklist(tuple(sorted({result.rule for result in results})))
        yield context.run_of(checklist, worth_keeping(results), key)


def _result(entry: _Entry) -> Result:
    slug = checked_name(slugify(entry.slug), "a rule's slug")
    if entry.passed is None:
        return Result(slug, "not_evaluated")
    return Result(slug, "pass") if entry.passed else Result(slug, "fail", 1)
