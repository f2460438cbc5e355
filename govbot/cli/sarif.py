"""Writing findings as SARIF 2.1.0, for code scanning and editors."""

from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Any, Literal
from urllib.parse import quote

from msgspec import Struct

from govbot import __version__

SarifLevel = Literal["error", "warning", "note"]

# Square brackets make a link in a SARIF message, and braces a placeholder.
_AS_TEXT = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


class SarifFinding(Struct, frozen=True):
    rule_id: str
    level: SarifLevel
    message: str
    path: str | None = None  # from the repository's root
    line: int | None = None
    fingerprint: str = ""  # identifies it when its line moves
    suppressed: str = ""  # the reason it was dismissed or waived


def sarif_log(
    findings: Iterable[SarifFinding], descriptions: Mapping[str, str] | None = None, complete: bool = True
) -> dict[str, Any]:
    """One run. `descriptions` are by rule id, and may name rules that found nothing."""
    results = [_result(finding) for finding in findings]
    known = {result["ruleId"]: "" for result in results} | dict(descriptions or {})
    rules = [{"id": name, "shortDescription": _message(text or name)} for name, text in known.items()]
    run = {
        "tool": {"driver": {"name": "govbot", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": complete}],
        "results": results,
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(finding: SarifFinding) -> dict[str, Any]:
    result: dict[str, Any] = {
        "ruleId": finding.rule_id,
        "level": finding.level,
        "message": _message(finding.message),
    }
    if finding.path:
        path = PurePath(finding.path)
        uri = path.as_uri() if path.is_absolute() else quote(finding.path, errors="surrogateescape")
        region = {"region": {"startLine": finding.line}} if finding.line else {}
        result["locations"] = [{"physicalLocation": {"artifactLocation": {"uri": uri}, **region}}]
    if finding.fingerprint:
        result["partialFingerprints"] = {"govbot/v1": finding.fingerprint}
    if finding.suppressed:
        result["suppressions"] = [{"kind": "external", "justification": finding.suppressed}]
    return result


def _message(text: str) -> dict[str, str]:
    return {"text": text.translate(_AS_TEXT)}
