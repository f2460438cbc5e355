"""From a repository's rule and policy files to its rule set."""

from collections.abc import Iterator
from hashlib import sha256

from msgspec.structs import replace

from govbot.core.checks.function import function_files
from govbot.core.layout import Files, Layout
from govbot.core.policies.load import load_policy
from govbot.core.policies.resolve import pins, resolve
from govbot.core.rulefile.outline import split_lines
from govbot.core.rulefile.parse import RuleFile, parse
from govbot.core.rulefile.values import BUILT_IN_CHECKS, read_category
from govbot.core.text import decode, did_you_mean
from govbot.model.errors import Problem, Unreadable
from govbot.model.rule import CATEGORIES, Place, Policy, Rule, RuleSet
from govbot.model.settings import Settings


def categories(settings: Settings) -> frozenset[str]:
    return frozenset((*CATEGORIES, *map(read_category, settings.categories)))


def parse_rule_files(files: Files, settings: Settings) -> dict[str, RuleFile]:
    parsed = {}
    for path in Layout(settings).rule_files(files):
        try:
            parsed[path] = parse(path, decode(files[path]), categories(settings))
        except Unreadable as fault:
            parsed[path] = RuleFile([], [fault.at(path)])
    return parsed


def word_counts(files: Files, settings: Settings) -> dict[str, int]:
    """The words of each rule's instruction, or with no `stated_in` of its whole entry."""
    counts = {}
    for path, parsed in parse_rule_files(files, settings).items():
        lines = split_lines(decode(files[path]))
        for section in parsed.sections:
            rule = section.rule
            text = rule.description if rule.stated_in else "".join(lines[section.start : section.end])
            counts[rule.slug] = sum(any(map(str.isalnum, word)) for word in text.split())
    return counts


def compile_rules(files: Files, settings: Settings) -> RuleSet:
    policies, problems = _load_policies(files, Layout(settings))
    known = pins(policies)
    rules: list[Rule] = []
    places: dict[str, Place] = {}
    faulty, templates = set(), {}
    offered: set[str] = set()
    for path, parsed in parse_rule_files(files, settings).items():
        problems += parsed.problems
        offered |= parsed.offered
        for section in parsed.sections:
            slug, line = section.rule.slug, section.start + 1
            if section.faults or slug in places:
                faulty.add(slug)
            if first := places.get(slug):
                cause = f"{slug} is already a rule, at {first.path}:{first.line}"
                problems.append(Problem(path, line, cause, "Rename one of them, or merge them."))
                continue
            rule, missing = resolve(section.rule, known)
            for name in missing:
                fix = did_you_mean(name, known) or f"Add it to a file in {settings.policy_folder}/."
                problems.append(Problem(path, line, f"no policy holds the value {name}", fix, "error"))
            places[slug] = Place(path, line)
            rules.append(rule)
            if rule.description != section.rule.description:
                templates[slug] = section.rule.description
    code = {path: files[path] for path in sorted(filter(Layout(settings).is_check_code, files))}
    return RuleSet(
        rules=tuple(_with_code(rules, code) if code else rules),
        places=places,
        policies=policies,
        problems=tuple(problems),
        faulty=frozenset(faulty),
        templates=templates,
        offered=frozenset(offered),
    )


def _with_code(rules: list[Rule], code: Files) -> Iterator[Rule]:
    """A function's own file decides whether its rule fires, and so may any file that holds no check."""
    homes = function_files(code)
    own = {
        rule.slug: homes[rule.check]
        for rule in rules
        if rule.check in homes and rule.check not in BUILT_IN_CHECKS
    }
    helpers = [data for path, data in code.items() if path not in own.values()]
    for rule in rules:
        if rule.slug in own:
            text = b"\0".join([code[own[rule.slug]], *helpers]).replace(b"\r\n", b"\n")
            rule = replace(rule, code=sha256(text).hexdigest()[:16])
        yield rule


def _load_policies(files: Files, layout: Layout) -> tuple[dict[str, Policy], list[Problem]]:
    policies: dict[str, Policy] = {}
    problems = []
    for path in sorted(filter(layout.is_policy, files)):
        try:
            policy = load_policy(path, files[path])
            if other := policies.get(policy.name):
                raise Unreadable(f"{other.path} is also the policy {policy.name}", "Rename one of them.")
            policies[policy.name] = policy
        except Unreadable as fault:
            problems.append(fault.at(path))
    return policies, problems
