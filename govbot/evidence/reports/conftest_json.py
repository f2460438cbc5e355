"""Reading Conftest's JSON. It shows which namespaces were evaluated, but names only the rules that fired."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from govbot.errors import Unreadable
from govbot.evidence.reports.context import Item, ReportContext, entries_of
from govbot.evidence.reports.findings import UNNAMED, Findings

_RULE_NAMES = ("deny", "violation", "warn")
_EXCEPTED = re.compile(r'exception\[_\]\[_\] == "(\w*)"')


class _Metadata(msgspec.Struct):
    query: str | None = None


class _Finding(msgspec.Struct):
    msg: str = ""
    metadata: _Metadata | None = None


class _Evaluation(msgspec.Struct):
    """One namespace, on one file."""

    namespace: str
    filename: str = ""
    successes: int = 0
    failures: list[_Finding] | None = None
    warnings: list[_Finding] | None = None
    exceptions: list[_Finding] | None = None


def is_conftest(document: Any) -> bool:
    return any(
        isinstance(one, dict) and "namespace" in one and "filename" in one for one in entries_of(document)
    )


def read_conftest(document: Any, context: ReportContext) -> Iterator[Item]:
    try:
        evaluations = msgspec.convert(entries_of(document), list[_Evaluation], strict=False)
    except msgspec.ValidationError as error:
        raise Unreadable(f"this is not Conftest's JSON: {error}", "Write it with `-o json`.") from None
    found = Findings("conftest")
    for evaluation in sorted(evaluations, key=lambda one: one.filename):  # their order varies
        _add(evaluation, found)
    yield found.as_run(context)


def _add(evaluation: _Evaluation, found: Findings) -> None:
    package = f"data.{evaluation.namespace}"
    findings = (evaluation.failures or []) + (evaluation.warnings or [])
    for finding in findings:
        query = finding.metadata.query if finding.metadata else None
        found.failed(query or f"{package}.{UNNAMED}", evaluation.filename)
        found.broken |= not query  # it could be any rule's violation
    for exception in evaluation.exceptions or ():
        excepted = _EXCEPTED.search(exception.msg)
        found.suppressed(f"{package}.deny_{excepted[1]}" if excepted and excepted[1] else f"{package}.deny")
    if evaluation.successes > 0 or findings:
        # Not `data.main.*`, which would vouch for the namespace `main.other` too.
        for name in _RULE_NAMES:
            found.ran(f"{package}.{name}")
            found.ran_all(f"{package}.{name}_")
