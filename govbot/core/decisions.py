"""Keep, lower, restore and delete: making the decision, the edit it stands for, and its record."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from difflib import unified_diff

import msgspec

from govbot.core.layout import Files, Layout
from govbot.core.lifecycle.wording import figures_sentence
from govbot.core.rulefile.compile import compile_rules, parse_rule_files
from govbot.core.rulefile.edit import Changes, edit_rules
from govbot.core.rulefile.lock import render_lock
from govbot.core.text import decode, one_line, plural, shorten
from govbot.model.errors import BadInput
from govbot.model.history import ACTIONS, Action, Decision
from govbot.model.rule import SEVERITIES, Rule, Severity
from govbot.model.settings import Settings
from govbot.model.status import Standing

Edits = dict[str, bytes | None]  # new content by path; None removes the file

MAX_REASON = 1_000
FROM_EVIDENCE = "From the evidence:"
_TRAILER = "Govbot-Decision"
_RECORD = re.compile(rf"^[ \t]*{_TRAILER}: (\{{.*\}})[ \t\r]*$", re.MULTILINE)
# Forges act on @names and #numbers in a commit message, and JSON can spell both another way.
_INERT = str.maketrans({"@": "\\u0040", "#": "\\u0023", "[": "\\u005b"})


def decide(
    standing: Standing, action: Action, day: date, reason: str = "", by: str = "", to: Severity = "info"
) -> Decision:
    """A decision on this rule: a person's if `by` names one, else govbot's proposal."""
    rule, status = standing.rule, standing.status
    reason = one_line(reason)
    if len(reason) > MAX_REASON:
        raise BadInput(f"A reason has at most {MAX_REASON:,} characters.")
    if action == "keep" and by and not reason:
        raise BadInput("A keep needs a reason: say why the rule should stay.")
    if action == "lower" and SEVERITIES.index(to) <= SEVERITIES.index(rule.severity):
        raise BadInput(f"The rule is {rule.severity}, so it cannot be lowered to {to}.")
    if action == "restore" and not rule.lowered_from:
        raise BadInput("The rule has no lowered_from, so there is no severity to restore.")
    return Decision(
        slug=rule.slug,
        action=action,
        day=day,
        reason=reason or f"{FROM_EVIDENCE} {figures_sentence(status)}",
        by=by,
        own_reason=bool(reason),
        evidence=figures_sentence(status),
        proposed=status.proposal,
        silent="silent" in status.flags,
        relapsed="relapsed" in status.flags,
        severity={"lower": to, "restore": rule.lowered_from}.get(action),
        last_review=rule.reviewed_at,
    )


def still_applies(decision: Decision, rule: Rule) -> bool:
    """False once the rule has been reviewed some other way, or is already where the decision would put it."""
    if rule.reviewed_at != decision.last_review:
        return False
    if decision.action == "lower":
        return SEVERITIES.index(decision.severity or "info") > SEVERITIES.index(rule.severity)
    return decision.action != "restore" or rule.lowered_from == decision.severity


def apply_decisions(files: Files, decisions: Sequence[Decision], settings: Settings) -> Edits:
    severities = {rule.slug: rule.severity for rule in compile_rules(files, settings).rules}
    changes = {d.slug: _field_changes(d, severities[d.slug], settings) for d in decisions}
    cases = (Layout(settings).cases_file(d.slug) for d in decisions if d.action == "delete")
    return apply_changes(files, changes, settings) | {path: None for path in cases if path in files}


def apply_changes(files: Files, changes: Mapping[str, Changes | None], settings: Settings) -> Edits:
    """The rule files with these changes, and the lock to match where there is one."""
    edited = {
        path: edit_rules(files[path], parsed, changes)
        for path, parsed in parse_rule_files(files, settings).items()
        if any(section.rule.slug in changes for section in parsed.sections)
    }
    lock_file = Layout(settings).lock_file
    if lock_file in files:
        lock = render_lock(compile_rules({**files, **edited}, settings).rules)
        edited[lock_file] = lock.replace(b"\n", b"\r\n") if b"\r\n" in files[lock_file] else lock
    return {path: data for path, data in edited.items() if data != files[path]}


def _field_changes(decision: Decision, severity: Severity, settings: Settings) -> Changes | None:
    if decision.action == "delete":
        return None
    changes: dict[str, str | None] = {
        "expires_at": str(decision.day + timedelta(settings.lifecycle.term_days)),
        "reviewed_at": str(decision.day),
        "review_reason": decision.reason,
    }
    if decision.severity:
        changes["severity"] = decision.severity
    if decision.relapsed or decision.action == "restore":
        changes["lowered_from"] = None
    if decision.action == "lower" and decision.silent:
        changes["lowered_from"] = severity
    return changes


def diff(before: Files, edits: Edits) -> str:
    lines: list[str] = []
    for path, data in edits.items():
        old, new = (decode(side or b"").splitlines() for side in (before.get(path), data))
        names = (f"a/{path}" if path in before else "/dev/null", "/dev/null" if data is None else f"b/{path}")
        lines += unified_diff(old, new, *names, lineterm="")
    return "".join(f"{line}\n" for line in lines)


def tally(decisions: Iterable[Decision]) -> str:
    """Such as `delete 1, keep 2`, with what weakens most first."""
    actions = [decision.action for decision in decisions]
    return ", ".join(f"{action} {actions.count(action)}" for action in ACTIONS if action in actions)


def commit_message(decisions: Sequence[Decision], subject: str = "") -> str:
    if not subject and len(decisions) == 1:
        slug = re.sub(r"[^\w/.-]", "", decisions[0].slug)
        subject = shorten(f"{decisions[0].action.capitalize()} the rule {slug}", 72)
    subject = subject or f"Review {plural(len(decisions), 'rule')}: {tally(decisions)}"
    records = (msgspec.json.encode(decision).decode().translate(_INERT) for decision in decisions)
    return f"{subject}\n\n" + "".join(f"{_TRAILER}: {record}\n" for record in records)


def read_records(message: str) -> list[Decision]:
    records = []
    for text in _RECORD.findall(message):
        with suppress(msgspec.DecodeError):  # a mangled record leaves the edit to speak for itself
            records.append(msgspec.json.decode(text, type=Decision))
    return records
