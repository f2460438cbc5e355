"""From a repository's rule and policy files to its rule set."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from hashlib import sha256

from msgspec.structs import replace

from govbot.builtin_checks import BUILT_IN_CHECKS
from govbot.builtin_checks.function import function_files
from govbot.errors import BadInput, Problem, Unreadable
from govbot.policies.load import Pin, PolicyFile, load_policy
from govbot.policies.values import IN_WORDS, REFERENCE, fill_words, pins, spell, within
from govbot.rules.outline import split_lines
from govbot.rules.parse import RuleFile, parse
from govbot.rules.rule import CATEGORIES, ArgumentValue, Place, Rule, RuleSet
from govbot.rules.values import read_category
from govbot.settings.keys import Settings
from govbot.settings.layout import Files, Layout
from govbot.text import count_words, decode, did_you_mean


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
            counts[rule.slug] = count_words(text)
    return counts


def compile_rules(files: Files, settings: Settings) -> RuleSet:
    policies, problems = _load_policies(files, Layout(settings))
    known: dict[str, Pin] = {}
    for policy in policies.values():
        known |= _pins_in(policy.path, files[policy.path])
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
    functions = homes.keys() - BUILT_IN_CHECKS
    own = {rule.slug: homes[rule.check] for rule in rules if rule.check in functions}
    helpers = [data for path, data in code.items() if path not in own.values()]
    for rule in rules:
        if rule.slug in own:
            text = b"\0".join([code[own[rule.slug]], *helpers]).replace(b"\r\n", b"\n")
            rule = replace(rule, code=sha256(text).hexdigest()[:16])
        yield rule


def _load_policies(files: Files, layout: Layout) -> tuple[dict[str, PolicyFile], list[Problem]]:
    policies: dict[str, PolicyFile] = {}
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


@lru_cache(maxsize=1_000)  # history compiles the rules at each commit, which edits few of the policies
def _pins_in(path: str, data: bytes) -> dict[str, Pin]:
    return pins({path: load_policy(path, data)})


def resolve(rule: Rule, known: Mapping[str, Pin]) -> tuple[Rule, list[str]]:
    """The rule with its values filled in, and the names that no policy holds.

    A description may quote a whole table. An argument may not, since no check could read one.
    """
    texts = (v if isinstance(v, str) else " ".join(v) for v in rule.arguments.values())
    in_arguments = set(REFERENCE.findall("\n".join(texts)))
    names = sorted(in_arguments.union(IN_WORDS.findall(rule.description)))
    pinned = {name: known[name] for name in names if name in known}
    missing = []
    for name in (name for name in names if name not in known):
        table = {} if name in in_arguments else within(name, known)
        pinned |= table
        missing += [] if table else [name]
    if rule.check == "policy":  # it judges by the whole policy
        pinned |= within(str(rule.arguments.get("policy")), known)
    if pinned:
        arguments = {name: _fill_argument(value, pinned) for name, value in rule.arguments.items()}
        rule = replace(
            rule, arguments=arguments, description=fill_words(rule.description, pinned), pinned=pinned
        )
    return rule, missing


def _fill(text: str, pinned: Mapping[str, Pin]) -> str:
    return REFERENCE.sub(
        lambda match: spell(pinned[match[1]].value) if match[1] in pinned else match[0], text
    )


def _fill_argument(argument: ArgumentValue, pinned: Mapping[str, Pin]) -> ArgumentValue:
    if isinstance(argument, str):
        return _fill(argument, pinned)
    items: list[str] = []
    for item in argument:
        whole = REFERENCE.fullmatch(item)
        value = pinned[whole[1]].value if whole and whole[1] in pinned else None
        items += map(spell, value) if isinstance(value, list) else [_fill(item, pinned)]
    return tuple(items)


def refuse_faults(rules: RuleSet) -> None:
    if rules.faults:
        raise BadInput("\n".join([*map(str, rules.faults), "Nothing was changed."]))
