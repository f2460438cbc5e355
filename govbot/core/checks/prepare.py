"""From compiled rules to a rulebook that is ready to judge with."""

import re
from collections.abc import Callable, Iterator

from msgspec.structs import asdict

from govbot.core.checks import find_check
from govbot.core.checks.arguments import read_argv, read_globs, read_path, read_pattern, read_seconds
from govbot.core.checks.base import Check
from govbot.core.checks.function import read_occasions
from govbot.core.layout import INSTRUCTION_FILE, SETTINGS_FILE, Layout
from govbot.core.rulefile.lock import contract_version
from govbot.core.rulefile.values import BUILT_IN_CHECKS
from govbot.model.checking import Pattern, Prepared, Rulebook
from govbot.model.errors import Unreadable
from govbot.model.rule import Rule, RuleSet
from govbot.model.settings import Settings

PATTERN_ARGUMENTS = ("pattern", "unless", "require", "forbid")
PATH_ARGUMENTS = ("path", "log", "state", "notes", "manifest", "decisions")
_READERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(PATH_ARGUMENTS, read_path),
    **dict.fromkeys(("timeout", "max_age"), read_seconds),
    **dict.fromkeys(("run", "judge"), read_argv),
}
_FUNCTION_READERS: dict[str, Callable[[str], object]] = {"timeout": read_seconds, "on": read_occasions}
_UNRESOLVED = re.compile(r"\$\{[\w-]+(?:\.[\w-]+)+\}")


def rulebook(rules: RuleSet, settings: Settings, revision: str | None = None) -> Rulebook:
    layout = Layout(settings)
    stem, ending, reports, policies, settings_file = map(
        re.escape, (layout.stem, layout.ending, settings.prune.folder, layout.policy_folder, SETTINGS_FILE)
    )
    generated = (
        rf"{stem}(?:(?:\.[^/]*)?{ending}|\.lock\.json|\.cases/.*\.toml)|{reports}/[^/]*\.(?:md|json|html|csv)"
    )
    others = rf"{stem}\.(?:checks/.*\.py|signers)|{policies}/[^/]*\.(?:json|toml|ya?ml)|{settings_file}"
    stated = sorted({p for rule in rules.rules for p in rule.stated_in if not INSTRUCTION_FILE.search(p)})
    return Rulebook(
        rules=tuple(map(prepare, rules.rules)),
        version=contract_version(rules.rules),
        revision=revision,
        stem=layout.stem,
        rule_file=layout.rule_file,
        policies={name: policy.path for name, policy in rules.policies.items()},
        generated=Pattern(rf"^(?:{generated})\Z"),
        governing=Pattern(rf"^(?:{generated}|{others})\Z"),
        instructions=Pattern("|".join([INSTRUCTION_FILE.pattern, *(rf"^{re.escape(p)}\Z" for p in stated)])),
        limits=asdict(settings.check),
        faults=tuple(map(str, rules.faults)),
    )


def check_of(rule: Rule) -> Check:
    return find_check(rule.check if rule.check in BUILT_IN_CHECKS else "function")


def prepare(rule: Rule) -> Prepared:
    built_in = rule.check in BUILT_IN_CHECKS
    texts = {name: value for name, value in rule.arguments.items() if isinstance(value, str)}
    lists = {name: value for name, value in rule.arguments.items() if isinstance(value, tuple)}
    fault = next(argument_faults(rule), None)
    translated = built_in and not fault
    if built_in and fault is None:
        texts |= {name: read_path(texts[name]) for name in PATH_ARGUMENTS if name in texts}
    prepared = Prepared(
        slug=rule.slug,
        category=rule.category or "",
        severity=rule.severity,
        check=rule.check if built_in and rule.check else "function",
        description=rule.description,
        arguments=texts if built_in else texts | {"check": rule.check or ""},
        lists=lists,
        globs={name: read_globs(globs) for name, globs in lists.items() if translated},
        patterns={
            name: read_pattern(texts[name]) for name in PATTERN_ARGUMENTS if translated and name in texts
        },
        occasions=frozenset(),
        fault=str(fault or ""),
        is_stated=bool(rule.stated_in),
    )
    return prepared._replace(occasions=frozenset(check_of(rule).occasions(prepared)))


def argument_faults(rule: Rule) -> Iterator[Unreadable]:
    """Why the rule's check cannot run as it is written."""
    check = check_of(rule)
    see = f"See docs/checks/{rule.check}.md in govbot's manual."
    for name in check.required:
        if not rule.arguments.get(name):
            yield Unreadable(f"the check {rule.check} needs `{name}`", f"Add a line `- {name}: …`.")
    if check.any_of and not any(map(rule.arguments.get, check.any_of)):
        yield Unreadable(f"the check {rule.check} needs `{'` or `'.join(check.any_of)}`", see)
    built_in = rule.check in BUILT_IN_CHECKS
    readers = _READERS | dict.fromkeys(PATTERN_ARGUMENTS, read_pattern) if built_in else _FUNCTION_READERS
    for name, value in rule.arguments.items():
        try:
            if missing := _UNRESOLVED.search(str(value)):
                raise Unreadable(f"reads {missing[0]}, which no policy holds", "Add it, or correct its name.")
            if isinstance(value, str):
                readers.get(name, str)(value)
            elif built_in:
                read_globs(value)
        except Unreadable as fault:
            yield Unreadable(f"`{name}` {fault.cause}", fault.fix)


def unused_arguments(rule: Rule) -> list[str]:
    check = check_of(rule)
    known = (*check.required, *check.optional, *check.any_of)
    return [name for name in rule.arguments if name not in known] if rule.check in BUILT_IN_CHECKS else []
