"""The receipt, govbot's own format that any checker may write: reading it, and writing runs back as it."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import lru_cache
from hashlib import sha256
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from govbot.dates import read_time
from govbot.errors import Unreadable
from govbot.evidence.doubts import BadRecord, day_in, digest
from govbot.evidence.reports.context import Item, ReportContext, checked_name, entries_of
from govbot.evidence.runs import MAX_DETAIL, Checklist, Origin, Result, Run, Source, Verdict, worth_keeping
from govbot.text import one_line, shorten, slugify

SCHEMA = "govbot.receipt/1"

Amount = Annotated[int, Meta(ge=0, le=10**9)]


class Reason(Struct, frozen=True, omit_defaults=True, gc=False):
    """One rule's result. A rule that ran and has no reason passed."""

    rule: str
    result: Verdict
    violations: Annotated[Amount, Meta(description="1 on a fail, if absent.")] | None = None
    waived: Annotated[Amount, Meta(description="How many of the violations were overridden.")] | None = None
    suppressed: Annotated[Amount, Meta(description="Findings silenced in the source.")] | None = None
    detail: Annotated[str, Meta(description="A place or a short code. 200 characters are kept.")] | None = (
        None
    )


class Receipt(Struct, kw_only=True, omit_defaults=True):
    """One run of a checker."""

    schema: Annotated[str, Meta(pattern=r"^govbot\.receipt/1$")] | None = None
    run_id: Annotated[str, Meta(min_length=1, description="The same id in a repository is the same run.")]
    contract_id: Annotated[str, Meta(description="The repository; the current one if absent.")] | None = None
    contract_version: Annotated[str, Meta(description="sha256: and the lock's digest.")] | None = None
    input_identity: Annotated[str, Meta(description="What was judged, such as git:SHA.")] | None = None
    session: Annotated[str, Meta(description="An opaque digest of the agent's session.")] | None = None
    agent: Annotated[str, Meta(description="The coding agent whose work was judged.")] | None = None
    model: Annotated[str, Meta(description="That agent's model.")] | None = None
    control_version: Annotated[str, Meta(description="The checker and its version.")] | None = None
    evaluated_at: Annotated[str, Meta(description="ISO 8601; UTC if it has no zone.")]
    checks_executed: Annotated[list[str], Meta(description="The rules that ran.")]
    result: Annotated[str, Meta(description="The run's outcome. A fail or error needs a reason.")] | None = (
        None
    )
    reasons: list[Reason] | None = None
    side_effects_before_result: bool | None = None
    govbot_origin: Annotated[Origin, Meta(description="How the evidence came about.")] = "live"
    govbot_tool: Annotated[str, Meta(description="The tool whose ids these are, if not slugs.")] = ""
    govbot_definitions: Annotated[
        tuple[tuple[str, str], ...], Meta(description="Each slug, and the definition that ran.")
    ] = ()


_NOT_CLEAN = ("fail", "error", "abstain", "not_evaluated")
_VERDICTS: dict[str, Verdict] = {verdict: verdict for verdict in get_args(Verdict)}
_FIX = "Compare it with the receipt schema in the docs."
_CHECKS_EXECUTED = re.compile(r'"checks_executed"\s*:\s*\[([^\]\[{}]*)\]')
_SLUG = re.compile(r"[\w./: -]{1,400}")
_DIGEST = re.compile(r"[0-9a-f]{16,64}")
_LABEL = re.compile(r"\w[\w .:/@()\[\]-]{0,79}")


class _Reason(Reason, frozen=True, gc=False):
    result: str  # type: ignore[assignment]  # in any letter case


class _Line(msgspec.Struct, gc=False):
    """A `Receipt` whose checklist is left undecoded, since most runs repeat an earlier run's."""

    run_id: str | int
    evaluated_at: str
    checks_executed: msgspec.Raw
    reasons: list[_Reason] | None = None
    schema: str | None = None
    contract_id: str | None = None
    contract_version: str | None = None
    input_identity: str | None = None
    session: str | None = None
    agent: str | None = None
    model: str | None = None
    result: str | None = None
    govbot_origin: Origin = "live"
    govbot_tool: str = ""
    govbot_definitions: msgspec.Raw = msgspec.Raw(b"[]")
    govbot_published: Source | None = None


_LINE = msgspec.json.Decoder(_Line, strict=False)


def holds_receipts(document: Any) -> bool:
    entries = (entry for entry in entries_of(document) if isinstance(entry, dict))
    return any("checks_executed" in entry or "evaluated_at" in entry for entry in entries)


def read_receipt_list(document: Any, context: ReportContext) -> Iterator[Item]:
    return read_receipts(((None, msgspec.json.encode(entry)) for entry in entries_of(document)), context)


def read_receipts(lines: Iterable[tuple[int | None, bytes]], context: ReportContext) -> Iterator[Item]:
    previous: dict[str | None, tuple[_Line, Run]] = {}  # by the repository named
    for number, text in lines:
        try:
            line = _LINE.decode(text)
            before = previous.get(line.contract_id)
            if before and _checks_the_same(line, before[0]):
                yield _run(line, before[1].repo, before[1].checklist, context)
            else:
                ids, definitions = bytes(line.checks_executed), bytes(line.govbot_definitions)
                checklist = _checklist(ids, line.govbot_origin, line.govbot_tool, definitions)
                run = _run(line, context.repo_of(line.contract_id), checklist, context)
                previous[line.contract_id] = line, run
                yield run
        except Unreadable as fault:
            yield _bad_line(fault, context.path, number, text)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            if text.strip():
                cause = f"this is not a receipt: {shorten(one_line(str(error)), 200)}"
                yield _bad_line(Unreadable(cause, _FIX), context.path, number, text)


