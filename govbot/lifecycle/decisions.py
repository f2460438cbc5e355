"""Keep, lower, restore and delete: making the decision, the edit it stands for, and its record."""

import re
from collections.abc import Iterable, Sequence
from datetime import date

import msgspec

from govbot.errors import BadInput
from govbot.lifecycle.status import Status, TrackedRule
from govbot.lifecycle.wording import figures_sentence
from govbot.rules.changes import Edits, apply_changes
from govbot.rules.compile import compile_rules, parse_rule_files
from govbot.rules.edit import Changes, rename_in_words, return_rule
from govbot.rules.history import ACTIONS, FROM_EVIDENCE, TRAILER, WEAKENING, Action, Life, RuleDecision
from govbot.rules.lint_checks import arguments_of
from govbot.rules.rule import ArgumentValue, Rule, Severity, is_below
from govbot.settings.keys import Settings
from govbot.settings.layout import Files, Layout
from govbot.text import one_line, plural, shorten

MAX_REASON = 1_000
# Forges act on @names and #numbers in a commit message, and JSON can spell both another way.
_INERT = str.maketrans({"@": "\\u0040", "#": "\\u0023", "[": "\\u005b"})


def decide(
    tracked: TrackedRule,
    action: Action,
    day: date,
    reason: str = "",
    by: str = "",
    to: Severity | None = "info",
) -> RuleDecision:
    """A decision on this rule: a person's if `by` names one, else govbot's proposal.

    Lowering `to` None takes the rule's words out and leaves its severity.
    """
    rule, status = tracked.rule, tracked.status
    reason = one_line(reason)
    if len(reason) > MAX_REASON:
        raise BadInput(f"A reason has at most {MAX_REASON:,} characters.")
    if action == "keep" and by and not reason:
        raise BadInput("A keep needs a reason: say why the rule should stay.")
    if refusal := _refusal(tracked, action, to):
        raise BadInput(refusal)
    renames, copies = tracked.corrections if action == "keep" else ((), ())
    return RuleDecision(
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
        severity={"lower": to, "restore": _severity_before(tracked)}.get(action),
        last_review=rule.reviewed_at,
        moves=() if action == "delete" else tracked.moves,
        renames=renames,
        copies=copies,
    )


def takes_words_out(decision: RuleDecision, tracked: TrackedRule) -> bool:
    is_stated = bool(tracked.statement and tracked.statement.places)
    return is_stated and decision.action in WEAKENING and decision.severity != "warn"


def puts_words_back(decision: RuleDecision, tracked: TrackedRule) -> bool:
    return decision.action == "restore" and _lacks_words(tracked)


def goes_beyond_evidence(decision: RuleDecision, status: Status) -> bool:
    """Taking only the words out is for a rule that fires, so evidence has no say in it."""
    weakens = decision.action == "delete" or (decision.action == "lower" and decision.severity is not None)
    is_suggested = "ineffective" in status.flags or (decision.action == "lower" and "noisy" in status.flags)
    return weakens and not is_suggested and status.proposal not in (decision.action, "delete")


def verb(decision: RuleDecision) -> str:
    return "withhold" if decision.action == "lower" and not decision.severity else decision.action


def _lacks_words(tracked: TrackedRule) -> bool:
    statement = tracked.statement
    stand_elsewhere = statement and (statement.generated or statement.is_echoed)
    return bool(statement and (statement.withheld_since or (statement.removals and stand_elsewhere)))


def _refusal(tracked: TrackedRule, action: Action, to: Severity | None) -> str:
    """Why the decision cannot be made, if that is so."""
    rule, statement, deleted = tracked.rule, tracked.statement, tracked.life.deleted
    if action == "restore":
        is_whole = not (deleted or _severity_before(tracked) or _lacks_words(tracked))
        return "The rule is neither lowered nor withheld, so there is nothing to restore." * is_whole
    if deleted:
        return f"The rule was deleted on {deleted}. Restore it first."
    if action == "keep":
        return ""
    if statement and statement.has_wrong_value:
        return "Its instruction disagrees with a pinned value. Run `govbot lint --fix` first."
    if statement and statement.reworded:
        return "Its instruction was reworded or moved. Run `govbot adopt --write` to update its entry first."
    if statement and statement.obstacle and not statement.is_echoed and (action == "delete" or to != "warn"):
        return f"Its words cannot be taken out. {statement.obstacle}"
    if action == "delete":
        return ""
    if statement and not rule.has_check:
        return "It has no check, so nothing would watch it once it is lowered. Give it a check, or delete it."
    if not to and not statement:
        return "The rule has no `stated_in`, so govbot does not know its words. Run `govbot adopt --write`."
    if (to and is_below(to, rule.severity)) or (to != "warn" and statement and statement.places):
        return ""
    too_low = f"The rule is {rule.severity}, so it cannot be lowered to {to}."
    return too_low if to else "Its words are already out."


def _severity_before(tracked: TrackedRule) -> Severity | None:
    """What it was lowered from, whether or not it was silent then."""
    rule, earlier = tracked.rule, [severity for _, severity in tracked.life.severities[-2:-1]]
    return rule.lowered_from or next((one for one in earlier if is_below(rule.severity, one)), None)


