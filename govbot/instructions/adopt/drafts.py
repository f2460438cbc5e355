"""Writing new rules so that they read back as they were meant."""

import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from govbot.errors import Unreadable
from govbot.rules.compile import compile_rules, parse_rule_files
from govbot.rules.edit import with_blank_line
from govbot.rules.lint_checks import argument_faults
from govbot.rules.parse import OFFERED_NOTE
from govbot.rules.rule import ArgumentValue, RuleSet
from govbot.settings.keys import Settings
from govbot.settings.layout import Files, Layout
from govbot.text import (
    UNFORMATTED_END,
    UNFORMATTED_START,
    decode,
    encode_like,
    fence_for,
    line_ending,
    printable,
)

_TITLE = "# Agent rules\n"
_INTRODUCTION = """\
govbot tracks each instruction here: where it is stated, its check and its term. Agents need not read this.
"""
_NEXT_RULE = "\n## next-rule\n- check: judgement\n"
_SLUG = re.compile(r"[\w./-]{1,200}")
_HARMLESS = re.compile(r"[\w@][\w@ ./:+&'()-]*")


class EntryDraft(NamedTuple):
    slug: str
    fields: Mapping[str, ArgumentValue]
    words: str


def render(draft: EntryDraft, files: Files, settings: Settings) -> str:
    """The rule's section. Words that would pass for a field or a heading are quoted, and so stay words."""
    if not _SLUG.fullmatch(draft.slug):
        raise Unreadable(f"{draft.slug!r} cannot be a slug", "Write it like forbidden/no-print.")
    head = f"## {draft.slug}\n" + "".join(
        f"- {name}: {_field_value(v)}\n" for name, v in draft.fields.items()
    )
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


def _field_value(value: ArgumentValue) -> str:
    return _quoted(value) if isinstance(value, str) else ", ".join(map(_quoted, value))


def _quoted(text: str) -> str:
    if "\n" in text or printable(text) != text:
        raise Unreadable("a field holds a line break or a control character", "Put it on one line.")
    if _HARMLESS.fullmatch(text) and text == text.strip():
        return text
    fence = fence_for(text)
    padding = " " if "`" in text or text.startswith(" ") else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def add_sections(
    path: str, sections: Sequence[str], files: Files, settings: Settings, offered: Iterable[str] = ()
) -> bytes:
    """A rule file with these at its end, after the marks of the instructions that they were `offered` for.

    prettier is told to leave them, since they quote the instructions word for word.
    """
    old = files.get(path) or _TITLE.encode()
    marks = textwrap.fill(" ".join(sorted(offered)), 100)
    parts = [*[f"{OFFERED_NOTE}\n{marks} -->\n"] * bool(marks), *sections, f"{UNFORMATTED_END}\n"]
    text, ending = decode(old), line_ending(decode(old))
    if text.rstrip().endswith(f"\n{UNFORMATTED_END}"):
        text = text.rstrip().removesuffix(UNFORMATTED_END)
    else:
        parts[:0] = [f"{UNFORMATTED_START}\n", *[_INTRODUCTION] * (not files.get(path))]
    new = encode_like(old, with_blank_line(text, ending) + "\n".join(parts).replace("\n", ending))
    before, after = (parse_rule_files({path: data}, settings)[path] for data in (old, new))
    if after.problems or len(after.sections) != len(before.sections) + len(sections):
        raise Unreadable(f"{path} would hide rules added at its end", "Close its last code fence or comment.")
    return new


def describe(draft: EntryDraft, files: Files, settings: Settings) -> str:
    """The draft's words as they must be written to read back from a rule file."""
    return render(draft, files, settings).partition("\n\n")[2].rstrip("\n")


def names_in_use(rules: RuleSet) -> set[str]:
    return {name for rule in rules.rules for name in (rule.slug, *rule.aliases)}
