"""From instruction files to the edits that move their instructions into the rule file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

from govbot.core.adoption.drafts import Draft, add_sections, names_in_use, render
from govbot.core.adoption.naming import category_of, slug_for
from govbot.core.adoption.passages import Passage
from govbot.core.adoption.sources import Source
from govbot.core.adoption.suggest import JUDGEMENT, Check, suggest_check
from govbot.core.layout import Files, Layout
from govbot.core.rulefile.compile import compile_rules
from govbot.core.rulefile.values import read_list
from govbot.model.errors import Problem, Unreadable
from govbot.model.rule import Argument, Rule
from govbot.model.settings import Settings

_CONDITIONAL = re.compile(r"(?:^|/ )(?:when|if|for|while|during|in|on|only)\b|\blegacy\b", re.IGNORECASE)
_ABOUT_TESTS = re.compile(r"\btest", re.IGNORECASE)


class Origin(NamedTuple):
    """An instruction file, and what git and CODEOWNERS know of it."""

    source: Source
    written: Mapping[int, date]  # by line, counted from 0
    owner: str | None  # None where a default covers it


class Adopted(NamedTuple):
    slug: str
    check: str
    path: str
    line: int


@dataclass
class Adoption:
    rules: list[Adopted] = field(default_factory=list)
    repeated: int = 0  # instructions that were rules already
    left: list[Problem] = field(default_factory=list)
    edits: dict[str, bytes] = field(default_factory=dict)


def adopt(origins: Sequence[Origin], files: Files, settings: Settings, today: date) -> Adoption:
    layout, rules = Layout(settings), compile_rules(files, settings)
    taken = names_in_use(rules)
    known = {_gist_of(rule) for rule in rules.rules}
    adoption, sections, emptied = Adoption(), [], {}
    for origin in origins:
        source, moved = origin.source, []
        here = set()  # one file may say the same thing of two subjects, under two headings
        for passage in source.passages:
            draft, line = _draft(passage, origin, taken, settings, today), passage.lines.start + 1
            gist = _gist(draft.words, passage.section, source.applies_to)
            if gist in known or (gist, passage.section) in here:
                adoption.repeated += 1
            else:
                try:
                    sections.append(render(draft, files, settings))
                except Unreadable as fault:
                    cause = f"this instruction stays where it is, since as a rule {fault.cause}"
                    adoption.left.append(Problem(source.path, line, cause, "Reword it.", "warning"))
                    continue
                adoption.rules.append(Adopted(draft.slug, str(draft.fields["check"]), source.path, line))
                taken.add(draft.slug)
                here.add((gist, passage.section))
            moved.append(passage)
        known.update(gist for gist, _ in here)
        if moved:
            emptied[source.path] = source.without(moved, layout.rule_file)
    # The rule file comes first, so that a write cut short loses no instruction.
    adoption.edits = (add_sections(sections, files, settings) if sections else {}) | emptied
    return adoption


def _gist_of(rule: Rule) -> tuple[str, ...]:
    return _gist(rule.description, rule.notes.get("section", ""), read_list(rule.notes.get("applies_to", "")))


def _gist(words: str, section: str, applies_to: tuple[str, ...]) -> tuple[str, ...]:
    """What two copies of an instruction have in common."""
    unquoted = re.sub(r"(?m)^> ?", "", words)
    folded = re.sub(r"`[^`]*`|([^`]+)", lambda part: part[0].lower() if part[1] else part[0], unquoted)
    return " ".join(folded.split()).rstrip("."), section if _CONDITIONAL.search(section) else "", *applies_to


def _draft(passage: Passage, origin: Origin, taken: set[str], settings: Settings, today: date) -> Draft:
    words, applies_to = origin.source.words_of(passage, settings.rule_file), origin.source.applies_to
    # The newest line, so that no replayed pass dates from before the words that it vouches for.
    created = min(today, max(origin.written.get(line, today) for line in _lines_with_words(passage)))
    optional: dict[str, Argument | None] = {
        "applies_to": applies_to,
        "section": passage.section,
        "owner": origin.owner,
        "created_at": str(created) if created < today else None,
        "expires_at": str(today + timedelta(settings.lifecycle.term_days)) if created < today else None,
    }
    check = JUDGEMENT if origin.source.scope.on_request else _check(words, passage.section, applies_to)
    fields = {"severity": "warn", **check, **{name: value for name, value in optional.items() if value}}
    # Any lead-in but a ban would give every item of its list the same name.
    named_by = words if category_of(f"{passage.lead_in} x") == "forbidden" else passage.words
    return Draft(slug_for(named_by, category_of(words), taken), fields, words)


def _check(words: str, section: str, applies_to: tuple[str, ...]) -> Check:
    """A heading can narrow an instruction in a way that its check would not know of."""
    check = suggest_check(words, applies_to)
    narrowed = _CONDITIONAL.search(section) or ("pattern" in check and _ABOUT_TESTS.search(section))
    return JUDGEMENT if narrowed else check


def _lines_with_words(passage: Passage) -> range:
    return passage.lines[: passage.remainder.count("\n") + passage.words.count("\n") + 1]