def still_applies(decision: RuleDecision, tracked: TrackedRule) -> bool:
    """False once the rule has been reviewed some other way, or the decision could no longer be made."""
    if tracked.rule.reviewed_at != decision.last_review or _refusal(
        tracked, decision.action, decision.severity
    ):
        return False
    return decision.action != "restore" or _severity_before(tracked) == decision.severity


def apply_decisions(files: Files, decisions: Sequence[RuleDecision], settings: Settings) -> Edits:
    """The edits to the rules' entries and cases."""
    rules = {rule.slug: rule for rule in compile_rules(files, settings).rules}
    changes = {d.slug: _field_changes(d, rules[d.slug], settings) for d in decisions}
    cases = (Layout(settings).cases_file(d.slug) for d in decisions if d.action == "delete")
    corrected = _with_renames(files, decisions, settings)
    edits: Edits = {
        **corrected,
        **apply_changes({**files, **corrected}, changes, settings),
        **{path: None for path in cases if path in files},
    }
    for decision in (one for one in decisions if one.moves):
        if (path := Layout(settings).cases_file(decision.slug)) in files:
            edits[path] = _with_moves(files[path], decision.moves)
    return {path: data for path, data in edits.items() if data != files.get(path)}


def _with_renames(files: Files, decisions: Sequence[RuleDecision], settings: Settings) -> dict[str, bytes]:
    renames = {decision.slug: decision.renames for decision in decisions if decision.renames}
    parsed = parse_rule_files(files, settings) if renames else {}
    return {path: rename_in_words(files[path], parsed[path], renames) for path in parsed}


def _with_moves(cases: bytes, moves: Iterable[tuple[str, ...]]) -> bytes:
    """Cases that still wrote to the old place would fail once the glob has moved."""
    for move in (move for move in moves if len(move) == 2):
        old, new = (re.split(r"[*?\[{]", glob.lstrip("/"))[0] for glob in move)
        if old and not re.search(r"[\"'\\]", new):
            whole = "" if old.endswith("/") else r"(?=[/\"'])" * (old == move[0].lstrip("/"))
            cases = re.sub(rf"(?<=[\"']){re.escape(old)}{whole}".encode(), new.encode(), cases)
    return cases


def bring_back(files: Files, old: Files, life: Life, settings: Settings) -> dict[str, bytes]:
    """A deleted rule's entry and cases, from the files that last had them."""
    slug, layout, now = life.rule.slug, Layout(settings), parse_rule_files(files, settings)
    for path, parsed in parse_rule_files(old, settings).items():
        if any(section.rule.slug == slug for section in parsed.sections):
            edits = {path: return_rule(files.get(path, b""), now.get(path), old[path], parsed, slug)}
            # Its date of creation is what tells history that this is the same rule.
            if born := not life.rule.created_at and life.born:
                edits |= apply_changes({path: edits[path]}, {slug: {"created_at": str(born)}}, settings)
            return edits | {cases: old[cases] for cases in [layout.cases_file(slug)] if cases in old}
    raise BadInput(f"git does not have the entry of {slug}. Write it again with `govbot new`.")


def _field_changes(decision: RuleDecision, rule: Rule, settings: Settings) -> Changes | None:
    if decision.action == "delete":
        return None
    changes: dict[str, ArgumentValue | None] = {
        "expires_at": str(decision.term_ends(settings.lifecycle.term_days)),
        "reviewed_at": str(decision.day),
        "review_reason": decision.reason,
    }
    if decision.owner:
        changes["owner"] = decision.owner
    moves = {old: new for old, *new in decision.moves}
    for name, globs in arguments_of(rule, "scope").items():
        if moves.keys() & globs:
            changes[name] = tuple(new for glob in globs for new in moves.get(glob, [glob]))
    if decision.severity:
        changes["severity"] = decision.severity
    if decision.relapsed or decision.action == "restore":
        changes["lowered_from"] = None
    if decision.action == "lower" and decision.silent and decision.severity:
        changes["lowered_from"] = (rule.severity == "info" and rule.lowered_from) or rule.severity
    return changes


def tally(decisions: Iterable[RuleDecision]) -> str:
    """Such as `delete 1, keep 2`, with what weakens most first."""
    actions = [decision.action for decision in decisions]
    return ", ".join(f"{action} {actions.count(action)}" for action in ACTIONS if action in actions)


def subject_for(decisions: Sequence[RuleDecision]) -> str:
    if len(decisions) == 1:
        slug = re.sub(r"[^\w/.-]", "", decisions[0].slug)
        return shorten(f"{verb(decisions[0]).capitalize()} the rule {slug}", 72)
    return f"Review {plural(len(decisions), 'rule')}: {tally(decisions)}"


def trailers(decisions: Sequence[RuleDecision]) -> str:
    records = (msgspec.json.encode(decision).decode().translate(_INERT) for decision in decisions)
    return "".join(f"{TRAILER}: {record}\n" for record in records)


def commit_message(decisions: Sequence[RuleDecision]) -> str:
    return f"{subject_for(decisions)}\n\n{trailers(decisions)}"
