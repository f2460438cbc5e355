"""The task with which a team's own coding agent drafts checks for its rules."""

import re
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined

from govbot.builtin_checks.catalogue import describe
from govbot.errors import BadInput
from govbot.rules.compile import compile_rules, refuse_faults
from govbot.rules.rule import Rule, RuleSet
from govbot.settings.layout import Layout
from govbot.text import one_line, plural
from govbot.work_tree import WorkTree

# These execute nothing, so an agent can try them freely and the bot can replay them.
_DRAFTABLE = ("code", "added_lines", "paths", "changed_together", "message", "command", "ran")


class _Unchecked(NamedTuple):
    slug: str
    setting: str  # where it is stated
    quote: str


def drafting_prompt(work_tree: WorkTree) -> str:
    if not work_tree.layout.rule_files(sources := work_tree.files()):
        raise BadInput("There are no rules yet. Run `govbot adopt --write` first.")
    refuse_faults(rules := compile_rules(sources, work_tree.settings))
    return word_prompt(rules, work_tree.layout)


def word_prompt(rules: RuleSet, layout: Layout) -> str:
    """Empty if every rule has a check."""
    by_file: dict[str, list[_Unchecked]] = {}
    for rule in (rule for rule in rules.rules if not rule.has_check):
        by_file.setdefault(rules.places[rule.slug].path, []).append(_unchecked(rule))
    if not by_file:
        return ""
    template = files("govbot.config").joinpath("drafting-prompt.md").read_text(encoding="utf-8")
    text = (
        Environment(undefined=StrictUndefined)
        .from_string(template)
        .render(
            catalogue=map(describe, _DRAFTABLE),
            cases=layout.cases_folder,
            checks=layout.code_folder,
            count=plural(sum(map(len, by_file.values())), "rule"),
            rules=by_file.items(),
        )
    )
    return re.sub(r"\[(`\w+`)\]\(\w+\.md\)", r"\1", text)  # the catalogue's links are for the manual


def _unchecked(rule: Rule) -> _Unchecked:
    parts = {
        "in": ", ".join(rule.stated_in),
        "under": rule.notes.get("section"),
        "for": rule.notes.get("applies_to"),
    }
    setting = ", ".join(f"{word} {value}" for word, value in parts.items() if value)
    quote = "\n".join(f"> {line}".rstrip() for line in rule.description.splitlines())
    return _Unchecked(rule.slug, one_line(setting), quote)
