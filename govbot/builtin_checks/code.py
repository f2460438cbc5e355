"""`code`: no ast-grep match takes in an added line."""

from collections.abc import Mapping
from typing import Any

from govbot.builtin_checks.base import EXCEPT, TRIGGER, Argument, Check, CheckError, Machine, shared
from govbot.builtin_checks.events import Event, Finding, Outcome, Prepared, abstain, out_of_scope, verdict
from govbot.builtin_checks.languages import endings_of, grammar_of, read_languages
from govbot.builtin_checks.new_lines import CONTENT_UNKNOWN, new_lines
from govbot.errors import Unreadable
lazy from govbot.builtin_checks.changed_sources import ChangedSources
lazy from govbot.builtin_checks.old_matches import new_matches
lazy from govbot.builtin_checks.syntax import Query, file_query, pattern_query


def evaluate(rule: Prepared, event: Event, machine: Machine) -> Outcome:
    languages = read_languages(rule.arguments["language"])
    lines = new_lines(rule, event, machine, endings_of(languages))
    if idle := lines.out_of_scope(rule.patterns.get("trigger")):
        return idle
    machine.set_time_limit(0)  # it is for runaway patterns, and large files would reach it with none
    findings: list[Finding] = []
    sources = shared(event, machine, ChangedSources, lambda: ChangedSources(machine))
    unparsed, any_whole, any_match, any_unknown = "", False, False, lines.any_unknown
    for change, numbers in lines.numbers.items():
        grammar = grammar_of(change.path, languages)
        with sources.opened(change.path, grammar) as source:
            if not source:
                any_unknown = True
                continue
            query = _query(rule, grammar, machine)
            matches = source.matches(query, numbers)
            hits = {match.line for match in new_matches(matches, change, query)}
            findings += (Finding("added", change.path, number, change) for number in sorted(hits))
            any_match |= bool(matches)
            if not findings and not unparsed and (line := source.first_error(numbers)):
                unparsed = f"{change.path}:{line}"
            any_whole = any_whole or (not findings and source.parses)
    if findings:
        return verdict(findings, "The rule forbids code that was added.", "")
    if unparsed and "diff" in event.occasions:  # between two edits a file is often incomplete
        return abstain(unparsed, f"{unparsed} does not parse, so the rule cannot be checked there.")
    if any_unknown:
        return CONTENT_UNKNOWN
    if any_match:  # no violation, but no evidence that the rule is obeyed
        return out_of_scope("The code that matches was there before.")
    # A fault away from the added lines is old, or is syntax that the parser lacks. Nobody is stopped for it.
    return Outcome("pass", "No added code matches.") if any_whole else out_of_scope("No changed file parses.")


def _query(rule: Prepared, grammar: str, machine: Machine) -> Query:
    path = rule.arguments.get("rule")
    try:
        if not path:
            return pattern_query(rule.arguments["pattern"], grammar)
        if (data := machine.trusted_file(path)) is None:
            raise CheckError("no rule file", f"There is no {path}.")
        return file_query(data, grammar)
    except Unreadable as fault:
        raise CheckError("bad arguments", f"{path or '`pattern`'} {fault}") from None


def _verify(arguments: Mapping[str, Any]) -> None:
    if "pattern" in arguments and "rule" in arguments:
        raise Unreadable("the check code takes `pattern` or `rule`, and not both", "Remove one.")
    if "pattern" in arguments:
        try:
            for language in read_languages(arguments["language"]):
                pattern_query(arguments["pattern"], language)
        except Unreadable as fault:
            raise Unreadable(f"`pattern` {fault.cause}", fault.fix) from None


CHECK = Check(
    evaluate,
    lambda rule: ("edit", "diff"),
    violated_when="added code matches an ast-grep pattern",
    arguments={
        "language": Argument("language", "such as `python`, or several with commas between", "required"),
        "pattern": Argument("snippet", "code, with `$A` for any one node and `$$$` for any number", "one of"),
        "rule": Argument("rule file", "an ast-grep YAML file, from the root", "one of"),
        "in": Argument("scope", "globs of the files to look in; all of that language if absent"),
        "except": EXCEPT,
        "trigger": TRIGGER,
    },
    reads_lines=True,
    verify=_verify,
)
