"""Showing the results of a check: to a person, as SARIF, and as GitHub's annotations."""

from collections import Counter
from collections.abc import Iterator, Sequence
from shlex import quote

from govbot.builtin_checks.events import Finding, Judged
from govbot.checker.results import explain, label
from govbot.cli.output import paint, say, say_painted
from govbot.cli.sarif import SarifFinding, SarifLevel, sarif_log
from govbot.rules.findings import Stale
from govbot.rules.rule import RuleSet
from govbot.text import one_line, plural, printable

_LEVELS: dict[str, SarifLevel] = {"block": "error", "warn": "warning", "info": "note"}
_COLOURS = {"block": "red", "warn": "yellow", "info": "cyan"}
_COUNTED = {
    "fail": "failed",
    "error": "in error",
    "abstain": "abstained",
    "pass": "passed",
    "not_applicable": "with nothing in scope",
    "not_evaluated": "not evaluated",
}
_AS_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_AS_PROPERTY = _AS_DATA | str.maketrans({":": "%3A", ",": "%2C"})


def print_results(
    results: Sequence[Judged], total: int, strict: bool, verbose: bool, base: str | None
) -> None:
    for judged in sorted(results, key=lambda one: (one.refuses(strict), one.objects)):
        quiet = judged.outcome.answer in ("pass", "not_applicable")
        if quiet and verbose:
            say(
                f"{judged.outcome.answer.replace('_', ' ')} {judged.rule.slug}: {judged.outcome.says}",
                dim=True,
            )
        elif not quiet:
            colour = _COLOURS[judged.rule.severity] if judged.objects else "cyan"
            heading = f"{paint(label(judged), colour, bold=True)} {paint(judged.rule.slug, bold=True)}"
            lines = [*explain(judged), *([_next_step(judged, base)] if judged.refuses(strict) else [])]
            say_painted(
                [f"{heading}: {paint(one_line(judged.outcome.says))}", *(paint(f"  {x}") for x in lines), ""]
            )
    _print_summary(results, total, strict)


def _next_step(judged: Judged, base: str | None) -> str:

    options = f"{quote(judged.rule.slug)}{f' --base {quote(base)}' if base else ''} --reason …"
    if judged.outcome.answer != "fail":
        return f"Correct the check or its input, or have a person run `govbot override {options}`."
    if judged.rule.check == "approved":
        return f"Have a person run `govbot approve {options}`."
    return f"Change the work to follow it, or have a person run `govbot override {options}`."


def _print_summary(results: Sequence[Judged], total: int, strict: bool) -> None:
    if not results:
        say("No rule ran, so this shows nothing about the change.", "yellow")
        return
    counts = Counter(one.outcome.answer for one in results)
    parts = ", ".join(f"{counts[answer]} {words}" for answer, words in _COUNTED.items() if answer in counts)  # type: ignore[index]
    elsewhere = f" {plural(total - len(results), 'other')} cannot run here." if total > len(results) else ""
    refusing = sum(one.refuses(strict) for one in results)
    ending = f"Refused by {plural(refusing, 'rule')}." if refusing else "Not refused."
    say(
        f"{plural(len(results), 'rule')} ran: {parts}.{elsewhere} {ending}", "red" if refusing else None, True
    )


def _findings(results: Sequence[Judged], rules: RuleSet) -> Iterator[SarifFinding]:
    """What has no place of its own is shown at its rule."""
    for judged in results:
        rule, outcome = judged.rule, judged.outcome
        home = rules.places[rule.slug]
        for number, finding in enumerate(outcome.findings or ([Finding("")] if judged.objects else [])):
            path, line = (finding.path, finding.line or None) if finding.path else (home.path, home.line)
            text = one_line(f"{outcome.says} {rule.description}")
            waived = "Overridden." if number in judged.waived else ""
            yield SarifFinding(rule.slug, _LEVELS[rule.severity], text, path, line, suppressed=waived)


def as_sarif(results: Sequence[Judged], rules: RuleSet) -> dict[str, object]:
    """A check that could not decide is no finding here, since readers would count it as a violation."""
    failed = [one for one in results if one.outcome.answer == "fail"]
    complete = bool(results) and not any(one.outcome.answer in ("error", "abstain") for one in results)
    return sarif_log(
        _findings(failed, rules), {one.rule.slug: one.rule.description for one in results}, complete
    )


def stale_warning(stale: Stale) -> str:
    return f"{stale.path}:{stale.line}: {stale.says} Update the instruction that names it."


def annotations(results: Sequence[Judged], rules: RuleSet, stale: Sequence[Stale]) -> Iterator[str]:
    outdated = (
        SarifFinding(
            rule_id="stale instruction", level="warning", message=one.says, path=one.path, line=one.line
        )
        for one in stale
    )
    for found in (*_findings(results, rules), *outdated):
        about = {"file": found.path, "line": found.line, "title": found.rule_id}
        given = ",".join(
            f"{key}={str(value).translate(_AS_PROPERTY)}" for key, value in about.items() if value
        )
        level = "notice" if found.suppressed or found.level == "note" else found.level
        yield printable(f"::{level} {given}::{found.message.translate(_AS_DATA)}")
