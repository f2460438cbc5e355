"""Linting each rule's check against the repository."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from govbot.builtin_checks import BUILT_IN_CHECKS, find_check
from govbot.builtin_checks.arguments import READERS, read_globs, read_path
from govbot.builtin_checks.base import ArgumentKind, matches
from govbot.builtin_checks.function import function_files
from govbot.builtin_checks.languages import read_languages
from govbot.errors import Level, Problem, Unreadable
from govbot.rules.rule import IdleGlob, Rule, RuleSet
from govbot.rules.values import ARGUMENTS
from govbot.rules.values import READERS as FIELDS
from govbot.settings.keys import Settings
from govbot.settings.layout import Files, Layout
from govbot.text import did_you_mean
lazy from govbot.builtin_checks.syntax import file_query

_UNRESOLVED = re.compile(r"\$\{[\w-]+(?:\.[\w-]+)+\}")


def argument_faults(rule: Rule) -> Iterator[Unreadable]:
    """Why the rule's check cannot run as it is written."""
    faults, verify = list(_faults_of_each(rule)), find_check(rule.check).verify
    yield from faults
    try:
        if verify and not faults:
            verify(rule.arguments)
    except Unreadable as fault:
        yield fault


def _faults_of_each(rule: Rule) -> Iterator[Unreadable]:
    declared = find_check(rule.check).arguments
    for name, argument in declared.items():
        if argument.need == "required" and not rule.arguments.get(name):
            yield Unreadable(f"the check {rule.check} needs `{name}`", f"Add a line `- {name}: …`.")
    one_of = [name for name, argument in declared.items() if argument.need == "one of"]
    if one_of and not any(map(rule.arguments.get, one_of)):
        see = f"See docs/checks/{rule.check}.md in govbot's manual."
        yield Unreadable(f"the check {rule.check} needs `{'` or `'.join(one_of)}`", see)
    for name, value in (rule.arguments | {"depends_on": rule.depends_on}).items():
        try:
            if missing := _UNRESOLVED.search(str(value)):
                raise Unreadable(f"reads {missing[0]}, which no policy holds", "Add it, or correct its name.")
            if name in declared:
                READERS[declared[name].kind](value)
            elif name == "depends_on":
                READERS["globs"](value)
        except Unreadable as fault:
            yield Unreadable(f"`{name}` {fault.cause}", fault.fix)


def arguments_of(rule: Rule, *kinds: ArgumentKind) -> dict[str, Any]:
    """The rule's arguments that its check declares to be of these kinds."""
    declared = find_check(rule.check).arguments
    return {
        name: v for name, v in rule.arguments.items() if name in declared and declared[name].kind in kinds
    }


def scope_of(rule: Rule) -> Iterator[tuple[str, str]]:
    """Each glob outside which the rule is silent, after its argument's name."""
    for argument, globs in arguments_of(rule, "scope").items():
        yield from ((argument, glob) for glob in globs if not glob.startswith("!"))


def matches_any(glob: str, paths: Collection[str]) -> bool:
    """One that cannot be read is for lint to name, and its check gives errors."""
    with suppress(Unreadable):
        globs = read_globs((glob,))
        texts = {text for pattern, _ in globs for text in pattern.literals}
        likely = (path for text in texts for path in paths if text in path or not path.isascii())
        return any(matches(globs, path) for path in likely)
    return True


def mistyped_check(rule: Rule) -> str:
    """The built-in check that a name which nothing defines is one slip away from, if any."""
    is_known = rule.code or not rule.check or rule.check in BUILT_IN_CHECKS
    return "" if is_known else "".join(get_close_matches(rule.check or "", BUILT_IN_CHECKS, 1, 0.8))


def mistyped_fields(rule: Rule) -> dict[str, str]:
    """The rule's own fields that are one slip away from one of govbot's."""
    declared = find_check(rule.check).arguments
    own = (name for name in (*rule.notes, *rule.arguments) if name not in ARGUMENTS and name not in declared)
    known = [name for name in (*FIELDS, *declared) if name not in rule.arguments]
    return {name: meant for name in own for meant in get_close_matches(name, known, 1, 0.85)}


