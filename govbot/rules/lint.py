"""What is readable in a rule file but still wrong or missing."""

from collections.abc import Container, Iterator
from datetime import date
from difflib import get_close_matches

from govbot.errors import Level, Problem
from govbot.rules.compile import categories, parse_rule_files
from govbot.rules.lint_checks import mistyped_fields
from govbot.rules.lock import is_fresh
from govbot.rules.parse import Section
from govbot.rules.rule import RuleSet, is_below
from govbot.rules.values import ARGUMENTS
from govbot.settings.keys import Settings
from govbot.settings.layout import Files, Layout
from govbot.text import did_you_mean

_DATES = ("expires_at", "created_at", "reviewed_at")
_COMMON_FIELDS = ("severity", *_DATES, "owner", "deterrent", "category", "stated_in")
_NARROWING = ("except", "unless", "when", "timeout", "max_age")


def lint_rules(
    files: Files, rules: RuleSet, unowned: Container[str], settings: Settings, today: date
) -> list[Problem]:

    problems = list(rules.problems)
    for path, parsed in parse_rule_files(files, settings).items():
        for section in parsed.sections:
            for level, name, cause, fix in _findings(
                section, rules, section.rule.slug in unowned, settings, today
            ):
                field = section.field(name)
                line = section.start + (field.line if field else 0) + 1
                problems.append(Problem(path, line, f"{section.rule.slug} {cause}", fix, level))
    layout = Layout(settings)
    if not rules.rules and not rules.faults:
        fix = "Add a ## heading with a line such as `- check: judgement`."
        problems.append(Problem(layout.rule_file, None, "there are no rules", fix, "error"))
    if layout.lock_file in files and not rules.faults and not is_fresh(files[layout.lock_file], rules.rules):
        problems.append(Problem(layout.lock_file, None, "the lock is stale", "Run `govbot lock`.", "error"))
    return problems


def is_set(section: Section, name: str) -> bool:
    field = section.field(name)
    return bool(field and field.value)


def _findings(
    section: Section, rules: RuleSet, unowned: bool, settings: Settings, today: date
) -> Iterator[tuple[Level, str, str, str]]:
    rule, known = section.rule, categories(settings)
    if not rule.check:
        yield "error", "check", "has no check", "Name one, or write `check: judgement`."
    if not is_set(section, "severity"):
        yield "warning", "severity", "has no severity, so it is taken as warn", "Run `govbot lint --fix`."
    if rule.category not in known:
        usual = f"Use one of {', '.join(sorted(known))}, or add yours to `categories` in govbot.toml."
        level: Level = "error" if is_set(section, "category") else "warning"
        cause = f"has the unknown category {rule.category}" if rule.category else "has no category"
        yield level, "category", cause, did_you_mean(rule.category or "", known) or usual
    if unowned:
        yield "warning", "owner", "has no owner", "Add `owner`, a CODEOWNERS line or `default_owner`."
    if not rule.description:
        yield "warning", "", "does not say what it asks for", "Add a sentence that an agent can follow."
    for name in rule.impossible_dates(today, settings.lifecycle):
        too_late = "too far ahead" if name == "expires_at" else "in the future"
        yield "error", name, f"has `{name}` {too_late}, so it is read as absent", "Correct the date."
    if rule.created_at and rule.expires_at and rule.expires_at < rule.created_at:
        yield "error", "expires_at", "expires before it was created", "Correct one of the two dates."
    only_words = rule.stated_in and rule.lowered_from == rule.severity == "info"
    if rule.lowered_from and not is_below(rule.severity, rule.lowered_from) and not only_words:
        yield "error", "lowered_from", f"is not below {rule.lowered_from}", "Remove `lowered_from`."
    for alias in rule.aliases:
        if alias in rules.places:
            yield "error", "aliases", f"has the alias {alias}, which is a rule", "Remove the alias."
    slips = {name: meant for name, meant in mistyped_fields(rule).items() if not section.field(meant)}
    for name, meant in (misspellings(section) | slips).items():
        level = "error" if name in slips else "warning"
        yield level, name, f"has a field of its own called {name}", f"Did you mean {meant}?"


def misspellings(section: Section) -> dict[str, str]:
    """The rule's own fields that look like a known one which it lacks."""
    unset = [name for name in (*_COMMON_FIELDS, *_NARROWING) if not section.field(name)]
    own = (name for name in (*section.rule.notes, *section.rule.arguments) if name not in ARGUMENTS)
    close = {name: get_close_matches(name, [n for n in unset if n[:2] == name[:2]], 1, 0.7) for name in own}
    return {name: meant[0] for name, meant in close.items() if meant}
