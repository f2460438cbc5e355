"""Bringing the entries up to date with the instruction files, of which no byte changes."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from operator import itemgetter
from typing import NamedTuple

from govbot.errors import BadInput, Problem, Unreadable
from govbot.instructions.adopt.drafts import EntryDraft, add_sections, names_in_use, render
from govbot.instructions.adopt.examples import cases_for
from govbot.instructions.adopt.naming import category_of, guards_harm, slug_for
from govbot.instructions.adopt.suggest import JUDGEMENT, Check, suggest_check
from govbot.instructions.adopt.updates import Update, apply_updates, updates
from govbot.instructions.gist import COMMENT
from govbot.instructions.quotes import as_template
from govbot.instructions.statements import InstructionIndex, Spot, mark
from govbot.rules.changes import with_lock
from govbot.rules.records import Records
from govbot.rules.rule import ArgumentValue
from govbot.settings.keys import Lifecycle
from govbot.settings.layout import Files, Layout

_CONDITIONAL = re.compile(r"(?:^|/ )(?:when|if|for|while|during|in|on|only)\b|\blegacy\b", re.IGNORECASE)
_ABOUT_TESTS = re.compile(r"\btest", re.IGNORECASE)

Copies = Sequence[Spot]  # one instruction, wherever it stands in files of one scope


class Adopted(NamedTuple):
    slug: str
    check: str
    path: str
    line: int


@dataclass
class Adoption:
    rules: list[Adopted] = field(default_factory=list)
    updated: list[Update] = field(default_factory=list)
    repeated: int = 0  # further copies of the new instructions
    left: list[Problem] = field(default_factory=list)
    edits: dict[str, bytes] = field(default_factory=dict)


def adopt(
    index: InstructionIndex,
    records: Records,
    files: Files,
    tracked: Collection[str],
    today: date,
    only: Collection[str] | None = None,
    owner: str | None = None,
    every_bullet: bool = False,
) -> Adoption:
    """`only` holds the files whose new instructions are wanted, if not all are."""
    settings, layout = records.settings, Layout(records.settings)
    adoption = Adoption(updated=list(updates(index, records)), left=list(_left_alone(index, only)))
    edits = apply_updates(adoption.updated, files, settings, adoption.left)
    linked = {place for update in adoption.updated for place in update.places}
    by_words = defaultdict(list)
    for spot in index.untracked(records.rules.offered, every_bullet):
        if spot.place not in linked and (only is None or spot.file.path in only):
            by_words[spot.file.scope, spot.passage.gists[0]].append(spot)
    new = list(by_words.values())
    created = [min(today, *(index.trail(spot).born for spot in copies)) for copies in new]
    taken = names_in_use(records.rules) | {life.rule.slug for life in records.history.deleted}
    sections, marks = defaultdict(list), defaultdict(set)
    for copies, born, days in zip(new, created, _first_terms(new, created, settings.lifecycle), strict=True):
        file, passage = first = copies[0]
        check = _check(first, tracked)
        more = {"owner": owner, "created_at": str(born), "expires_at": str(today + timedelta(days))}
        draft = _draft(copies, check, more, taken, index)
        try:
            sections[path := layout.rule_file_for(file.scope.folder)].append(render(draft, files, settings))
        except Unreadable as fault:
            cause = f"this instruction is not tracked, since as an entry {fault.cause}"
            adoption.left.append(Problem(file.path, passage.line, cause, "Reword it.", "warning"))
            continue
        marks[path].add(mark(first, passage.gists[0]))
        taken.add(draft.slug)
        adoption.rules.append(Adopted(draft.slug, str(check["check"]), file.path, passage.line))
        adoption.repeated += len(copies) - 1
        if (cases := cases_for(check, passage.quote)) and layout.cases_file(draft.slug) not in files:
            edits[layout.cases_file(draft.slug)] = cases
    for path in marks:
        try:
            edits[path] = add_sections(path, sections[path], {**files, **edits}, settings, marks[path])
        except Unreadable as fault:
            raise BadInput(str(fault)) from None
    adoption.edits = with_lock(files, edits, settings) if edits else {}
    return adoption


def _draft(
    copies: Copies, check: Check, more: dict[str, str | None], taken: set[str], index: InstructionIndex
) -> EntryDraft:
    file, passage = copies[0]
    words = COMMENT.sub("", passage.quote).strip()
    category = category_of(words)
    optional: dict[str, ArgumentValue | None] = {
        "deterrent": "yes" if guards_harm(words, category) else None,
        "applies_to": file.scope.globs,
        "section": passage.section,
        **more,
    }
    fields: dict[str, ArgumentValue] = {"stated_in": tuple(dict.fromkeys(spot.file.path for spot in copies))}
    fields |= {"severity": "warn", **check, **{name: value for name, value in optional.items() if value}}
    # Any lead-in but a ban would give every item of its list the same name.
    named_by = words if category_of(f"{passage.lead_in} x") == "forbidden" else passage.words
    if re.match(r"\d+[.)] ", passage.words) and (passage.section or passage.lead_in):  # no one step names it
        named_by = passage.section.rpartition(" / ")[2] or passage.lead_in
    return EntryDraft(
        slug_for(named_by, category, taken, file.scope.folder), fields, as_template(words, index.values)
    )


def _check(spot: Spot, tracked: Collection[str]) -> Check:
    """A heading can narrow an instruction in a way that its check would not know of."""
    check, section = suggest_check(spot.passage.quote, spot.file.scope, tracked), spot.passage.section
    narrowed = _CONDITIONAL.search(section) or ("pattern" in check and _ABOUT_TESTS.search(section))
    return JUDGEMENT if narrowed else check


def _first_terms(new: Sequence[Copies], created: Sequence[date], limits: Lifecycle) -> list[int]:
    """Each one's first term in days. They end a section at a time, the oldest first, and not all at once."""
    sections = [(copies[0].file.path, copies[0].passage.section) for copies in new]
    oldest_first = dict.fromkeys(
        section for _, section in sorted(zip(created, sections, strict=True), key=itemgetter(0))
    )
    spread = limits.term_days - min(limits.first_term_days, limits.term_days)
    later = {section: count for count, section in enumerate(reversed(oldest_first))}
    return [
        limits.term_days - round(spread * later[section] / max(len(later) - 1, 1)) for section in sections
    ]


def _left_alone(index: InstructionIndex, only: Collection[str] | None) -> Iterator[Problem]:
    for path, file in index.files.items():
        if (only is not None and path not in only) or file.only == ():
            continue
        if file.problem:
            yield file.problem
        elif file.is_generated:
            sources = ", ".join(source.path for source in file.sources[:3])
            unknown = "To track its source, name that in `instructions.include`."
            fix = f"govbot tracks its source: {sources}." if sources else unknown
            yield Problem(path, None, "this file is generated, so it is left alone", fix, "warning")
        elif file.managed:
            cause = "another tool manages this block, so it is left alone"
            yield Problem(path, min(file.managed) + 1, cause, "", "warning")