def mistakes(rule: Rule) -> Iterator[str]:
    """What keeps the rule from doing what its author meant, for a session's start."""
    if meant := mistyped_check(rule):
        yield f"{rule.slug} has the check {rule.check}. Did you mean {meant}?"
    for name, meant in mistyped_fields(rule).items():
        yield f"{rule.slug} has a field called {name}. Did you mean {meant}?"
    yield from (f"{rule.slug}: {fault}" for fault in argument_faults(rule))


def lint_checks(
    rules: RuleSet, files: Files, idle_globs: Mapping[str, Sequence[IdleGlob]], settings: Settings
) -> list[Problem]:
    layout = Layout(settings)
    functions = function_files({path: data for path, data in files.items() if layout.is_check_code(path)})
    problems: list[Problem] = []
    for rule in (rule for rule in rules.rules if rule.check):
        found = list(_argument_findings(rule, rules))
        # Unless it is a slip, only a warning, since a checker other than govbot's may know the name.
        if rule.check not in BUILT_IN_CHECKS and rule.check not in functions:
            guess = did_you_mean(rule.check or "", [*BUILT_IN_CHECKS, *functions])
            fix = guess or f"`govbot check` gives an error until a file in {layout.code_folder}/ defines it."
            level: Level = "error" if mistyped_check(rule) else "warning"
            found.append((level, f" has the check {rule.check}, which govbot cannot find", fix))
        idle = idle_globs.get(rule.slug, ())
        found += (_idle_finding(glob) for glob in idle if glob.fate == "renamed" or not glob.has_case)
        place = rules.places[rule.slug]
        problems += (
            Problem(place.path, place.line, rule.slug + cause, fix, level) for level, cause, fix in found
        )
    return problems


def lint_rule_files(rules: RuleSet, read: Callable[[str], bytes | None]) -> Iterator[Problem]:
    """The ast-grep files that `code` rules name."""
    for rule in rules.rules:
        for name in () if any(argument_faults(rule)) else arguments_of(rule, "rule file").values():
            path, place = read_path(name), rules.places[rule.slug]
            try:
                if (data := read(path)) is None:
                    raise Unreadable("does not exist", "Give its path from the repository's root.")
                for language in read_languages(str(rule.arguments["language"])):
                    file_query(data, language)
            except Unreadable as fault:
                yield Problem(
                    place.path, place.line, f"{rule.slug}: {path} {fault.cause}", fault.fix, "error"
                )


def _argument_findings(rule: Rule, rules: RuleSet) -> Iterator[tuple[Level, str, str]]:
    # Compiling has already named the policy values that are missing.
    yield from (("error", f": {f.cause}", f.fix) for f in argument_faults(rule) if "${" not in f.cause)
    declared = find_check(rule.check).arguments if rule.check in BUILT_IN_CHECKS else rule.arguments
    for name in (name for name in rule.arguments if name not in declared):
        yield "warning", f" sets `{name}`, which the check {rule.check} does not read", "Remove it."
    if rule.check == "external" and not rule.reported_as:
        yield "warning", " does not say which tool reports it", "Add `reported_as`, such as ruff:F401."
    for claim in (one for one in rule.reported_as if " (" in one and not one.startswith("junit")):
        yield "warning", f" claims {claim!r}, which no tool reports", "Move the note to the description."
    for policy in (
        name for name in arguments_of(rule, "policy").values() if name and name not in rules.policies
    ):
        fix = did_you_mean(str(policy), rules.policies) or "`govbot policy list` shows them."
        yield "error", f" names the policy {policy}, which does not exist", fix


def _idle_finding(idle: IdleGlob) -> tuple[Level, str, str]:
    if idle.moved_to:
        fix = f"Its files were renamed, so write `{', '.join(idle.corrected)}`."
    elif idle.fate == "renamed":
        fix = "Its files were renamed, so write their new place."
    elif re.search(r"(?:^|/)_+(?:[./]|$)", idle.glob):
        fix = "A formatter may have turned each * into _. Write it again, in backticks."
    elif " " in idle.glob:
        fix = "Put commas between globs."
    else:
        fix = "Correct it, or add a `must_fail` case that writes such a file."
    few = "few of its files" if idle.has_rest else "no tracked file"
    return "warning", f" has `{idle.argument}: {idle.glob}`, which matches {few}", fix