def _bad_line(fault: Unreadable, path: str, number: int | None, data: bytes) -> BadRecord:
    """It names its rules only if it is one receipt whose list of them is whole, and they are slugs."""
    text = data.decode(errors="replace").strip()
    record = BadRecord(
        path,
        number,
        fault.cause,
        fault.fix,
        content=digest(text),
        day=day_in("".join(_text_of("evaluated_at", text)[:1])),
    )
    lists = _CHECKS_EXECUTED.findall(text)
    if len(lists) != 1 or not text.startswith("{") or text.count('"run_id"') > 1 or '{"schema"' in text[1:]:
        return record
    [repo] = _text_of("contract_id", text)[:1] or [""]
    names = [*re.findall(r'"([^"]*)"', lists[0]), *_text_of("rule", text)]
    is_plain = not re.search(r'"govbot_tool"\s*:\s*"[^"]', text) and all(map(_SLUG.fullmatch, names))
    return replace(record, rules=tuple(sorted(set(map(slugify, names)))) if is_plain else (), repo=repo)


def _text_of(key: str, line: str) -> list[str]:
    return re.findall(rf'"{key}"\s*:\s*"([^"\\\0-\x1f]{{1,400}})"', line)


def _checks_the_same(one: _Line, other: _Line) -> bool:
    return (
        one.checks_executed == other.checks_executed
        and one.govbot_origin == other.govbot_origin
        and one.govbot_tool == other.govbot_tool
        and one.govbot_definitions == other.govbot_definitions
    )


def _run(line: _Line, repo: str, checklist: Checklist, context: ReportContext) -> Run:
    if line.schema != SCHEMA and line.schema is not None:
        raise Unreadable(f"the schema {shorten(line.schema, 40)!r} is not {SCHEMA}", "Upgrade govbot.")
    tool, version, subject = checklist.tool, line.contract_version or "", line.input_identity or ""
    results = worth_keeping([_result(reason, tool) for reason in line.reasons]) if line.reasons else ()
    if (
        line.result != "pass"
        and not (results and results[0].violations)
        and _is_unexplained(line, checklist, results)
    ):
        # Read by the letter, every rule passed in a run that says it did not.
        cause = f"the run's result is {line.result}, but no reason says for which rule"
        raise Unreadable(cause, "List the rule under `reasons`.")
    if "\0" in version or "\0" in subject:
        raise Unreadable("this receipt holds a NUL character", "Remove it.")
    run_id, at = checked_name(str(line.run_id), "run_id"), context.time_of(read_time(line.evaluated_at))
    run = Run(repo, run_id, at, checklist, results, version[:MAX_DETAIL], subject[:MAX_DETAIL])
    if line.session or line.agent:
        run.session, run.agent, run.model = _whose(line.session or "", line.agent or "", line.model or "")
    run.published = line.govbot_published
    return run


@lru_cache(maxsize=1_024)
def _whose(session: str, agent: str, model: str) -> tuple[str, str, str]:
    """Any checker may have written these, and they are published, so no free text is kept."""
    if session and not _DIGEST.fullmatch(session):
        session = sha256(session.encode()).hexdigest()[:16]
    agent = agent if not agent or _LABEL.fullmatch(agent) else "unnamed"
    return session, agent, model if _LABEL.fullmatch(model) else ""


def _is_unexplained(line: _Line, checklist: Checklist, results: tuple[Result, ...]) -> bool:
    is_clean = len(results) < len(checklist.ids) and not any(one.verdict in _NOT_CLEAN for one in results)
    return is_clean and (line.result or "").lower() in _NOT_CLEAN


@lru_cache(maxsize=65_536)
def _id(name: str, tool: str) -> str:
    return name.lower() if tool else checked_name(slugify(name), "a rule's slug")


@lru_cache(maxsize=8_192)
def _checklist(ids: bytes, origin: Origin, tool: str, definitions: bytes) -> Checklist:
    try:
        names = msgspec.json.decode(ids, type=list[str])
    except msgspec.ValidationError:
        raise Unreadable("checks_executed is not a list of slugs", _FIX) from None
    digests = msgspec.json.decode(definitions, type=tuple[tuple[str, str], ...])
    return Checklist(tuple(sorted({_id(name, tool) for name in names})), origin, tool.lower(), digests)


@lru_cache(maxsize=4_096)
def _result(reason: _Reason, tool: str) -> Result:
    stated = _VERDICTS.get(reason.result.lower())
    if not stated:
        raise Unreadable(f"{shorten(reason.result, 40)!r} is not a result", f"Use {', '.join(_VERDICTS)}.")
    violations, waived = reason.violations or int(stated == "fail"), reason.waived or 0
    if waived > violations:
        raise Unreadable(
            f"{shorten(reason.rule, 80)!r} has more waived than violations", "Correct the counts."
        )
    verdict = "fail" if violations else stated  # violations always count
    detail = reason.detail[:MAX_DETAIL] if reason.detail else ""
    detail = detail if detail.isprintable() else one_line(detail)
    return Result(_id(reason.rule, tool), verdict, violations, waived, reason.suppressed or 0, detail)


def as_receipt(run: Run) -> Receipt:
    """All that govbot keeps of a run, in the form that reads back as the same run."""
    return Receipt(
        schema=SCHEMA,
        run_id=run.run_id,
        contract_version=run.version or None,
        input_identity=run.subject or None,
        session=run.session or None,
        agent=run.agent or None,
        model=run.model or None,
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
        govbot_definitions=run.checklist.definitions,
    )


def receipt_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Receipt)}
