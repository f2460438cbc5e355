"""From compiled rules to a rulebook that is ready to judge with."""

import re

from msgspec.structs import asdict

from govbot.builtin_checks import BUILT_IN_CHECKS, find_check
from govbot.builtin_checks.arguments import read_globs, read_path, read_pattern
from govbot.builtin_checks.base import GLOBS, ArgumentKind
from govbot.builtin_checks.events import Pattern, Prepared, Rulebook
from govbot.instructions.agent_files import INSTRUCTION_FILE
from govbot.rules.lint_checks import argument_faults, arguments_of, mistakes, mistyped_check
from govbot.rules.lock import contract_version, definition_digest
from govbot.rules.rule import Rule, RuleSet
from govbot.settings.keys import Settings
from govbot.settings.layout import SETTINGS_FILE, Layout

_TRANSLATED: tuple[tuple[ArgumentKind, ...], ...] = (("path", "rule file"), GLOBS, ("pattern",))


def rulebook(rules: RuleSet, settings: Settings, revision: str | None = None) -> Rulebook:
    layout = Layout(settings)
    stem, ending, reports, policies, settings_file = map(
        re.escape, (layout.stem, layout.ending, settings.prune.folder, layout.policy_folder, SETTINGS_FILE)
    )
    generated = (
        rf"{stem}(?:(?:\.[^/]*)?{ending}|\.lock\.json|\.cases/.*\.toml|\.decisions/[^/]*\.txt)"
        rf"|{reports}/[^/]*\.(?:md|json|html|csv)"
    )
    others = rf"{stem}\.(?:checks/.*\.py|signers)|{policies}/[^/]*\.(?:json|toml|ya?ml)|{settings_file}"
    stated = sorted({p for rule in rules.rules for p in rule.stated_in if not INSTRUCTION_FILE.search(p)})
    return Rulebook(
        rules=tuple(prepare(rule, definition_digest(rule, rules.supports)) for rule in rules.rules),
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
        mistakes=tuple(mistake for rule in rules.rules for mistake in mistakes(rule)),
        publishes=settings.publish,
    )


def prepare(rule: Rule, definition: str = "") -> Prepared:
    built_in = rule.check in BUILT_IN_CHECKS
    texts = {name: value for name, value in rule.arguments.items() if isinstance(value, str)}
    lists = {name: value for name, value in rule.arguments.items() if isinstance(value, tuple)}
    fault = next(argument_faults(rule), None)
    paths, globs, patterns = ({} if fault else arguments_of(rule, *kinds) for kinds in _TRANSLATED)
    texts |= {name: read_path(path) for name, path in paths.items()}
    prepared = Prepared(
        slug=rule.slug,
        category=rule.category or "",
        severity=rule.severity,
        check=rule.check if built_in and rule.check else "function",
        description=rule.description,
        arguments=texts if built_in else texts | {"check": rule.check or ""},
        lists=lists,
        globs={name: read_globs(value) for name, value in globs.items()},
        patterns={name: read_pattern(value) for name, value in patterns.items()},
        occasions=frozenset(),
        fault=str(fault or "") or (mistyped_check(rule) and f"there is no check called {rule.check}"),
        is_stated=bool(rule.stated_in),
        definition=definition,
    )
    return prepared._replace(occasions=frozenset(find_check(rule.check).occasions(prepared)))
