"""Why a rule's silence is no proof. Each answer is one sentence, which also says what would settle it."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from govbot.builtin_checks.arguments import read_globs
from govbot.builtin_checks.base import matches
from govbot.checker.rulebook import prepare
from govbot.evidence.claims import Claims
from govbot.evidence.days import Recorded
from govbot.evidence.doubts import Doubt
from govbot.lifecycle.measure import Figures
from govbot.lifecycle.provenance import provenance
from govbot.lifecycle.status import TrackedRule
from govbot.rules.records import Records
from govbot.rules.rule import IdleGlob
from govbot.settings.keys import Lifecycle
from govbot.text import one_line, plural, shorten

# A mistake in the pattern of one of these gives clean runs for ever.
_NEED_PROOF = ("added_lines", "message", "command", "code", "ran")


def breakage(tracked: TrackedRule, figures: Figures, limits: Lifecycle) -> str:
    """Why its check is broken, if it is."""
    evidence = tracked.evidence
    for idle in tracked.idle_globs:
        if idle.moved_to:
            return (
                f"the files of {_glob(idle)} were renamed, so it must become "
                f"{_quoted(', '.join(idle.corrected))}"
            )
        if idle.fate == "renamed":
            return f"the files of {_glob(idle)} were renamed, so write their new place in the rule"
        if idle.fate == "removed" and not evidence.selftest:
            return f"the files of {_glob(idle)} were removed, so drop that glob or add a `must_fail` case"
    if evidence.selftest is False:
        return "its latest self-test failed, so correct the check or its cases until `govbot test` passes"
    cause = f" ({_quoted(evidence.error)})" if evidence.error else ""
    if figures.undecided >= limits.broken_errors and figures.undecided > figures.decided:
        runs = f"{figures.undecided:,} of its {figures.undecided + figures.decided:,} runs"
        return (
            f"its check gave no result in {runs} of the last {limits.broken_days} days{cause}, so correct it"
        )
    if figures.only_errors:
        return f"its check gave only errors when it last ran{cause}, so correct it and run it"
    return ""


def lasting_holds(tracked: TrackedRule, figures: Figures, records: Records, as_of: date) -> Iterator[str]:
    """What is lacking in the rule or its runs."""
    rule, status, evidence, limits = (
        tracked.rule,
        tracked.status,
        tracked.evidence,
        records.settings.lifecycle,
    )
    if "partial" in status.flags:
        yield "its check sees only part of it, so give it one that sees all, and remove `covers: part`"
    if "reworded" in status.flags:
        yield "its instruction was changed, so run `govbot adopt --write` to update its entry"
    if tracked.statement and tracked.statement.obstacle:
        yield "govbot cannot take its words out, so do what `govbot show` says of them"
    if status.quiet_runs < limits.min_runs:
        more = plural(limits.min_runs - status.quiet_runs, "more run")
        yield f"it has been checked too few times, so wait for {more}"
    if not status.runs_90d:
        yield (
            f"nothing has been in its scope for {limits.window_days} days, so see "
            f"whether its globs are still right"
        )
    for idle in tracked.idle_globs:
        if idle.fate == "never there" and _is_unproven(idle, tracked):
            yield (
                f"it is unproven, since {_glob(idle)} matches no file, so correct it or add "
                f"a `must_fail` case for it"
            )
    if not status.can_fire and (rule.check in _NEED_PROOF or figures.live < limits.min_runs):
        by_cases = "add a `must_fail` case if it has none, and run `govbot test`"
        settles = "let it report one violation" if rule.check == "external" else by_cases
        yield f"it is unproven, since nothing shows that its check can find a violation, so {settles}"
    if figures.live < limits.min_runs and rule.severity == "block":
        more = plural(limits.min_runs - figures.live, "more live run")
        yield f"what it blocks is never merged and git's history cannot show it, so wait for {more}"
    if records.has_hooks and _lacks_hook_runs(tracked):
        yield (
            "what hooks stop never reaches CI, and none of its clean runs came from a hook, so run "
            "`govbot publish` where agents work"
        )
    if evidence.last_unread and (as_of - evidence.last_unread).days < limits.silent_days:
        until = evidence.last_unread + timedelta(limits.silent_days)
        yield (
            f"a commit of {evidence.last_unread} could not be replayed, so see `govbot "
            f"backtest` or wait until {until}"
        )
    for tool, seen in evidence.tools_seen.items():
        if (as_of - seen).days > limits.unobserved_days:
            yield (
                f"{_quoted(tool)} reports it too and has had no healthy run lately, so "
                f"ingest a report of that tool"
            )
    if records.history.cut_off:
        yield "this clone is shallow and could hide a change to its check, so run `git fetch --unshallow`"


def open_doubts(records: Records, recorded: Recorded, as_of: date) -> list[Doubt]:
    """Those that hold some rule back, newest first."""
    aside, days = {one.id for one in records.settings.set_aside}, records.settings.lifecycle.doubt_days
    recent = [doubt for doubt in recorded.doubts if (as_of - doubt.day).days < days and doubt.id not in aside]
    claims = Claims(records.history.lives.values() if recent else ())
    return [doubt for doubt in recent if _holds(doubt, claims)]


def _holds(doubt: Doubt, claims: Claims) -> bool:
    return not doubt.rules or any(claims.of(doubt.tool, name) for name in doubt.rules)


def passing_hold(tracked: TrackedRule, records: Records, doubts: Sequence[Doubt]) -> str:
    """What could not be read. That says nothing of the rule, so a review of it waits."""
    if faults := records.rules.faults:
        return (
            f"{_quoted(f'{faults[0].path}:{faults[0].line or 1}')} cannot be read, so "
            f"correct what `govbot lint` names"
        )
    claims = Claims([tracked.life])
    for doubt in doubts:
        if _holds(doubt, claims):
            return (
                f"{_quoted(doubt.place)} could not be read whole and may hide a violation, so have it read "
                f"or set the doubt {_quoted(doubt.id)} aside"
            )
    return ""


def _is_unproven(idle: IdleGlob, tracked: TrackedRule) -> bool:
    evidence, written = tracked.evidence, tracked.rule.arguments[idle.argument]
    others = [glob for glob in written if glob != idle.glob and not glob.startswith("!")]
    if idle.argument != "paths":
        # Alone it gives no passes, and a kind of file that is not here yet is no slip. A folder may be one.
        all_idle = {one.glob for one in tracked.idle_globs}
        if "/" not in idle.glob.removeprefix("**/") or all_idle.issuperset(others):
            return False
    has_fired = any(matches(read_globs((idle.glob,)), place.partition(":")[0]) for place in evidence.places)
    return not (
        has_fired or (idle.has_case and evidence.selftest) or (tracked.status.can_fire and not others)
    )


def _lacks_hook_runs(tracked: TrackedRule) -> bool:
    runs_in_hooks = prepare(tracked.rule).occasions - {"check"}
    return bool(runs_in_hooks) and "hooks" not in provenance(
        tracked.evidence, tracked.status.quiet_since or date.min
    )


def _glob(idle: IdleGlob) -> str:
    return _quoted(f"{idle.argument}: {idle.glob}")


def _quoted(text: str) -> str:
    """These sentences also stand in pull requests, where a user's text must not act as markup."""
    return f"`{shorten(one_line(text), 200).replace('`', chr(39))}`"
