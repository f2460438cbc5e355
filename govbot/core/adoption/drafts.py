"""Writing new rules so that they read back as they were meant."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from govbot.core.checks.prepare import argument_faults
from govbot.core.decisions import apply_changes
from govbot.core.layout import Files, Layout
from govbot.core.rulefile.compile import compile_rules
from govbot.core.text import decode, printable
from govbot.model.errors import Unreadable
from govbot.model.rule import Argument, RuleSet
from govbot.model.settings import Settings

_TITLE = "# Agent rules\n"
_NEXT_RULE = "\n## next-rule\n- check: judgement\n"
_SLUG = re.compile(r"[\w./-]{1,200}")
_HARMLESS = re.compile(r"[\w@][\w@ ./:+&'()-]*")


class Draft(NamedTuple):
    slug: str
    fields: Mapping[str, Argument]
    words: str


def render(draft: Draft, files: Files, settings: Settings) -> str:
    """The rule's section. Words that would pass for a field or a heading are quoted, and so stay words."""
    if not _SLUG.fullmatch(draft.slug):
        raise Unreadable(f"{draft.slug!r} cannot be a slug", "Write it like forbidden/no-print.")
    head = f"## {draft.slug}\n" + "".join(f"- {name}: {_value(v)}\n" for name, v in draft.fields.items())
    layout = Layout(settings)
    policies = {path: data for path, data in files.items() if layout.is_policy(path)}

    def read_back(section: str) -> RuleSet:
        return compile_rules({**policies, layout.rule_file: (section + _NEXT_RULE).encode()}, settings)

    meant = read_back(head)
    _refuse_problems(meant)
    for fault in argument_faults(meant.rules[0]):
        raise fault
    for words in (draft.words, re.sub(r"(?m)^", "> ", draft.words).replace("> \n", ">\n")):
        section = f"{head}\n{words}\n"
        read = read_back(section)
        rule = read.rules[0]
        whole = rule.pinned or rule.description.split() == words.split()
        same = replace(rule, description="", pinned={}) == replace(meant.rules[0], pinned={})
        if whole and same and read.rules[1:] == meant.rules[1:] and not read.problems:
            return section
    _refuse_problems(read)
    raise Unreadable("these words would not read back from the rule file as written", "Reword them.")


def _refuse_problems(rules: RuleSet) -> None:
    for problem in rules.problems:
        raise Unreadable(problem.cause, problem.fix)


def _value(value: Argument) -> str:
    return _quoted(value) if isinstance(value, str) else ", ".join(map(_quoted, value))


def _quoted(text: str) -> str:
    if "\n" in text or printable(text) != text:
        raise Unreadable("a field holds a line break or a control character", "Put it on one line.")
    if _HARMLESS.fullmatch(text) and text == text.strip():
        return text
    fence = "`" * (max(map(len, re.findall(r"`+", text)), default=0) + 1)
    padding = " " if "`" in text or text.startswith(" ") else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def add_sections(sections: Sequence[str], files: Files, settings: Settings) -> dict[str, bytes]:
    """The rule file with these at its end, and the lock to match where there is one."""
    layout = Layout(settings)
    old = files.get(layout.rule_file) or _TITLE.encode()
    text = decode(old)
    ending = line_ending(text)
    gap = ending * (2 - min(2, text[len(text.rstrip("\r\n")) :].count(ending)))
    added = gap + "\n".join(sections).replace("\n", ending)
    edits = {layout.rule_file: (text + added).encode(json.detect_encoding(old))}
    before, after = compile_rules(files, settings), compile_rules({**files, **edits}, settings)
    if after.faults or len(after.rules) != len(before.rules) + len(sections):
        cause = f"{layout.rule_file} would hide rules added at its end"
        raise Unreadable(cause, "Close its last code fence or comment.")
    return edits | {
        path: lock for path, lock in apply_changes({**files, **edits}, {}, settings).items() if lock
    }


def line_ending(text: str) -> str:
    found = re.search(r"\r\n|\r|\n", text)
    return found[0] if found else "\n"


def names_in_use(rules: RuleSet) -> set[str]:
    return {name for rule in rules.rules for name in (rule.slug, *rule.aliases)}
