"""Reading receipts, and writing runs back as receipts."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import msgspec

from govbot.core.dates import read_time
from govbot.core.reports.context import Context, Item, checked_name
from govbot.core.reports.results import MAX_DETAIL, worth_keeping
from govbot.core.text import one_line, shorten, slugify
from govbot.model.errors import Unreadable
from govbot.model.evidence import Checklist, Origin, Result, Run
from govbot.model.receipt import SCHEMA, Reason, Receipt

_NOT_CLEAN = ("fail", "error", "abstain", "not_evaluated")
_FIX = "Compare it with the receipt schema in the docs."


class _Line(msgspec.Struct, gc=False):
    """A `Receipt` whose two lists are left undecoded, since most runs repeat an earlier run's."""

    run_id: str | int
    evaluated_at: str
    checks_executed: msgspec.Raw
    reasons: msgspec.Raw = msgspec.Raw(b"null")
    schema: str | None = None
    contract_id: str | None = None
    contract_version: str | None = None
    input_identity: str | None = None
    result: str | None = None
    govbot_origin: Origin = "live"
    govbot_tool: str = ""


_LINE = msgspec.json.Decoder(_Line)
_REASONS = msgspec.json.Decoder(list[Reason] | None, strict=False)


def read_receipts(lines: Iterable[tuple[int | None, bytes]], context: Context) -> Iterator[Item]:
    for number, line in lines:
        try:
            yield _run(_LINE.decode(line), context)
        except Unreadable as fault:
            yield fault.at(context.path, number)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            if line.strip():
                cause = f"this is not a receipt: {shorten(one_line(str(error)), 200)}"
                yield Unreadable(cause, _FIX).at(context.path, number)


def _run(line: _Line, context: Context) -> Run:
    if line.schema != SCHEMA and line.schema is not None:
        raise Unreadable(f"the schema {shorten(line.schema, 40)!r} is not {SCHEMA}", "Upgrade govbot.")
    results = _results(bytes(line.reasons), bool(line.govbot_tool))
    checklist = _checklist(bytes(line.checks_executed), line.govbot_origin, line.govbot_tool)
    if not results and checklist.ids and line.result and line.result.lower() in _NOT_CLEAN:
        # Read by the letter, every rule passed in a run that says it did not.
        cause = f"the run's result is {line.result}, but no reason says for which rule"
        raise Unreadable(cause, "List the rule under `reasons`.")
    return Run(
        context.repo_of(line.contract_id),
        checked_name(str(line.run_id), "run_id"),
        context.time_of(read_time(line.evaluated_at)),
        checklist,
        results,
        _label(line.contract_version),
        _label(line.input_identity),
    )


def _label(text: str | None) -> str:
    return text[:MAX_DETAIL].replace("\0", "") if text else ""


def _id(name: str, of_tool: bool) -> str:
    return name.lower() if of_tool else checked_name(slugify(name), "a rule's slug")


@lru_cache(maxsize=8_192)
def _checklist(raw: bytes, origin: Origin, tool: str) -> Checklist:
    try:
        names = msgspec.json.decode(raw, type=list[str])
    except msgspec.ValidationError:
        raise Unreadable("checks_executed is not a list of slugs", _FIX) from None
    return Checklist(tuple(sorted({_id(name, bool(tool)) for name in names})), origin, tool.lower())


@lru_cache(maxsize=8_192)
def _results(raw: bytes, of_tool: bool) -> tuple[Result, ...]:
    return worth_keeping(_result(reason, of_tool) for reason in _REASONS.decode(raw) or ())


def _result(reason: Reason, of_tool: bool) -> Result:
    violations = reason.violations or int(reason.result == "fail")
    waived = reason.waived or 0
    if waived > violations:
        raise Unreadable(
            f"{shorten(reason.rule, 80)!r} has more waived than violations", "Correct the counts."
        )
    verdict = "fail" if violations else reason.result  # violations always count
    detail = one_line((reason.detail or "")[:MAX_DETAIL])
    return Result(_id(reason.rule, of_tool), verdict, violations, waived, reason.suppressed or 0, detail)


def as_receipt(run: Run) -> Receipt:
    """All that govbot keeps of a run, in the form that reads back as the same run."""
    return Receipt(
        schema=SCHEMA,
        run_id=run.run_id,
        contract_version=run.version or None,
        input_identity=run.subject or None,
        evaluated_at=f"{datetime.fromtimestamp(run.at, UTC):%Y-%m-%dT%H:%M:%SZ}",
        checks_executed=list(run.checklist.ids),
        reasons=[
            Reason(
                r.rule,
                r.verdict,
                r.violations or None,
                r.waived or None,
                r.suppressed or None,
                r.detail or None,
            )
            for r in run.results
        ],
        govbot_origin=run.checklist.origin,
        govbot_tool=run.checklist.tool,
    )


def receipt_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Receipt)}
