"""Reading SARIF 2.1.0: a run's findings, and whether its silence about a rule may count as a pass."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from operator import attrgetter
from urllib.parse import unquote

import msgspec

from govbot.errors import Unreadable
from govbot.evidence.reports import ruff, sarif_log
from govbot.evidence.reports.context import Item, ReportContext
from govbot.evidence.reports.findings import UNNAMED, Findings, place
from govbot.evidence.reports.json_parsing import decode
from govbot.evidence.reports.linters import ESLINT_NO_SUCH_RULE, LIST_WHAT_THEY_LOADED, may_hide_violations
from govbot.evidence.reports.sarif_log import Location, Log, SarifResult, ToolRun
from govbot.evidence.runs import Verdict
from govbot.text import shorten

_RUNS = re.compile(rb'"runs"\s*:\s*[\[n]')
_MARK = re.compile(
    rb'"(?:driver|ruleId|invocations)"\s*:|"version"\s*:\s*"2\.1\.0"|"\$schema"[^,]{0,200}sarif'
)
_SEMGREP_BAD_RULE = re.compile(r"(?:Rule|Pattern) parse error in rule ([\w./-]+):")
_BANDIT_NO_LINES = re.compile(rb'"_totals"\s*:\s*\{[^}]*"loc"\s*:\s*0\b')
_SCHEME_HOST_OR_QUERY = re.compile(r"^[a-z][a-z0-9+.-]*://[^/]*|\?.*", re.IGNORECASE)
_NOT_FAILURES: dict[str, Verdict] = {
    "pass": "pass",
    "notapplicable": "not_evaluated",
    "informational": "not_evaluated",
    "open": "abstain",
    "review": "abstain",
}
# Findings that agree in all of these are judged once.
_LIKENESS = attrgetter("rule_id", "rule_index", "rule", "kind", "level", "baseline_state", "suppressions")


def is_sarif(head: bytes) -> bool:
    return head.lstrip().startswith(b"{") and bool(_RUNS.search(head) and _MARK.search(head))


def read_sarif(data: bytearray, context: ReportContext) -> Iterator[Item]:
    for number, run in enumerate(_decode(data), 1):
        try:
            yield _findings(run).as_run(context, str(number))
        except Unreadable as fault:
            yield Unreadable(f"run {number}: {fault.cause}", fault.fix).at(context.path)


def _decode(data: bytearray) -> list[ToolRun]:
    # The version is read first, since other versions have another shape.
    version = decode(data, sarif_log.Versioned, "SARIF 2.1.0").version
    if version and not version.startswith("2.1"):
        fix = "Have the tool write SARIF 2.1.0. For .NET, add `,version=2.1` to ErrorLog."
        raise Unreadable(f"this is SARIF {shorten(version, 20)!r}, which govbot does not read", fix)
    log = decode(data, Log, "SARIF 2.1.0")
    if not log.runs:
        raise Unreadable("this SARIF log holds no runs", "Check the tool that wrote it.")
    return log.runs


def _findings(run: ToolRun) -> Findings:
    words = (run.tool.driver.name or "").split()
    if not words:
        raise Unreadable("its tool has no name, so no rule can claim it", "Set tool.driver.name.")
    found = Findings(words[0])
    found.broken = _read_nothing(run, found.tool)
    _add_invocations(run, found)
    results = run.results or []
    if found.tool == "eslint":
        results = _without_missing_definitions(results, run.tool, found)
    first = {_LIKENESS(finding): finding for finding in reversed(results)}
    add = _add_conftest_finding if found.tool == "conftest" else _add_finding
    for likeness, times in Counter(map(_LIKENESS, results)).items():
        if first[likeness].baseline_state != "absent":
            add(_rule_of(first[likeness], run.tool), first[likeness], times, found)
    _add_quiet_rules(run, found)
    if found.tool == "ruff":
        ruff.withhold_names((rule.help_uri for rule in run.tool.driver.rules or () if rule.help_uri), found)
    return found


def _read_nothing(run: ToolRun, tool: str) -> bool:
    elsewhere = run.external_property_file_references
    return (
        run.results is None
        or bool(elsewhere and elsewhere.results)
        or (tool == "eslint" and not run.artifacts)
        or (tool == "bandit" and bool(_BANDIT_NO_LINES.search(bytes(run.properties))))
    )


def _add_invocations(run: ToolRun, found: Findings) -> None:
    for invocation in run.invocations or ():
        found.time = invocation.end_time_utc or invocation.start_time_utc or found.time
        found.broken |= invocation.execution_successful is False
        execution = invocation.tool_execution_notifications or []
        for notice in execution + (invocation.tool_configuration_notifications or []):
            level = _level(notice, run.tool)
            # Even a warning: that is all Semgrep says of a file that it could not parse.
            found.broken |= level not in ("note", "none")
            if level == "error" and (rule := _rule_at_fault(notice, run.tool)):
                found.gave(rule, "error")


def _level(notice: sarif_log.Notification, tool: sarif_log.Tool) -> str:
    kind = notice.descriptor and _look_up(notice.descriptor, tool, attrgetter("notifications"))
    usual = kind.default_configuration if kind else None
    return (notice.level or (usual and usual.level) or "warning").lower()


def _rule_at_fault(notice: sarif_log.Notification, tool: sarif_log.Tool) -> str | None:
    if notice.associated_rule:
        return _rule_id(notice.associated_rule, tool)
    named = _SEMGREP_BAD_RULE.match((notice.message and notice.message.text) or "")
    return named[1] if named else None


def _without_missing_definitions(
    results: list[SarifResult], tool: sarif_log.Tool, found: Findings
) -> list[SarifResult]:
    real = []
    for finding in results:
        if ESLINT_NO_SUCH_RULE.search(bytes(finding.message)):
            found.gave(_rule_of(finding, tool), "error")
        else:
            real.append(finding)
    return real


def _add_finding(rule: str, finding: SarifResult, times: int, found: Findings) -> None:
    kind = finding.kind or ("open" if finding.level == "none" else "fail")
    if found.tool == "ruff" and not ruff.admit_finding(rule, found):
        return
    if verdict := _NOT_FAILURES.get(kind.lower()):
        found.gave(rule, verdict)
        if verdict == "pass":
            found.origin = "live"
            found.ran(rule)
    elif any(suppression.status in (None, "accepted") for suppression in finding.suppressions or ()):
        found.suppressed(rule, times)
    else:
        found.failed(rule, _place(finding), times)
        found.broken |= may_hide_violations(rule)


def _add_conftest_finding(rule: str, finding: SarifResult, times: int, found: Findings) -> None:
    """Conftest's ids are NAMESPACE/OUTCOME, so they show which namespaces ran but not which rules."""
    namespace, _, outcome = rule.rpartition("/")
    if outcome == "skip":
        return
    found.ran(f"{namespace}/deny", f"{namespace}/warn")
    if outcome == "allow":
        found.suppressed(rule, times)
    elif outcome != "success":
        _add_finding(rule, finding, times, found)


def _add_quiet_rules(run: ToolRun, found: Findings) -> None:
    if found.origin == "live" or found.tool == "conftest":
        return  # it has said what ran
    listed = [rule for part in _components(run.tool) for rule in part.rules or () if rule.id]
    enabled = {r.id: r.default_configuration.enabled for r in listed if r.default_configuration}
    for invocation in run.invocations or ():
        for override in invocation.rule_configuration_overrides or ():
            if override.configuration.enabled is not None:
                enabled[_rule_id(override.descriptor, run.tool)] = override.configuration.enabled
    off = {rule for rule, on in enabled.items() if rule and on is False}
    if found.tool in LIST_WHAT_THEY_LOADED:
        found.ran(*(rule.id for rule in listed if rule.id and rule.id not in off))
        return
    found.ran_all()
    for rule in off:
        found.gave(rule, "not_evaluated")  # a finding outranks this, as it must for ruff


def _rule_of(finding: SarifResult, tool: sarif_log.Tool) -> str:
    named = finding.rule or sarif_log.Reference()
    index = named.index if named.index is not None else finding.rule_index
    return finding.rule_id or _rule_id(msgspec.structs.replace(named, index=index), tool) or UNNAMED


def _rule_id(reference: sarif_log.Reference, tool: sarif_log.Tool) -> str | None:
    if reference.id:
        return reference.id
    rule = _look_up(reference, tool, attrgetter("rules"))
    return rule.id if rule else None


def _look_up(
    reference: sarif_log.Reference,
    tool: sarif_log.Tool,
    among: Callable[[sarif_log.Component], list[sarif_log.Descriptor] | None],
) -> sarif_log.Descriptor | None:
    component = _component(reference, tool)
    known = (among(component) if component else None) or []
    if reference.index is not None and 0 <= reference.index < len(known):
        return known[reference.index]
    same = (d for d in known if (d.guid and d.guid == reference.guid) or (d.id and d.id == reference.id))
    return next(same, None)


def _component(reference: sarif_log.Reference, tool: sarif_log.Tool) -> sarif_log.Component | None:
    wanted, extensions = reference.tool_component, tool.extensions or []
    if wanted and wanted.index is not None and wanted.index >= 0:
        return extensions[wanted.index] if wanted.index < len(extensions) else None
    if wanted and wanted.guid:
        return next((part for part in _components(tool) if part.guid == wanted.guid), None)
    return tool.driver


def _components(tool: sarif_log.Tool) -> list[sarif_log.Component]:
    return [tool.driver, *(tool.extensions or ())]


def _place(finding: SarifResult) -> str:
    try:
        where = msgspec.json.decode(finding.locations, type=list[Location], strict=False)[0].physical_location
    except ValueError, IndexError, msgspec.DecodeError:
        return ""  # a finding counts with or without a place
    path = _SCHEME_HOST_OR_QUERY.sub("", where.artifact_location.uri or "")
    return place(unquote(path), where.region.start_line)
